import csv
import io
import re
import socket
import xml.etree.ElementTree as ElementTree

import pytest
from msgspec.structs import replace

from conformance.records.labels import labels
from conformance.records.listing import has_every_id
from conformance.records.model import Shim, Suite
from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import UNEXPLAINED
from conformance.results.gate import why_inconclusive
from conformance.results.junit import format_junit_in_parts
from conformance.results.load import load_run, load_runs, published_runs
from conformance.results.score import confirmed_cases, standings
from conformance.support.data_files import BASELINES, PUBLISHED_RUNS
from tests.harness import gate, report_of, result, run_of, score

HOSTILE = '=cmd|<img src=x onerror="alert(1)"></script>[a](http://x.test) | **b** \x1b'


@pytest.mark.parametrize("path", published_runs(), ids=lambda path: path.stem)
def test_a_published_run_is_real_whole_and_fit_to_publish(path):
    run = load_run(path)
    assert not (run.shim.model or run.selection or why_inconclusive(run))
    assert has_every_id(run), "record the whole suite, or merge all its shards"
    assert run.shim.version, "record it with --shim-version, which names the shim's release"
    assert re.fullmatch(r"[a-z0-9][a-z0-9.-]{2,39}", path.stem), "name it SHIM-RELEASE-GPU.json"
    assert not re.search(r"/(home|root|Users)/", path.read_text()), "drop --keep-private"


@pytest.mark.parametrize("path", sorted(BASELINES.glob("*.toml")), ids=lambda path: path.stem)
def test_published_triage_fits_its_run_and_says_who_wrote_it(path):
    baseline = read_baseline(path)
    assert gate(load_run(PUBLISHED_RUNS / f"{path.stem}.json"), baseline, strict=True).status == 0
    assert baseline.credit
    if baseline.credit == "model-labelled":
        assert not [e.key for e in baseline.entries.values() if e.reason.startswith(UNEXPLAINED)]


def test_a_hip_version_is_not_shown_as_the_shims_release():
    runs = [run_of(shim=Shim("chipstar", version, "6.0.0")) for version in ("", "1.2.1")]
    assert labels(runs) == ["chipstar for HIP 6.0.0", "chipstar 1.2.1"]


def test_another_run_of_the_same_shim_renames_no_badge(harness, corpus):
    own = PUBLISHED_RUNS / "hip-cpu-2024-03.json"
    other = harness.saved(run_of(result("hipFree/a"), shim=Shim("hip-cpu", "2026")))
    alone, made = report_of([own], corpus), report_of([own, other], corpus)
    assert made["badges/hip-cpu-2024-03.svg"] == alone["badges/hip-cpu-2024-03.svg"]


def test_report_takes_the_users_own_triage_and_credits_it(harness):
    faults = result("hipFree/a", "crash"), result("hipMalloc/a", "fail")
    runs = [harness.saved(run_of(*faults, name=name)) for name in ("first", "second")]
    group = '[[known]]\nreason = "{}"\ntraced_to = "{}"\ncases = {{ "{}" = "{}" }}\n'
    text = 'credit = "the port team"\n' + group.format("Ours", "shim", "hipFree/a", "crash")
    text += group.format("Theirs", "driver", "hipMalloc/a", "fail")
    baseline = harness.write(f"{runs[1].stem}.toml", text)
    assert harness.command("report", *runs, f"--baseline={baseline}", "--out=site").status == 0
    first, second = (harness.folder / "site/findings.md").read_text().split("## second")
    assert re.search(r"hipFree: Ours.*the port team\)", second) and "Ours" not in first
    assert "driver's fault: Theirs" in second
    twice = [f"--baseline={baseline}"] * 2
    assert harness.command("report", *runs, *twice, "--out=site").refused("no run left")


def test_junit_that_would_be_too_large_to_read_comes_in_parts(harness):
    runs = [run_of(result("hipFree/a", output="x" * 3000), name=name) for name in "abc"]
    parts = [*map(bytes, format_junit_in_parts(runs, most_bytes=11_000))]
    assert len(parts) == 2 and max(map(len, parts)) <= 11_000
    assert load_runs(harness.write(f"{n}.xml", part) for n, part in enumerate(parts)) == runs


@pytest.mark.parametrize(
    ("basis", "standing"), [("consensus", "blocks"), ("unspecified", "conforms")]
)
def test_only_a_scored_case_counts_against_its_blocker(basis, standing):
    victim = result("hipMalloc/a", "blocked", basis=basis, blocked_by="hipFree")
    assert standings(run_of(result("hipFree/a", effect=True), victim))["hipFree"] == standing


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


@pytest.mark.parametrize(
    ("why_skipped", "standing"),
    [
        ("applies from HIP 7.0", "older"),
        ("needs hipNewFlag: added after HIP 5.7", "older"),
        ("needs hipNew, which the shim need not have", "older"),
        ("needs hipOfAmd, which the shim need not have", "conforms"),
        ("needs two devices", "conforms"),
    ],
)
def test_a_run_of_0_2_0_gains_nothing_by_an_old_version(harness, why_skipped, standing):
    absent = [
        result(f"{name}/links", "undeclared", owed=False, reason=f"not owed: {why}")
        for name, why in (("hipNew", "added after HIP 5.7"), ("hipOfAmd", "it is AMD's own"))
    ]
    own = result("hipFree/a", effect=True), result("hipFree/b", "skipped", reason=why_skipped)
    assert standings(load_run(harness.saved(run_of(*absent, *own))))["hipFree"] == standing


def test_scoring_reads_a_code_and_no_reason(harness):
    case = 'name = "late"\nsince = "99"\ncode = "OBSERVE(s, hipInit(0));"\nexpect.s = "hipSuccess"'
    run = harness.suite(harness.cases("hipMemset", case), "--case=hipMemset").run
    reworded = tuple(replace(one, reason="") for one in run.results)
    assert standings(replace(run, results=reworded))["hipMemset"] == "older"


def test_what_is_not_owed_still_counts_in_the_denominator():
    absent = result("hipLibraryGetKernel/a", "undeclared", effect=True, owed=False)
    found = score(run_of(result("hipFree/a", effect=True), absent))
    assert (found.conforming, found.total) == (1, 2)


def test_a_strangers_text_stays_text(harness, corpus):
    fault = result(f"{HOSTILE}/x", "fail", got=HOSTILE, claim=HOSTILE, area=HOSTILE)
    made = report_of([harness.saved(run_of(fault, name=f"../../{HOSTILE}"))], corpus)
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
    made = report_of([harness.saved(run) for run in runs], corpus)
    assert "different suite versions" in made["README.md"]
    assert "different suite versions" in made["index.html"]
    assert report_of([harness.write("merged.xml", made["junit.xml"])], corpus) == made


def test_each_device_of_a_node_gets_a_column(harness, corpus):
    paths = [harness.suite("--case=hipInit", f"--device={n}").path for n in (0, 1)]
    heading = report_of(paths, corpus)["matrix.csv"].splitlines()[0]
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
