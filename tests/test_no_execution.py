"""A device that answers calls and runs nothing."""

import pytest

from conformance.results.score import Standing, confirmed_cases, standings
from tests.harness import Harness, report_of, score

pytestmark = pytest.mark.slow

PEER = "hipMemcpyPeerAsync/moves-data/within-one-device"
# Copies and fills are refused or accepted as ever, but change nothing.
IDLE_DEVICE = """#include <cstddef>
#include <dlfcn.h>
// The model's containers move memory too, from the standard library's functions, which have names.
static bool is_of_the_model(void* caller) {
  Dl_info from, model;
  return dladdr(caller, &from) && dladdr(dlsym(RTLD_NEXT, "hipMemcpy"), &model) &&
         from.dli_fbase == model.dli_fbase && !from.dli_sname;
}
#define IDLE(function, Second)                                                         \\
  extern "C" void* function(void* to, Second second, size_t size) {                    \\
    static auto real = (decltype(&function))dlsym(RTLD_NEXT, #function);               \\
    return is_of_the_model(__builtin_return_address(0)) ? to : real(to, second, size); \\
  }
IDLE(memmove, const void*)
"""


@pytest.fixture(scope="module")
def judged(tmp_path_factory, shared_cache):
    return Harness(tmp_path_factory.mktemp("judged")).suite("--no-execution")


def test_such_a_device_is_refused_without_the_option(harness):
    finished = harness.suite(faults="hipMemcpy:hollow")
    assert finished.refused("a copy does not arrive", "--no-execution")


def test_whether_the_device_executes_changes_no_verdict(harness, judged):
    idle = harness.preloading(IDLE_DEVICE)
    assert harness.suite(idle).refused("a copy does not arrive")
    finished = harness.suite("--no-execution", idle)
    assert finished.status == 0, finished.text
    assert finished.verdicts == judged.verdicts


def test_only_answers_are_judged(judged, corpus):
    for case in ("hipMalloc/oversized-request", "hipStreamDestroy/idle", "hipMemcpy/null/source"):
        assert judged.verdicts[case] == "pass"
    assert judged.verdicts["hipPointerGetAttributes/classifies/device"] == "pass"
    for case in (PEER, "hipMemset/sets-bytes", "hipStreamSynchronize/waits"):
        assert (judged.verdicts[case], judged.results[case].lacks) == ("skipped", "execution")
    passed = [corpus.cases.get(i) for i, verdict in judged.verdicts.items() if verdict == "pass"]
    assert not [case.id for case in passed if case and (case.rests_on_work or case.is_all_work)]


@pytest.mark.parametrize(
    ("fault", "case", "verdict"),
    [
        ("hipMemcpyPeerAsync:unsupported", PEER, "unsupported"),
        ("hipMemcpyPeerAsync:segfault", PEER, "crash"),
        ("hipMemcpyPeerAsync:hollow", PEER, "skipped"),
        ("hipMemcpyPeerAsync:hang", PEER, "skipped"),
        ("hipStreamDestroy:abort", "hipStreamDestroy/idle", "crash"),
        ("hipMalloc:wrong-code", "hipMalloc/oversized-request", "fail"),
    ],
)
def test_a_wrong_answer_still_shows(harness, fault, case, verdict):
    finished = harness.suite("--no-execution", f"--case={case}", "--case-timeout=2", faults=fault)
    assert finished.verdicts == {case: verdict}


def test_the_run_has_no_score_and_says_what_it_is(judged, corpus):
    assert judged.run.no_execution and score(judged.run) is None
    assert "nothing executed" in judged.stdout and "functions work" not in judged.stdout
    assert Standing.CONFORMS not in standings(judged.run).values()
    assert standings(judged.run)["hipMalloc"] is Standing.ANSWERS
    made = report_of([judged.path], corpus)
    assert "no score: nothing was executed" in made["README.md"]
    assert made["matrix.csv"].splitlines()[0].endswith("(nothing executed)")
    assert not confirmed_cases([judged.run])


def test_it_is_not_resumed_or_merged_as_an_ordinary_run(harness, judged):
    path = harness.write("run.json", judged.path.read_bytes())
    assert harness.suite("--resume", path=path).refused("no-execution differs")
    assert harness.suite("--no-execution", "--no-device").refused("needs a device that answers")
