"""The worst error that each run showed in each function of numbers, passes included."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.report.marks import MARKS
from conformance.report.table import Column
from conformance.results.shares import Share

_ULPS, _ABSOLUTE, _INPUT = "worst_ulps", "worst_absolute_error", "worst_input"


@dataclass(frozen=True)
class AccuracyRow:
    case_id: str
    is_absolute: bool
    cells: list[str]


def worst_error(result: Result) -> str:
    """In words, with its input. Empty for a case that measures none."""
    size = result.observed.get(_ULPS, result.observed.get(_ABSOLUTE))
    if not isinstance(size, int | float) and size != "inf":
        return ""
    unit, given = " ULP" if _ULPS in result.observed else "", result.observed.get(_INPUT)
    return f"{float(size):.3g}{unit}{f' at {given}' if given else ''}"


def accuracy_rows(columns: Sequence[Column]) -> list[AccuracyRow]:
    """For the ordinary inputs of the functions that some run did not round correctly."""
    measured = {
        result.id: result
        for column in columns
        for result in column.run.results
        if _cell(column, result.id) and result.observed.get(_INPUT) and not result.edge
        if result.area in ("language-maths", "language-intrinsics") or "/is-accurate" in result.id
    }
    return [
        AccuracyRow(case_id, _ABSOLUTE in result.observed, [_cell(c, case_id) for c in columns])
        for case_id, result in sorted(measured.items())
    ]


def _cell(column: Column, case_id: str) -> str:
    """What an emulator or a driver spoiled is no figure of the shim's."""
    mark = column.mark(case_id)
    is_own = mark in (Verdict.PASS, Verdict.FAIL, Verdict.OBSERVED)
    error = worst_error(column.results[case_id]) if is_own else ""
    return f"{MARKS[Share.WRONG].sign} {error}" if error and mark is Verdict.FAIL else error
