"""What users stored or wrote with release 0.1.0 keeps working. That release wrote these files."""

import json
import shutil

import msgspec

from conformance.profiles.profile import read_profile
from conformance.records.listing import releases
from conformance.results.baseline import read_baseline
from conformance.results.journal import interrupted_run
from conformance.results.load import load_run
from conformance.results.review import review
from tests.harness import ROOT

FILES = ROOT / "tests/data/release-0.1.0"
FAULTS = "hipMemset:hollow,hipStreamDestroy:abort,hipMalloc:wrong-code"


def test_the_frozen_list_has_the_released_ids():
    assert set((FILES / "ids.txt").read_text().split()) == releases()["0.1.0"].listing.keys()


def test_a_run_and_its_junit_open_whole():
    run, written = load_run(FILES / "run.json"), json.loads((FILES / "run.json").read_text())
    reread = json.loads(msgspec.json.encode(run))
    assert {key: reread[key] for key in written} == written
    assert load_run(FILES / "junit.xml") == run


def test_a_journal_opens_whole(tmp_path):
    journal = shutil.copy(FILES / "killed.json.journal", tmp_path)
    first, *lines = (FILES / "killed.json.journal").read_bytes().splitlines()
    heading = msgspec.json.decode(first, type=type(load_run(FILES / "run.json")))
    results = interrupted_run(tmp_path / "killed.json", heading).results
    assert journal and [msgspec.json.encode(result) for result in results] == lines


def test_a_baseline_gates_as_it_did(harness):
    old = load_run(FILES / "run.json")
    gate = [*old.selection.split(), f"--baseline={FILES / 'baseline.toml'}", "--strict-baseline"]
    assert len(read_baseline(FILES / "baseline.toml").entries) == 4
    same = harness.suite(*gate, faults=FAULTS)
    assert same.status == 0, same.text
    changes = harness.command("diff", FILES / "run.json", same.path)
    assert changes.status == 0 and "0 regressions, 0 fixes" in changes.stdout
    assert harness.suite(*gate, faults=FAULTS.replace("hollow", "segfault")).status == 1


def test_a_shim_file_and_a_case_file_run(harness):
    own = [f"--cases={FILES / 'cases'}", "--case=hipMemset/of-a-user"]
    finished = harness.suite(*own, shim=FILES / "shim.toml")
    assert list(finished.verdicts.values()) == ["pass", "pass"], finished.text
    assert finished.run.shim.name == "mine"


def test_a_profile_opens_and_every_command_takes_the_run(harness):
    profile, run = FILES / "profile.toml", FILES / "run.json"
    assert "hipMemcpyPeerAsync" in read_profile(str(profile)).required
    assert (
        "hipStreamDestroy/idle"
        in harness.command("check", "--workload", profile, "--against", run).stdout
    )
    assert harness.command("report", run, FILES / "junit.xml", "--out=site").status == 0
    assert harness.command("baseline", run).status == harness.command("coverage", run).status == 0


def test_results_of_unchanged_cases_are_still_current(corpus):
    reviewed = review(load_run(FILES / "run.json"), corpus)
    frozen = releases()["0.1.0"].listing
    cases = [corpus.cases[r.id] for r in reviewed.run.results if r.id in corpus.cases]
    changed = {c.id for c in cases if frozen[c.id] != (c.fingerprint, c.expectations)}
    assert reviewed.outdated == changed != {case.id for case in cases}
