"""`--quick` is a fixed part of the suite, which gates like the whole and has no score."""

from benchmarks.quick import cases_by_reason, choose
from conformance.api import snapshots
from conformance.run.selection import quick_cases
from tests.harness import published


def test_it_has_a_case_of_each_function_that_has_one(corpus):
    assert quick_cases() <= corpus.cases.keys()
    tested = {case.function for case in corpus.cases.values()} & snapshots.functions().keys()
    assert tested <= {corpus.cases[case_id].function for case_id in quick_cases()}


def test_it_shows_most_causes_of_chipstars_baseline(corpus):
    left_out = corpus.cases.keys() - quick_cases()
    causes = cases_by_reason("chipstar-pocl", published("chipstar-pocl", corpus)).values()
    assert sum(not ids <= left_out for ids in causes) >= 0.8 * len(causes)


def test_more_time_buys_more_causes(corpus):
    runs = {"hip-cpu-2024-03": published("hip-cpu-2024-03", corpus)}
    causes = cases_by_reason("hip-cpu-2024-03", runs["hip-cpu-2024-03"]).values()
    of_cases = [ids for ids in causes if ids <= corpus.cases.keys()]
    few, every = (set(choose(corpus, runs, seconds)) for seconds in (0, 1500))
    assert few < every and all(ids & every for ids in of_cases)


def test_it_gates_against_a_whole_baseline_and_takes_the_users_cases(harness, full_run):
    baseline, junit = harness.folder / "b.toml", harness.folder / "junit.xml"
    harness.command("baseline", full_run.path, "--out", baseline)
    case = 'name = "case"\ncode = "OBSERVE(s, hipInit(0));"\nexpect.s = "hipSuccess"'
    gated = ["--quick", f"--baseline={baseline}", f"--junitxml={junit}"]
    sound = harness.suite(*gated, harness.cases("mine", case))
    assert sound.status == 0 and sound.run.selection == "--quick"
    assert "functions work" not in sound.stdout and sound.verdicts["mine/case"] == "pass"
    assert len(sound.verdicts) == len(quick_cases()) + len(snapshots.functions()) + 1
    broken = harness.suite(*gated, "--case=hipStreamDestroy", faults="hipStreamDestroy:abort")
    assert broken.status == 1 and broken.blamed == {"hipStreamDestroy"}
    assert "<failure" in junit.read_text()
