"""The cases that are generated from the signatures, and how the references settle them."""

from pathlib import PurePosixPath

import pytest
from msgspec.structs import replace

from conformance.api import snapshots
from conformance.corpus.derive import derive
from conformance.corpus.model import Bounds, Written
from conformance.corpus.sweeps.answers import Answers
from conformance.corpus.sweeps.controls import controls
from conformance.corpus.sweeps.generate import sweeps
from conformance.corpus.sweeps.mistakes import mistakes
from conformance.corpus.sweeps.settling import agreed, settled
from conformance.records.model import NO_END, Attempt
from conformance.records.verdicts import Verdict
from tests.harness import published, result

FILL = "void* memory = get();\nREQUIRE(hipMemset(memory, 7, 64));\nOBSERVE(filled, is_full());\n"
INVALID = "hipErrorInvalidValue"


def generated(code=FILL, answers=None, more=()):
    def case(name, code):
        prose = {"claim": "It fills", "basis": "documented", "source": "this test"}
        written = Written(name=name, function="hipMemset", code=code, **prose)
        return derive(written, PurePosixPath("memory/hipMemset.toml"), False, {})

    written = [case("fills", code), *(case(name, code) for name, code in more)]
    known = Answers(1, {"hipMemset": answers or {}})
    found = controls(written, known.controls).values()
    return {case.name: case for control in found for case in sweeps(control, known, {})}


@pytest.mark.parametrize(
    ("function", "valid", "names"),
    [
        ("hipMemcpy", "a b n kind", "null-dst null-src zero-sizeBytes unknown-kind"),
        ("hipDeviceGetName", "text n device", "null-name zero-len bad-device"),
        ("hipEventRecord", "event stream", "null-event"),
        ("hipStreamCreateWithFlags", "out 0", "null-stream unknown-flags"),
        ("hipGraphAddEmptyNode", "out graph nullptr 0", "null-pGraphNode null-graph"),
    ],
)
def test_each_parameter_gets_the_mistake_that_its_type_suggests(function, valid, names):
    declared = snapshots.functions()[function]
    parameters = (parameter.name for parameter in declared.parameters)
    found = mistakes(declared, dict(zip(parameters, valid.split(), strict=True)))
    assert [mistake.name for mistake in found] == names.split()


def test_the_bad_call_comes_before_the_valid_one_and_is_all_that_is_observed():
    case = generated(answers={"null-dst": INVALID})["given/null-dst"]
    assert case.code == (
        "void* memory = get();\nOBSERVE(status, hipMemset(nullptr, 7, 64));\n"
        "REQUIRE(hipMemset(memory, 7, 64));\n(void)(is_full());\n"
    )
    assert (case.basis, case.expect, case.effects) == ("consensus", {"status": INVALID}, ())
    assert case.edge and not case.runs_alone


def test_only_what_the_references_settled_is_scored():
    cases = generated(answers={"null-dst": "refused"})
    assert cases["given/null-dst"].expect == {"status": Bounds(other_than="hipSuccess")}
    unsettled = cases["given/zero-sizeBytes"]
    assert unsettled.basis == "unspecified"


def test_a_new_case_does_not_displace_the_control_that_was_measured():
    shorter = [("short", "REQUIRE(hipMemset(get(), 7, 1));")]
    assert generated(more=shorter)["given/null-dst"].control == "short"
    kept = generated(more=shorter, answers={"control": "fills"})
    assert kept["given/null-dst"].control == "fills"


@pytest.mark.parametrize(
    "code",
    [
        "run([&] { REQUIRE(hipMemset(memory, 7, 64)); });",
        "if (ready) REQUIRE(hipMemset(memory, 7, 64));",
        "OBSERVE(same, hipMemset(memory, 7, 64) == other());",
    ],
)
def test_a_call_that_is_no_plain_statement_is_no_control(code):
    assert not generated(code)


def gave(status, verdict="observed", then=""):
    got = f"status = {status}{then}"
    return result("hipMemset/given/x", verdict, got=got, observed={"status": status})


def varied(status, *verdicts):
    attempts = tuple(Attempt(Verdict(v), NO_END * (v == "timeout")) for v in verdicts)
    return replace(gave(status, "flaky"), attempts=attempts)


@pytest.mark.parametrize(
    ("mistake", "results", "answer"),
    [
        ("null-dst", [gave(INVALID), gave(INVALID, "pass")], INVALID),
        ("null-dst", [gave(INVALID), gave("hipErrorInvalidHandle")], "refused"),
        ("null-dst", [gave(INVALID), gave("hipSuccess")], ""),
        ("zero-size", [gave("hipSuccess"), gave("hipSuccess")], "hipSuccess"),
        ("unknown-flags", [gave("hipSuccess"), gave("hipSuccess")], ""),
        ("null-dst", [gave(INVALID), gave(INVALID, then=", SIGSEGV")], ""),
        ("null-dst", [gave(INVALID), gave(INVALID, "crash")], ""),
        ("null-dst", [gave(INVALID), varied(INVALID, "pass", "timeout")], INVALID),
        ("null-dst", [gave(INVALID), varied(INVALID, "pass", "crash")], ""),
        ("null-dst", [gave(INVALID), result("hipMemset/given/x", "skipped")], ""),
    ],
)
def test_the_references_settle_only_what_both_answer_alike(mistake, results, answer):
    assert agreed(mistake, results) == answer


def test_an_answer_stays_if_a_reference_passed_whenever_it_did_not_stall(corpus):
    case = corpus.cases["hipMemset/given/null-dst"]
    earlier = Answers(1, {"hipMemset": {"null-dst": INVALID}})
    for verdicts, answer in ((["pass", "timeout"], INVALID), (["crash", "timeout"], "")):
        unobserved = replace(varied(INVALID, *verdicts), observed={})
        found = settled([case], earlier, {case.id: unobserved}, {case.id: gave(INVALID, "pass")})
        assert found.of("hipMemset", "null-dst") == answer


def test_a_run_that_lacks_the_generated_cases_settles_nothing(harness):
    narrow = harness.suite("--case=hipInit").path
    assert harness.command("settle", narrow, narrow).refused("has no current result", "--update")


def test_a_shim_that_swallows_a_null_fails_and_so_does_one_that_refuses_everything(harness):
    case = "hipGetDevice/given/null-deviceId"
    hollow = harness.suite(f"--case={case}", faults="hipGetDevice:hollow").results[case]
    assert (hollow.verdict, hollow.got) == ("fail", "hipSuccess")
    assert hollow.call == "hipGetDevice(nullptr)"
    case = "hipDeviceGetName/given/null-name"
    always_invalid = harness.preloading('extern "C" int hipDeviceGetName() { return 1; }')
    refusing = harness.suite(f"--case={case}", always_invalid).results[case]
    assert (refusing.verdict, refusing.expected) == ("fail", "hipSuccess")


def test_a_fault_of_the_valid_call_is_not_put_down_to_the_bad_argument(corpus):
    run = published("chipstar-pocl", corpus)
    said = {result.id: result.summary for result in run.results}
    assert "got the right answer" in said["hipUserObjectCreate/given/null-destroy"]
    assert "got the right answer" not in said["hipEventCreate/given/null-event"]
