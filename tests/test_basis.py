"""A `consensus` is a claim about the two references, and a lack is charged where it lies."""

import pytest
from msgspec.structs import replace

from conformance.build.model import Survey
from conformance.build.ruled_out import after_failing
from conformance.results.references import Answer, unproven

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
