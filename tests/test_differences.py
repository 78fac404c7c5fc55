"""The page of the cases to which the two references answer differently."""

import pytest

from conformance.records.model import Shim
from conformance.records.verdicts import Verdict
from conformance.report.differences import differences
from conformance.report.table import build_table
from conformance.results.baseline import Baseline
from conformance.results.references import reference_runs
from tests.harness import report_of, result, run_of


def compared(corpus, verdict, first, second):
    runs = [run_of(*first, shim=Shim("one", emulated=True)), run_of(*second, name="other")]
    columns = build_table(runs, [Baseline()] * 2, corpus=corpus).columns
    rows = (row for own in differences(columns, verdict).values() for row in own)
    return {row.result.id: (row.answers, row.is_doubtful) for row in rows}


def observed(case_id, got):
    return result(case_id, "observed", basis="unspecified", got=got)


def test_it_lists_only_what_both_ran_and_answered_differently(corpus):
    first = [observed(f"hipFree/{name}", "status = hipSuccess") for name in "abc"]
    second = [observed("hipFree/a", "SIGSEGV"), first[1], result("hipFree/c", "skipped")]
    found = compared(corpus, Verdict.OBSERVED, first, second)
    assert found == {"hipFree/a": (["hipSuccess", "SIGSEGV"], False)}


def test_an_answer_that_may_be_the_emulators_is_marked(corpus):
    first = [observed("hipFree/a", "SIGSEGV"), result("hipFree/b", "crash", got="SIGSEGV")]
    found = compared(corpus, Verdict.OBSERVED, first, [observed("hipFree/a", "n = 1")])
    assert found == {"hipFree/a": (["SIGSEGV", "n = 1"], True)}


def test_two_passes_differ_by_their_codes_and_not_by_their_sizes(corpus):
    def passes(code, size):
        return [
            result("hipFree/code", observed={"status": code}),
            result("hipFree/size", observed={"status": "hipSuccess", "size": size}),
        ]

    codes = ["hipErrorInvalidValue", "hipErrorInvalidHandle"]
    found = compared(corpus, Verdict.PASS, passes(codes[0], 1), passes(codes[1], 2))
    assert found == {"hipFree/code": (codes, False)}


@pytest.mark.slow
def test_only_a_report_of_both_references_has_the_page(corpus):
    assert "differences.md" not in report_of(reference_runs()[:1], corpus)
    page = report_of(reference_runs(), corpus)["differences.md"]
    assert ", emulated," in page and "| hipCtxCreate/given/unknown-flags |" in page
