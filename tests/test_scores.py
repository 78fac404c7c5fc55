"""What works, what conforms, and what each cell says."""

import csv
import io

import pytest

from conformance.records.model import Shim
from conformance.records.wording import in_words
from conformance.results.attribution import Elsewhere
from conformance.results.review import Reviewed
from conformance.results.shares import cells
from tests.harness import report_of, result, run_of

GOOD = result("f/good", effect=True)


@pytest.mark.parametrize(
    ("case_id", "is_misuse"),
    [
        ("hipMemcpy/given/null-dst", True),
        ("hipStreamBeginCapture/twice", True),
        ("hipFree/twice", True),
        ("hipFree/null-pointer", False),
        ("hipMalloc/zero-bytes", False),
        ("hipMemcpy/given/zero-sizeBytes", False),
        ("hipMalloc/oversized-request", False),
        ("hipGetLastError/survives-a-success", False),
    ],
)
def test_misuse_is_a_wrong_program_and_no_legal_edge(corpus, case_id, is_misuse):
    assert corpus.cases[case_id].misuse is is_misuse


@pytest.mark.parametrize(
    ("results", "share", "note"),
    [
        ([GOOD], "conforms", ""),
        ([GOOD, result("f/b", "crash", misuse=True)], "works", "works, but dies of misuse"),
        ([GOOD, result("f/b", "crash")], "wrong", "crashes in 1 of 2 cases"),
        ([result("f/b", "unsupported", effect=True)], "stub", "says “not supported”"),
        ([GOOD, result("f/b", "unsupported")], "wrong", "says “not supported” in 1 of 2 cases"),
        ([result("f/links", "unlinked")], "absent", "not in the library"),
        (
            [GOOD, result("f/runs/int"), result("f/runs/long", "undeclared")],
            "absent",
            "1 of 2 overloads not in the headers",
        ),
        ([result("f/links", "undeclared", excused_by_version=True)], "newer", "newer than HIP 6.0"),
        (
            [result("f/links"), result("f/b", "skipped", lacks="memory-pools")],
            "not-measurable",
            "the device lacks memory pools",
        ),
        ([result("f/b", "blocked", blocked_by="g")], "not-measurable", "stopped by g"),
    ],
)
def test_each_function_has_one_share_and_says_what_is_wrong(results, share, note):
    run = run_of(*results, shim=Shim("test", hip_version="6.0"))
    cell = cells(Reviewed(run), {}, {})["f"]
    assert (cell.share, cell.note) == (share, note)


@pytest.mark.parametrize(
    ("passed", "blocked", "share"),
    [
        ("hipMemcpy/round-trip", "hipMemcpy/serves-all-memory/pool", "conforms"),
        ("hipMemcpy/serves-all-memory/pool", "hipMemcpy/round-trip", "not-measurable"),
        (
            "hipMemPoolDestroy/falls-back-to-the-default",
            "hipMemPoolDestroy/loses-no-queued-work",
            "not-measurable",
        ),
    ],
)
@pytest.mark.parametrize("where", [None, Elsewhere.EMULATOR])
def test_a_broken_optional_feature_costs_only_the_functions_that_need_it(
    corpus, passed, blocked, share, where
):
    assert {passed, blocked} <= corpus.cases.keys()
    run = run_of(
        result(passed, effect=True),
        result(blocked, "blocked", blocked_by="hipMallocAsync"),
        result("hipMallocAsync/a", effect=True),
    )
    found = cells(Reviewed(run), {blocked: where} if where else {}, corpus.cases)
    assert found[passed.partition("/")[0]].share == share
    assert found["hipMallocAsync"].share == ("not-measurable" if where else "wrong")


def test_an_explanation_has_the_claim_and_no_code_of_the_probe():
    facts = {"call": "left.empty() ? 0 : 1", "got": "128 at index 0", "expected": "0"}
    fault = result("hipMalloc/aligns", "fail", claim="It aligns to 256 bytes", **facts)
    assert in_words(fault) == 'it does not hold that "It aligns to 256 bytes"'


@pytest.mark.slow
@pytest.mark.exhaustive
def test_every_output_gives_the_same_two_scores(harness, corpus):
    finished = harness.suite(faults="hipMemset:wrong-code")
    made = report_of([finished.path], corpus)
    (row, *_) = csv.DictReader(io.StringIO(made["scores.csv"]))
    working, conforming, total = (int(row[key]) for key in ("working", "conforming", "total"))
    assert working == conforming + 1 and sum(map(int, list(row.values())[5:])) == total
    said = f"{working} of {total} functions work for a correct program, and {conforming} conform"
    assert said in finished.stdout
    assert f"{working} of {total} work, {conforming} conform" in made["README.md"]
    assert "memory,hipMemset,works\n" in made["functions.csv"]
    assert all(r.misuse for r in finished.run.results if r.is_fault)


def test_a_badge_has_both_scores_and_the_split(harness, corpus):
    own = result("hipFree/a", effect=True), result("hipFree/b", "crash", misuse=True)
    made = report_of([harness.saved(run_of(*own))], corpus)
    assert "100% work, 0% conform" in made["badges/test.svg"]
    assert "works, but mishandles misuse: 1" in made["badges/test.svg"]
