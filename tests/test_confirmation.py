"""A change fails the gate only if reruns show it too, and a flaky entry lists its outcomes."""

import itertools
import random

import pytest
from msgspec.structs import replace

from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import write_baseline
from conformance.results.diff import diff
from conformance.results.gate import Gate
from tests.harness import gate, result, run_of

ANSWERS = {
    "pass": result("f/a"),
    "fail": result("f/a", "fail", got="1", observation="n"),
    "other": result("f/a", "fail", got="2", observation="n"),
    "blamed": result("f/a", "blocked", got="1", observation="n", blocked_by="g"),
    "crash": result("f/a", "crash", got="SIGSEGV"),
    "skipped": result("f/a", "skipped"),
}


def seen(words):
    answers = [ANSWERS[word] for word in words.split()]
    attempts = tuple(one.outcome for one in answers)
    return answers[0] if len(answers) == 1 else result("f/a", "flaky", attempts=attempts)


def baseline_of(harness, *results):
    for one in results:
        write_baseline(run_of(one, result("g/a")), harness.folder / "b.toml")
    return read_baseline(harness.folder / "b.toml")


def rerun(one, baseline, words):
    while Gate(baseline).wants_rerun(one):
        one = replace(one, reruns=(*one.reruns, ANSWERS[next(words)].outcome))
    return run_of(one, result("g/a"))


@pytest.mark.parametrize(
    ("before", "now", "later", "reruns", "status"),
    [
        ("pass", "pass", "", 0, 0),
        ("pass", "fail", "fail", 3, 1),
        ("pass", "fail", "pass", 6, 0),
        ("pass", "fail pass", "pass fail", 12, 1),
        ("pass", "fail pass", "pass pass pass pass pass fail", 9, 0),
        ("pass", "skipped", "skipped", 8, 1),
        ("pass", "skipped", "skipped pass", 2, 0),
        ("fail", "fail pass", "pass", 6, 0),
        ("fail", "blamed", "", 0, 0),
        ("fail", "fail crash", "fail", 6, 0),
        ("fail", "crash", "crash", 3, 1),
        ("fail", "pass", "pass fail", 2, 0),
        ("fail", "pass", "pass", 8, 1),
        ("fail pass", "pass", "", 0, 0),
        ("fail pass", "fail", "", 0, 0),
        ("fail pass", "other", "other", 3, 1),
        ("fail pass", "crash pass", "crash pass", 9, 1),
    ],
)
def test_what_a_strict_gate_says_after_its_reruns(harness, before, now, later, reruns, status):
    baseline = baseline_of(harness, seen(before))
    run = rerun(seen(now), baseline, itertools.cycle(later.split()))
    assert (len(run.results[0].reruns), gate(run, baseline, strict=True).status) == (reruns, status)
    assert run.results[0].verdict == seen(now).verdict
    assert status or not diff(run_of(seen(before)), run, {}).has_regressed
    assert gate(run, baseline_of(harness, run.results[0]), strict=True).status == 0


@pytest.mark.parametrize(("rate", "least", "most"), [(0.5, 900, 1000), (0.1, 0, 20)])
def test_a_fault_in_every_other_attempt_is_confirmed_and_a_rare_race_is_not(
    harness, rate, least, most
):
    baseline, dice = baseline_of(harness, seen("pass")), random.Random(1)
    words = ("fail" if dice.random() < rate else "pass" for _ in itertools.count())
    runs = [rerun(seen("fail pass"), baseline, words) for _ in range(1000)]
    assert least <= sum(gate(run, baseline).status for run in runs) <= most


def test_a_flaky_entry_gathers_outcomes_and_keeps_its_reason(harness):
    path = harness.write("b.toml", '[[known]]\nreason = "A race"\ncases."f/a" = "flaky"')
    assert baseline_of(harness, seen("pass")).entries["f/a"].pin == "flaky"
    entry = baseline_of(harness, seen("fail pass"), seen("crash"), seen("pass")).entries["f/a"]
    assert '["pass", "fail: n = 1", "crash: SIGSEGV"]' in path.read_text()
    assert entry.reason == "A race"


ONCE = """
#include <dlfcn.h>
#include <sys/stat.h>
extern "C" int hipStreamQuery(void* stream) {
  if (mkdir(FOLDER "/struck", 0700) == 0) return 1;
  return reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "hipStreamQuery"))(stream);
}
"""


def test_a_real_run_reruns_only_what_changed(harness):
    cases = ["--case=hipStreamQuery/idle", "--case=hipInit"]
    harness.command("baseline", harness.suite(*cases).path)
    race = harness.preloading(ONCE.replace("FOLDER", f'"{harness.folder}"'))
    rare = harness.suite(*cases, "--baseline=baseline.toml", race)
    assert rare.status == 0 and "not confirmed: hipStreamQuery/idle (flaky)" in rare.stdout
    assert [one.id for one in rare.run.results if one.reruns] == ["hipStreamQuery/idle"]
    half = harness.suite(*cases, "--baseline=baseline.toml", faults="hipStreamQuery:flaky")
    assert half.status == 1


def test_one_lucky_pass_of_a_case_with_threads_is_no_pass(harness):
    code = "std::thread([] { OBSERVE(s, hipStreamQuery(0)); }).join();"
    own = harness.cases(
        "hipStreamQuery", f'name = "race"\ncode = "{code}"\nexpect.s = "hipSuccess"'
    )
    race = harness.preloading(ONCE.replace("== 0", "!= 0").replace("FOLDER", f'"{harness.folder}"'))
    assert harness.suite(own, "--case=hipStreamQuery/race", race).run.results[0].verdict == "flaky"


def test_a_case_that_launches_a_graph_may_pass_by_luck_too(corpus):
    lucky, plain = "hipMemcpy3DAsync/is-captured", "hipMemset/fills-exactly/device"
    assert corpus.cases[lucky].may_pass_by_luck and not corpus.cases[plain].may_pass_by_luck
