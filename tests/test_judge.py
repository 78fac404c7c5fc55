"""The judge, as a table: what was expected, what was seen, and the verdict."""

from pathlib import PurePosixPath

import msgspec
import pytest

from conformance.corpus.derive import derive
from conformance.corpus.model import Written
from conformance.judge import stored
from conformance.judge.judge import Judge
from conformance.judge.trace import Trace
from conformance.results.score import standings
from tests.harness import run_of

CODES = {
    "hipSuccess": 0,
    "hipErrorInvalidValue": 1,
    "hipErrorOutOfMemory": 2,
    "hipErrorMemoryAllocation": 2,
    "hipErrorNotSupported": 801,
}


def case_of(code="OBSERVE(x, hipFree(0) + 0);", **keys):
    usual = {"name": "a", "function": "hipFree", "claim": "c", "basis": "documented", "source": "s"}
    written = msgspec.convert(usual | {"code": code} | keys, Written)
    return derive(written, PurePosixPath("memory/hipFree.toml"), False, {})


def judged(case, *records, version=(7, 2)):
    trace = Trace()
    for record in ("begin", *records):
        trace.add(tuple(record.split(" ")))
    judge = Judge(CODES, version)
    result = judge(case, trace).result
    # Whatever the verdict, the stored result gives it again, without the shim's codes.
    reread = msgspec.json.decode(msgspec.json.encode(result), type=type(result))
    if events := stored.events_of(reread, case.calls):
        assert Judge({}, version).of_events(case, events).result == result
    return result


@pytest.mark.parametrize(
    ("expected", "seen", "verdict"),
    [
        (True, "bool 1", "pass"),
        (True, "bool 0", "fail"),
        (42, "integer 42", "pass"),
        (42, "integer 41", "fail"),
        ("ab", "text 6162", "pass"),
        ("ab", "text 6163", "fail"),
        ([1, 3], "integer 3", "pass"),
        ([1, 3], "integer 2", "fail"),
        ({"min": 2}, "integer 2", "pass"),
        ({"min": 2}, "integer 1", "fail"),
        ({"max": 2}, "integer 2", "pass"),
        ({"max": 2}, "integer 3", "fail"),
        ({"min": 0.5, "max": 1.5}, "real 1.5", "pass"),
        ({"min": 0.5, "max": 1.5}, "real 0.25", "fail"),
        ({"min": 0.5, "max": 1.5}, "real 1.75", "fail"),
        ({"min": 0}, "real nan", "fail"),
        ({"max": 0}, "real nan", "fail"),
        ({"min": 0}, "real inf", "pass"),
        ({"max": 0}, "real inf", "fail"),
        ({"min": 0}, "text 31", "fail"),
        ({"not": 0}, "integer 1", "pass"),
        ({"not": 0}, "integer 0", "fail"),
        ({"not": 3, "min": 1}, "integer 3", "fail"),
        ({"not": 3, "min": 1}, "integer 0", "fail"),
        ({"not": "hipSuccess"}, "status 1", "pass"),
        ({"not": "hipSuccess"}, "status 77777", "pass"),
        ({"not": "hipSuccess"}, "status 0", "fail"),
        ("hipSuccess", "status 0", "pass"),
        ("hipSuccess", "integer 0", "fail"),
        (0, "status 0", "fail"),
        ("hipErrorOutOfMemory", "status 2", "pass"),
        ("hipErrorMemoryAllocation", "status 2", "pass"),
        ("hipErrorOutOfMemory", "status 1", "fail"),
        ("hipErrorNoDevice", "status 100", "fail"),  # This shim has no such name.
        ("hipSuccess", f"text {b'hipSuccess'.hex()}", "pass"),
        ("hipErrorMemoryAllocation", f"text {b'hipErrorOutOfMemory'.hex()}", "fail"),
        ("hipSuccess", "status 801", "unsupported"),
        ("hipErrorNotSupported", "status 801", "pass"),
    ],
)
def test_an_expectation(expected, seen, verdict):
    result = judged(case_of(expect={"x": expected}), f"observe x hipFree {seen}")
    assert result.verdict == verdict
    assert result.observation == ("" if verdict == "pass" else "x")


@pytest.mark.parametrize(
    ("version", "seen", "verdict"),
    [
        ((5, 7), 1, "pass"),
        ((5, 7), 2, "pass"),
        ((5, 7), 3, "pass"),
        ((6, 0), 1, "fail"),
        ((6, 4, 3), 2, "pass"),
        ((7, 0), 2, "fail"),
        ((7, 0), 3, "pass"),
        ((7, 15), 2, "fail"),
        ((5, 7), 4, "fail"),
    ],
)
def test_what_older_versions_may_give(version, seen, verdict):
    case = case_of(expect={"x": 3}, before={"6.0": {"x": 1}, "7.0": {"x": 2}})
    assert judged(case, f"observe x - integer {seen}", version=version).verdict == verdict


@pytest.mark.parametrize(("seen", "standing"), [(1, "older"), (3, "conforms")])
def test_an_old_answer_passes_but_earns_no_score(seen, standing):
    case = case_of(
        "int n = 0; hipFree(&n); OBSERVE(x, n);", expect={"x": 3}, before={"7.0": {"x": 1}}
    )
    found = judged(case, f"observe x - integer {seen}", version=(6, 0))
    assert found.verdict == "pass" and standings(run_of(found))["hipFree"] == standing


RIGHT, WRONG = "observe x - integer 1", "observe x - integer 2"
ACTED = ("call hipFree", "return hipFree")
UNLAUNCHED = ("call hipLaunchKernelGGL", "unlaunched hipLaunchKernelGGL 1")


@pytest.mark.parametrize(
    ("records", "verdict", "blocked_by"),
    [
        ([], "fail", ""),
        ([RIGHT, WRONG, RIGHT], "fail", ""),
        ([RIGHT, "call hipFree", "signal 11"], "crash", ""),
        ([WRONG, "call hipFree", "signal 11"], "fail", ""),
        (["call hipMalloc", "signal 11"], "blocked", "hipMalloc"),
        (["refused hipFree status 1"], "fail", ""),
        (["refused hipFree status 801"], "unsupported", ""),
        (["refused hipMalloc status 1"], "blocked", "hipMalloc"),
        (["refused hipMemcpy status 1"], "blocked", "hipMemcpy"),
        ([*ACTED, "refused hipMemcpy status 1"], "fail", ""),
        ([*ACTED, "refused hipMemcpy status 801"], "blocked", "hipMemcpy"),
        (["skip 6e6f", WRONG], "skipped", ""),
        ([WRONG, "skip 6e6f"], "fail", ""),
        ([WRONG, "nonsense"], "error", ""),
        ([*UNLAUNCHED, WRONG], "blocked", "hipLaunchKernelGGL"),
        ([*UNLAUNCHED, RIGHT], "pass", ""),
    ],
)
def test_the_first_thing_that_went_wrong_decides(records, verdict, blocked_by):
    result = judged(case_of("REQUIRE(hipFree(0)); OBSERVE(x, n);", expect={"x": 1}), *records)
    assert (result.verdict, result.blocked_by) == (verdict, blocked_by)


def test_a_kernel_that_never_launched_is_reported_as_that():
    kernel = {"function": "sinf", "globals": "__global__ void k() {}", "expect": {"x": 1}}
    result = judged(case_of("OBSERVE(x, n);", **kernel), *UNLAUNCHED, WRONG)
    seen = "hipLaunchKernelGGL: got hipErrorInvalidValue, so the kernel never ran"
    assert (result.verdict, result.summary) == ("fail", f"{seen}, expected hipSuccess")
    assert result.steady_got == "2"


def test_an_unspecified_case_only_shows_what_happened():
    result = judged(case_of(basis="unspecified"), RIGHT, "call hipFree", "signal 6")
    assert (result.verdict, result.got) == ("observed", "x = 1, SIGABRT")


@pytest.mark.parametrize(
    ("code", "is_effect"),
    [
        ("const bool ok = hipFree(p) == hipSuccess; OBSERVE(x, ok);", False),
        ("auto s = hipFree(p); bool ok = s == hipSuccess; OBSERVE(x, !ok);", False),
        ("const hipError_t s = hipFree(p); OBSERVE(x, s == 0);", False),
        ("bool ok{hipFree(p) == hipSuccess}; OBSERVE(x, ok);", False),
        ("bool ok = true; ok &= hipFree(p) == hipSuccess; OBSERVE(x, ok);", False),
        ("bool ok = false; if (hipFree(p) == hipSuccess) ok = true; OBSERVE(x, ok);", False),
        ("int n = 0; REQUIRE(hipGetDevice(&n)); OBSERVE(x, n);", True),
        ("bool ok = hipFree(p) == hipSuccess; OBSERVE(x, ok && p == nullptr);", True),
        ("bool ok = false; if (p == nullptr) ok = true; OBSERVE(x, ok);", True),
    ],
)
def test_a_status_kept_in_a_variable_is_no_effect(code, is_effect):
    assert bool(case_of(code, expect={"x": True}).effects) == is_effect
