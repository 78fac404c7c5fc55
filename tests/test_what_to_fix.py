"""From a run with faults to a fix: triage, a narrow rerun, and the diff that shows the gain."""

import json

import pytest

from conformance.profiles.profile import Profile, shipped_profiles
from conformance.report.findings import leading_causes
from conformance.report.table import build_table
from conformance.results.attribution import Elsewhere, baseline_of
from conformance.results.baseline import read_baseline
from conformance.triage.ranking import triage
from tests.harness import published, result, run_of
from tests.test_report import HOSTILE

CASES = ["--case=hipStreamDestroy", "--case=hipStreamQuery", "--case=hipMemset"]
WRONG_CODE = {
    "got": "hipErrorInvalidHandle",
    "expected": "hipErrorInvalidValue",
    "edge": True,
    "misuse": True,
}


def works(function):
    return result(f"{function}/works", effect=True)


def by_title(*results, cases=None, **options):
    return {cause.title: cause for cause in triage(run_of(*results), cases or {}, **options)}


def test_one_code_for_one_kind_of_argument_is_one_cause(corpus):
    nulls = ["hipGetDevice/given/null-deviceId", "hipEventCreate/given/null-event"]
    other = "hipEventCreateWithFlags/given/unknown-flags"
    faults = [result(case_id, "fail", **WRONG_CODE) for case_id in (*nulls, other)]
    passes = [works(fault.function) for fault in faults]
    first, second = by_title(*faults, *passes, cases=corpus.cases).values()
    assert "a null argument gives the wrong status hipErrorInvalidHandle" in first.title
    assert first.frees == ["hipEventCreate", "hipGetDevice"]
    assert [fault.id for fault in second.faults] == [other]


def test_a_blocker_takes_its_victims_along_but_frees_none_with_a_fault_of_its_own():
    blocked = {"blocked_by": "hipGraphGetNodes", "got": "SIGSEGV", "effect": True}
    causes = by_title(
        result("hipGraphGetNodes/lists", "crash", got="SIGSEGV", effect=True),
        result("hipGraphClone/copies", "blocked", **blocked),
        result("hipGraphDestroyNode/removes", "blocked", **blocked),
        result("hipGraphDestroyNode/other", "fail", got="false"),
    )
    crash = causes["hipGraphGetNodes: a call dies (SIGSEGV)"]
    assert (len(crash.faults), crash.functions) == (3, ["hipGraphGetNodes"])
    assert crash.frees == ["hipGraphClone", "hipGraphGetNodes"]
    assert not causes["hipGraphDestroyNode: a wrong result"].frees


def test_the_same_crash_is_known_by_what_it_printed():
    def died(function, line):
        output = f"[TID {line}] a.cc:{line}\nterminate called after throwing an instance of 'E'"
        return result(f"{function}/a", "crash", got="SIGABRT", output=output)

    (cause,) = by_title(died("hipCtxCreate", 1), died("hipCtxDestroy", 2)).values()
    assert set(cause.functions) == {"hipCtxCreate", "hipCtxDestroy"}


def test_wrong_data_under_one_condition_is_one_cause():
    def under(function, memory, verdict):
        facts = {"effect": True, "area": "memory", "conditions": {"memory": memory}}
        return result(f"{function}/{memory}", verdict, **facts)

    functions = ("hipMemset", "hipMemsetD8")
    results = [
        under(f, *how) for f in functions for how in [("device", "pass"), ("pinned", "fail")]
    ]
    (cause,) = by_title(*results).values()
    assert "pinned host memory" in cause.title and cause.frees == list(functions)


def test_a_workload_counts_for_the_cause_that_alone_blocks_it():
    def lacking(function):
        return result(f"{function}/works", "unsupported", effect=True, area=function)

    workloads = [
        Profile(name="one", required=("hipMemcpy",)),
        Profile(name="both", required=("hipMemcpy", "hipFree")),
    ]
    results = map(lacking, ("hipDeviceReset", "hipFree", "hipMemcpy"))
    causes = list(by_title(*results, workloads=workloads).values())
    assert [(c.functions, c.unblocks, c.also_blocks) for c in causes] == [
        (["hipMemcpy"], ["one"], ["both"]),
        (["hipFree"], [], ["both"]),
        (["hipDeviceReset"], [], []),
    ]


def test_a_fault_of_the_driver_gets_no_cause_but_still_holds_its_function_back():
    own, drivers = result("hipFree/a", "fail", effect=True), result("hipFree/b", "crash")
    (cause,) = by_title(own, drivers, elsewhere={"hipFree/b": Elsewhere.DRIVER}).values()
    assert cause.faults == [own] and not cause.frees


def test_on_chipstar_wrong_results_come_first_and_misuse_last(corpus):
    run = published("chipstar-pocl", corpus)
    causes = triage(run, corpus.cases, shipped_profiles())
    reasons = {entry.reason for entry in baseline_of("chipstar-pocl").entries.values()}
    assert len(causes) <= 2 * len(reasons)

    def rank(words):
        return next(at for at, cause in enumerate(causes) if words in cause.title)

    assert rank("__shfl") < rank("__byte_perm") < rank("hipMemcpyPeer") < rank("a null argument")
    ids = [fault.id for cause in causes for fault in cause.faults]
    assert sorted(ids) == sorted(r.id for r in run.results if r.is_fault)
    assert any({"__fadd_rd", "__dmul_ru"} <= {*cause.functions} for cause in causes)


def test_a_baselines_reason_makes_one_cause(corpus):
    run, baseline = published("chipstar-pocl", corpus), baseline_of("chipstar-pocl")
    causes = triage(run, corpus.cases, baseline=baseline)
    reasons = {entry.reason for entry in baseline.entries.values()}
    explained = [cause.words for cause in causes if cause.words in reasons]
    assert len(set(explained)) == len(explained) > len(causes) / 2
    assert "__byte_perm: It reads one selector" in " ".join(cause.title for cause in causes)


def test_one_untraced_case_does_not_take_its_cause_out_of_the_findings(corpus):
    name = "chipstar-2026-08-pocl"
    column = build_table([published(name, corpus)], [baseline_of(name)], corpus=corpus).columns[0]
    (peer,) = (cause for cause in leading_causes(column) if "upcxx" in cause.unblocks)
    assert "hipMemcpyPeerAsync" in peer.functions and peer.example.id not in column.elsewhere


def test_a_bug_report_has_the_cause_its_smallest_case_and_word_of_a_later_release(harness):
    large = "hipMemcpyPeerAsync/every-small-size/within-one-device"
    report = harness.command("repro", large, "--from=chipstar-pocl").stdout
    assert report.startswith("# hipMemcpyPeerAsync: Peer copies are not implemented")
    assert "This is the case hipMemcpyPeerAsync/moves-data/within-one-device." in report
    assert "In chipstar-2026-08-pocl, the published run of a later release" in report
    mended = harness.command("repro", "hipGetDevice/null-output", "--from=chipstar-pocl").stdout
    assert "This may be mended already" in mended


def test_diff_tells_better_from_worse(harness):
    def run(free, misuse, init):
        misused = result("hipMalloc/b", misuse, misuse=True)
        presence = result("hipInit/links", init)
        return run_of(result("hipFree/a", free, effect=True), works("hipMalloc"), misused, presence)

    old, new = run("fail", "pass", "undeclared"), run("pass", "crash", "unlinked")
    said = harness.command("diff", harness.saved(old), harness.saved(new)).stdout
    assert "newly conform (1): hipFree" in said and "still work (1): hipMalloc" in said
    assert "1 regression," in said and "Regressed: hipMalloc\n" in said


@pytest.mark.slow
def test_the_loop_from_a_fault_to_its_fix(harness):
    before = harness.suite(*CASES, faults="hipStreamDestroy:abort,hipMemset:wrong-code")
    causes = json.loads(harness.command("triage", before.path, "--format=json").stdout)["causes"]
    (abort,) = (cause for cause in causes if "hipStreamQuery" in cause["frees"])
    assert abort["functions"] == ["hipStreamDestroy"]
    assert harness.command("baseline", before.path).status == 0
    reasons = {
        k: e.reason for k, e in read_baseline(harness.folder / "baseline.toml").entries.items()
    }
    assert {reasons[i] for i in abort["cases"]} == {f"Not looked into yet: {abort['title']}"}

    narrow = [f"--failed-in={before.path}", "--case=hipStreamDestroy", "--baseline=baseline.toml"]
    after = harness.suite(*narrow, faults="hipMemset:wrong-code")
    met = (r for r in before.run.results if "hipStreamDestroy" in (r.function, r.blocked_by))
    assert after.results.keys() == {result.id for result in met if result.is_fault}
    assert after.status == 0 and any(i.startswith("hipStreamQuery/") for i in after.results)
    changes = harness.command("diff", before.path, after.path)
    left_out = len(before.results) - len(after.results)
    assert f"Not compared: {left_out} cases that the new run left out" in changes.stdout
    assert changes.status == 0 and "not run\n" not in changes.stdout


def test_diff_names_the_functions_that_a_narrow_run_gains(harness):
    old = run_of(result("hipFree/a", "fail", effect=True), works("hipMalloc"))
    new = run_of(result("hipFree/a", effect=True), selection="--failed-in=old.json")
    said = harness.command("diff", harness.saved(old), harness.saved(new)).stdout
    assert "newly conform (1), if the cases that were not run again" in said


def test_diff_lists_every_regression_that_it_counts(harness):
    new = run_of(
        result("hipFree/a", "crash"), result("hipMalloc/a", "blocked", blocked_by="hipFree")
    )
    old = run_of(result("hipFree/a"), result("hipMalloc/a"))
    said = harness.command("diff", harness.saved(old), harness.saved(new)).stdout
    assert "2 regressions" in said and said.count(": pass -> ") == 2


def test_a_rerun_of_nothing_says_so(harness):
    clean = harness.saved(run_of(result("hipInit/links")))
    assert harness.suite(f"--failed-in={clean}").refused("nothing went wrong in")
    assert harness.suite(f"--failed-in={clean}", path=clean).refused("also uses that file")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_strangers_text_stays_text(harness, form):
    run = harness.saved(run_of(result(f"{HOSTILE}/x", "fail", got=HOSTILE), name=HOSTILE))
    said = harness.command("triage", run, f"--format={form}").stdout
    assert "1 fault" in said and "\x1b" not in said and (form == "text" or "<img" not in said)
