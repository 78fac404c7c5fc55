import csv
import io
import socket
import xml.etree.ElementTree as ElementTree

import pytest

from conformance.api import snapshots
from conformance.data_files import BASELINES
from conformance.history.review import review
from conformance.report.outputs import report_files
from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import UNEXPLAINED
from conformance.results.gate import gate, why_inconclusive
from conformance.results.load import load_run, load_runs, published_runs
from conformance.results.model import Suite
from conformance.results.score import Score, confirmed_cases, score, standings
from tests.harness import ROOT, result, run_of

HOSTILE = '=cmd|<img src=x onerror="alert(1)"></script>[a](http://x.test) | **b** \x1b'


def test_the_committed_table_is_what_the_committed_runs_give(corpus):
    made = report_files(published_runs(), corpus)
    del made["junit.xml"]  # It repeats the runs, so it is not committed.
    stale = [name for name, text in made.items() if (ROOT / "reports" / name).read_text() != text]
    assert not stale, "run `make report`"
    badges = {f"badges/{path.name}" for path in (ROOT / "reports/badges").iterdir()}
    assert badges <= made.keys()


@pytest.mark.parametrize("path", published_runs(), ids=lambda path: path.stem)
def test_a_published_run_is_real_whole_and_triaged(path):
    run, baseline = load_run(path), read_baseline(BASELINES / f"{path.stem}.toml")
    assert not (run.shim.model or run.selection or why_inconclusive(run))
    assert gate(run, baseline, strict=True).status == 0
    assert UNEXPLAINED not in {entry.reason for entry in baseline.entries.values()}


@pytest.mark.parametrize(
    ("basis", "standing"), [("consensus", "blocks"), ("unspecified", "conforms")]
)
def test_only_a_scored_case_counts_against_its_blocker(basis, standing):
    victim = result("hipMalloc/a", "blocked", basis=basis, blocked_by="hipFree")
    assert standings(run_of(result("hipFree/a", effect=True), victim))["hipFree"] == standing


def test_current_results_of_real_shims_confirm_420_functions(corpus):
    confirmed = confirmed_cases(
        [review(run, corpus).current for run in load_runs(published_runs())]
    )
    cases = [case for case in corpus.cases.values() if case.effects and case.id in confirmed]
    assert len({case.function for case in cases} & snapshots.functions().keys()) >= 420


def test_the_model_confirms_nothing(full_run):
    assert not confirmed_cases([full_run.run])


@pytest.mark.parametrize(
    ("cases", "standing"),
    [
        ([("pass", True, "documented")], "conforms"),
        ([("pass", False, "documented")], "untested"),
        ([("pass", True, "documented"), ("flaky", False, "documented")], "flaky"),
        ([("pass", True, "documented"), ("blocked", True, "documented")], "blocked"),
        ([("pass", True, "documented"), ("blocked", False, "unspecified")], "conforms"),
        ([("skipped", True, "documented")], "links"),
    ],
)
def test_a_function_conforms_only_by_an_effect(cases, standing):
    own = [result(f"hipFree/{n}", v, effect=e, basis=b) for n, (v, e, b) in enumerate(cases)]
    assert standings(run_of(result("hipFree/links"), *own))["hipFree"] == standing


def test_what_is_not_owed_still_counts_in_the_denominator():
    absent = result("hipLibraryGetKernel/a", "undeclared", effect=True, owed=False)
    assert score(run_of(result("hipFree/a", effect=True), absent)) == Score(1, 2)


def test_a_strangers_text_stays_text(harness, corpus):
    fault = result(f"{HOSTILE}/x", "fail", got=HOSTILE, claim=HOSTILE, area=HOSTILE)
    made = report_files([harness.saved(run_of(fault, name=f"../../{HOSTILE}"))], corpus)
    assert all(name.count("/") <= 1 and ".." not in name for name in made)
    for name in ("README.md", "findings.md", "index.html"):
        assert "<img" not in made[name]
    assert "[a](" not in made["README.md"] + made["findings.md"]
    cells = [cell for row in csv.reader(io.StringIO(made["matrix.csv"])) for cell in row]
    assert f"'{HOSTILE[:5]}" in "".join(cells) and not any(c.startswith("=") for c in cells)
    for name in (name for name in made if name.endswith((".svg", ".xml"))):
        assert not list(ElementTree.fromstring(made[name]).iter("img"))


def test_junit_gives_the_same_table_and_other_suites_are_flagged(harness, corpus):
    runs = [run_of(result("hipFree/a"), suite=Suite("1", digest)) for digest in "ab"]
    made = report_files([harness.saved(run) for run in runs], corpus)
    assert "different suite versions" in made["README.md"]
    assert "different suite versions" in made["index.html"]
    assert report_files([harness.write("merged.xml", made["junit.xml"])], corpus) == made


def test_each_device_of_a_node_gets_a_column(harness, corpus):
    paths = [harness.suite("--case=hipInit", f"--device={n}").path for n in (0, 1)]
    heading = report_files(paths, corpus)["matrix.csv"].splitlines()[0]
    assert heading.endswith("builtin Model device 0,builtin Model device 1")


def test_a_run_file_names_no_user_host_or_path_unless_asked(harness):
    secrets = ["alice", socket.gethostname(), "/home/alice/private", "hunter2"]
    say = f'puts(\\"{" ".join(secrets[:2])} {secrets[2]}/file\\"); fflush(stdout);'
    case = f'name = "talks"\ncode = "{say} OBSERVE(n, abs(1));"\nexpect = {{ n = 2 }}'
    arguments = [harness.cases("mine", case), "--case=mine", "--launcher=env ACCOUNT=hunter2"]
    env = {"LOGNAME": "alice", "TOKEN": "hunter2", "HIP_VISIBLE_DEVICES": "0"}
    scrubbed = harness.suite(*arguments, env=env)
    assert scrubbed.run.environment == {"HIP_VISIBLE_DEVICES": "0"}
    assert scrubbed.results["mine/talks"].output == "[private] [private] .../file"
    assert "hunter2" not in scrubbed.path.read_text()
    kept = harness.suite(*arguments, "--keep-private", env=env).path.read_text()
    assert all(secret in kept for secret in secrets)
