"""Baselines, diffs and JUnit: what a shim's CI is made of."""

import xml.etree.ElementTree as ElementTree

import pytest

from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import write_baseline
from conformance.results.gate import Gate
from conformance.results.junit import format_junit
from conformance.results.load import load_run
from tests.harness import gate, result, run_of

CASES = ["--case=hipMalloc", "--case=hipStreamDestroy", "--case=hipStreamQuery"]
KNOWN = "hipMalloc:wrong-code"


def test_a_run_passes_its_own_baseline_and_a_new_fault_is_named(harness):
    first = harness.suite(*CASES, faults=KNOWN)
    assert (first.status, harness.command("baseline", first.path).status) == (1, 0)
    gated = harness.suite(*CASES, "--baseline=baseline.toml", faults=KNOWN)
    assert gated.status == 0 and "known fault" in gated.stdout
    assert gated.verdicts == first.verdicts
    assert harness.command("diff", first.path, gated.path).status == 0

    worse = harness.suite(
        *CASES, "--baseline=baseline.toml", faults=f"{KNOWN},hipStreamDestroy:abort"
    )
    changes = harness.command("diff", first.path, worse.path)
    assert (worse.status, changes.status) == (1, 1)
    assert "Regressed: hipStreamDestroy\n" in changes.stdout
    assert "hipStreamQuery/idle: pass -> blocked" in changes.stdout
    assert "hipMalloc/oversized-request" not in changes.stdout
    table = harness.command("diff", first.path, worse.path, "--format=markdown").stdout
    assert "| hipStreamDestroy/idle | pass | crash: hipStreamDestroy: got SIGABRT |" in table

    fixed = harness.suite(*CASES, "--baseline=baseline.toml")
    assert (
        fixed.status == 0 and "fixed in the baseline: hipMalloc/oversized-request" in fixed.stdout
    )
    assert harness.suite(*CASES, "--baseline=baseline.toml", "--strict-baseline").status == 1


@pytest.mark.parametrize(
    ("was", "now", "status", "counts"),
    [
        ("pass", "flaky", 1, "1 regression, 0 fixes"),
        ("fail", "crash", 1, "1 regression, 0 fixes"),
        ("fail", "pass", 0, "0 regressions, 1 fix,"),
        ("flaky", "crash", 0, "0 regressions, 0 fixes"),
        ("flaky", "pass", 0, "0 regressions, 0 fixes"),
    ],
)
def test_diff_counts_no_change_of_a_flaky_case(harness, was, now, status, counts):
    old, new = (harness.saved(run_of(result("hipFree/basic", verdict))) for verdict in (was, now))
    changes = harness.command("diff", old, new)
    assert changes.status == status and counts in changes.stdout
    assert f"{was} -> {now}" in changes.stdout


@pytest.mark.parametrize(
    ("pin", "verdict", "got", "status"),
    [
        ("fail: hipErrorUnknown", "fail", "hipErrorUnknown", 0),
        ("fail: hipErrorUnknown", "fail", "hipErrorInvalidValue", 1),
        ("fail: hipErrorUnknown", "crash", "SIGSEGV", 1),
        ("fail: hipErrorUnknown", "error", "", 2),
        ("flaky", "crash", "SIGSEGV", 0),
        ("flaky", "pass", "", 0),
    ],
)
def test_a_known_fault_is_pinned_to_its_verdict_and_value(harness, pin, verdict, got, status):
    path = harness.write("baseline.toml", f'[[known]]\ncases = {{ "f/a" = "{pin}" }}')
    run = run_of(result("f/a", verdict, got=got))
    assert gate(run, read_baseline(path), strict=True).status == status


def test_a_stale_entry_fails_only_a_strict_gate(harness):
    baseline = read_baseline(harness.write("b.toml", '[[known]]\ncases = { "f/gone" = "fail" }'))
    run = run_of(result("f/a"))
    assert [entry.key for entry in gate(run, baseline).stale] == ["f/gone"]
    assert (gate(run, baseline).status, gate(run, baseline, strict=True).status) == (0, 1)


def test_updating_keeps_reasons_and_comments(harness):
    path = harness.write(
        "baseline.toml",
        '# Ours\n[[known]]\nreason = "Ticket 7"\n[known.cases]\n'
        '"f/a" = "fail: 1"  # since May\n"f/fixed" = "fail: 1"\n',
    )
    run = run_of(result("f/a", "fail", got="2"), result("f/fixed"), result("g/b", "crash"))
    update = write_baseline(run, path)
    assert (update.added, update.repinned, update.removed) == (("g/b",), ("f/a",), ("f/fixed",))
    assert read_baseline(path).entries["f/a"].reason == "Ticket 7"
    assert "# Ours" in path.read_text() and "# since May" in path.read_text()


@pytest.mark.slow
def test_junit_suits_its_readers_whatever_the_shim_printed(harness):
    junit = harness.folder / "junit.xml"
    finished = harness.suite(
        *CASES,
        "--case=hip_runtime_api.h",
        f"--junitxml={junit}",
        faults=KNOWN + ",hipGetLastError:noise",
    )
    cases = list(ElementTree.parse(junit).iter("testcase"))
    assert [case.get("name") for case in cases] == list(finished.verdicts)
    assert all(case.get("classname").count(".") == 1 for case in cases)
    failed = next(case for case in cases if case.get("name") == "hipMalloc/oversized-request")
    assert failed.find("failure").get("message").endswith("expected hipErrorOutOfMemory")
    assert "<&]]>" in failed.find("failure").text
    properties = {p.get("name"): p.get("value") for p in failed.iter("property")}
    assert (properties["verdict"], properties["function"]) == ("fail", "hipMalloc")
    assert load_run(junit) == finished.run


def test_junit_output_is_bounded():
    noisy = run_of(result("f/a", "crash", output="x" * 1_000_000))
    assert len(format_junit(noisy, Gate())) < 20_000
