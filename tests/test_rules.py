"""The rules that are crossed with a call of every function, and how the references settle them."""

import pytest
from msgspec.structs import replace

from conformance.corpus.sweeps.answers import Answers
from conformance.corpus.sweeps.controls import controls
from conformance.corpus.sweeps.rules import ruled
from conformance.corpus.sweeps.settling import exemption, settled
from conformance.records.model import NO_END, Attempt
from conformance.records.verdicts import Verdict
from tests.harness import result

# Each function gets a fault that none of its written cases shows.
FAULTS = r"""
#include <dlfcn.h>
#include <cstddef>
#include <thread>
#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))
extern "C" {
int hipGetLastError();
int hipMemsetD16(void* to, unsigned short value, size_t count) {
  const int status = REAL(hipMemsetD16)(to, value, count);
  if (status == 0) hipGetLastError();
  return status;
}
int hipStreamGetFlags(void* stream, unsigned* flags) {
  const int status = REAL(hipStreamGetFlags)(stream, flags);
  if (status == 0) flags[1] = 0;
  return status;
}
const auto first_thread = std::this_thread::get_id();
int hipMemsetD8(void* to, unsigned char value, size_t count) {
  return std::this_thread::get_id() == first_thread ? REAL(hipMemsetD8)(to, value, count) : 0;
}
int hipMemset(void* to, int value, size_t count) {
  return to ? REAL(hipMemset)(to, value, count) : 1;
}
}
"""
UNHELD_CALLBACK = r"""
#include <dlfcn.h>
#include <thread>
using Callback = void (*)(void*, int, void*);
extern "C" int hipStreamAddCallback(void* stream, Callback run, void* data, unsigned) {
  std::thread([=] { run(stream, 0, data); }).detach();
  return 0;
}
"""


@pytest.mark.slow
def test_each_rule_catches_a_fault_that_no_written_case_is_about(harness):
    broken = {
        "hipMemsetD16/rules/leaves-the-rest-alone": "keeps_the_last_error",
        "hipStreamGetFlags/rules/leaves-the-rest-alone": "keeps_within_its_outputs",
        "hipMemsetD8/rules/from-another-thread": "filled",
        "hipMemset/rules/after-a-refusal": "sets_the_last_error",
    }
    cases = [f"--case={case}" for case in broken]
    assert set(harness.suite(*cases).verdicts.values()) == {"pass"}
    finished = harness.suite(*cases, harness.preloading(FAULTS))
    assert {case: one.observation for case, one in finished.results.items()} == broken


@pytest.mark.slow
def test_a_callback_that_holds_nothing_blocks_the_cases_that_rest_on_it(harness):
    cases = ["hipStreamQuery/busy", "hipEventSynchronize/waits", "hipStreamSynchronize/waits"]
    finished = harness.suite(
        *(f"--case={one}" for one in cases), harness.preloading(UNHELD_CALLBACK)
    )
    assert set(finished.verdicts.values()) == {"blocked"}
    assert finished.blamed == {"hipStreamAddCallback"}


def rules_of(corpus, function, **answers):
    written = [c for c in corpus.cases.values() if c.function == function and not c.made_from]
    found = ruled(controls(written, {})[function], Answers(1, {function: answers}), {})
    return {case.name.removeprefix("rules/"): case for case in found}


def test_an_exemption_takes_away_a_case_or_only_one_observation(corpus):
    exempt = {
        "rules/from-another-thread": "exempt",
        "rules/leaves-the-rest-alone": "keeps_its_inputs",
    }
    every, some = rules_of(corpus, "hipMemset"), rules_of(corpus, "hipMemset", **exempt)
    assert every.keys() - some.keys() == {"from-another-thread"}
    whole, part = every["leaves-the-rest-alone"], some["leaves-the-rest-alone"]
    assert whole.expect.keys() - part.expect.keys() == {"keeps_its_inputs"}
    assert whole.code == part.code


def test_a_rule_is_no_effect_of_its_function(corpus):
    assert not rules_of(corpus, "hipDeviceSetSharedMemConfig")["leaves-the-rest-alone"].effects
    assert rules_of(corpus, "hipMemset")["leaves-the-rest-alone"].effects


def failing(observation, **observed):
    return result("hipMemset/rules/x", "fail", observation=observation, observed=observed)


def flaky(other):
    return result("hipMemset/rules/x", "flaky", attempts=(Attempt(Verdict.PASS), other))


PASSING = result("hipMemset/rules/x")


@pytest.mark.parametrize(
    ("other", "answer"),
    [
        (PASSING, ""),
        (flaky(Attempt(Verdict.TIMEOUT, NO_END)), ""),
        (flaky(Attempt(Verdict.BLOCKED, NO_END, blocked_by="hipMemcpy")), ""),
        (flaky(Attempt(Verdict.BLOCKED, "SIGSEGV", blocked_by="hipMemcpy")), "exempt"),
        (
            failing("sets_the_last_error", sets_the_last_error=False, filled=True),
            "sets_the_last_error",
        ),
        (failing("filled", sets_the_last_error=True, filled=False), "exempt"),
        (result("hipMemset/rules/x", "skipped"), "exempt"),
        (result("hipMemset/rules/x", "crash"), "exempt"),
    ],
)
def test_a_rule_is_scored_only_as_far_as_both_references_keep_it(other, answer):
    assert exemption([PASSING, other]) == answer


def test_a_plain_call_does_not_stand_in_for_a_per_thread_form_that_no_reference_ran(corpus):
    plain, own = (
        rules_of(corpus, f"hipMemset{end}")["leaves-the-rest-alone"] for end in ("", "_spt")
    )
    on_cuda = {plain.id: PASSING, own.id: result(own.id, "undeclared")}
    for verdict, answer in (("pass", ""), ("skipped", "exempt")):
        found = settled([own], Answers(1, {}), {own.id: result(own.id, verdict)}, on_cuda)
        assert found.of(own.function, own.name) == answer


def test_an_exemption_outlasts_its_case(corpus):
    case = rules_of(corpus, "hipMemset")["leaves-the-rest-alone"]
    earlier = Answers(1, {"hipMemset": {"rules/from-another-thread": "exempt"}})
    results = {case.id: replace(PASSING, id=case.id)}
    found = settled([case], earlier, results, results)
    assert found.of("hipMemset", "rules/from-another-thread") == "exempt"
