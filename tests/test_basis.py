"""A `consensus` is a claim about the two references, and a lack is charged where it lies."""

import pytest
from msgspec.structs import replace

from conformance.build.model import Survey
from conformance.build.ruled_out import after_failing
from conformance.results.baseline import read_baseline
from conformance.results.references import Answer, unproven
from tests.harness import published, result

PASSES, CANNOT_RUN, DIFFERS, UNMEASURED = Answer


@pytest.mark.parametrize(
    ("said", "source", "holds"),
    [
        ([PASSES, PASSES], "measured", True),
        ([PASSES, CANNOT_RUN], "measured", False),
        ([CANNOT_RUN, PASSES], "measured; stand-in: a file", True),
        ([PASSES, DIFFERS], "measured; stand-in: a file", False),
        ([PASSES, UNMEASURED], "measured; stand-in: a file", False),
        ([CANNOT_RUN, CANNOT_RUN], "measured; stand-in: a file", False),
    ],
)
def test_a_stand_in_replaces_only_a_reference_that_cannot_run(corpus, said, source, holds):
    case = replace(corpus.cases["hipMalloc/null-output"], basis="consensus", source=source)
    references = [{} if answer == UNMEASURED else {case.id: answer} for answer in said]
    assert unproven([case], references) == ({} if holds else {case.id: said})


@pytest.mark.parametrize(
    ("case_id", "name", "verdict", "blocked_by"),
    [
        (
            "hipStreamDestroy/per-thread-stream",
            "hipStreamPerThread",
            "blocked",
            "hip_runtime_api.h",
        ),
        ("hipStreamDestroy/per-thread-stream", "hipNoSuchName", "build-error", ""),
        ("hip_runtime_api.h/names/flags", "hipStreamPerThread", "build-error", ""),
    ],
)
def test_a_missing_constant_is_charged_to_the_header(corpus, case_id, name, verdict, blocked_by):
    failure = f"error: '{name}' was not declared in this scope"
    settled = after_failing(corpus.cases[case_id], failure, Survey({}, {}, {}, ""))
    assert (settled.verdict, settled.blocked_by) == (verdict, blocked_by)
    assert settled.missing_name == (name if blocked_by else "")


@pytest.mark.parametrize(
    ("order", "is_a_circle"), [("{observe}{release}", False), ("{release}{observe}", True)]
)
def test_a_basic_case_may_clean_up_after_its_last_observation(harness, order, is_a_circle):
    steps = order.format(
        observe="OBSERVE(made, graph != nullptr);", release="REQUIRE(hipGraphDestroy(graph));"
    )
    code = f"hipGraph_t graph = nullptr; REQUIRE(hipGraphCreate(&graph, 0)); {steps}"
    case = f'name = "own"\nbasic = true\ncode = "{code}"\nexpect = {{ made = true }}'
    finished = harness.command("lint", harness.cases("hipGraphCreate", case))
    assert ("basic cases lean on each other" in finished.text) is is_a_circle
    assert (finished.status != 0) is is_a_circle


def test_a_code_that_the_header_lists_for_a_bad_argument_is_no_fault(corpus):
    for case_id in ("hipEventDestroy/given/null-event", "hipGetSymbolAddress/given/null-symbol"):
        assert "hipErrorInvalidValue" in corpus.cases[case_id].expect["status"]
    assert (
        corpus.cases["hipSetDevice/given/bad-deviceId"].expect["status"] == "hipErrorInvalidDevice"
    )


def test_a_case_that_cites_only_a_declaration_says_so(corpus):
    assert corpus.cases["hip_bfloat16/runs/as-a-type"].basis == "declared"


def test_an_optional_function_may_say_that_it_is_not_supported(harness):
    code = 'code = "OBSERVE(s, hipInit(0));"\nexpect.s = "hipSuccess"'
    case = f'name = "own"\noptional = "it may"\n{code}'
    own = [harness.cases("hipInit", case), "--case=hipInit/own"]
    assert harness.suite(*own, faults="hipInit:unsupported").verdicts == {"hipInit/own": "skipped"}
    assert harness.suite(*own, faults="hipInit:refuse").verdicts == {"hipInit/own": "fail"}


@pytest.mark.parametrize("name", ["chipstar-pocl", "chipstar-intel-cpu"])
def test_no_case_is_blocked_by_its_own_function(corpus, name):
    results = published(name, corpus).results
    assert [r.id for r in results if r.blocked_by == r.function and not r.attempts] == []


def test_a_baseline_in_which_a_case_blocked_itself_still_knows_the_fault(harness):
    text = '[[known]]\ncases."hipFree/a" = "blocked by hipFree: SIGSEGV"'
    baseline = read_baseline(harness.write("old.toml", text))
    assert baseline.knows(result("hipFree/a", "crash", got="SIGSEGV"))
