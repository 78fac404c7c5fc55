"""The data that the page's script turns into rows."""

import shlex
from typing import Any

from conformance.corpus import expectations
from conformance.corpus.model import Corpus
from conformance.report.accuracy import worst_error
from conformance.report.marks import MARKS
from conformance.report.table import Column, FunctionRow, Table
from conformance.results.model import Result
from conformance.verdicts import Verdict

_MOST_TEXT = 1500


def page_data(table: Table, corpus: Corpus) -> dict[str, Any]:
    return {
        "marks": {name: mark._asdict() for name, mark in MARKS.items()},
        "columns": [_column(column) for column in table.columns],
        "areas": [
            {"name": area, "functions": [_function(row, table, corpus) for row in rows]}
            for area, rows in table.areas.items()
        ],
        "workloads": [
            {
                "name": profile.name,
                "method": profile.method,
                "functions": [
                    *profile.subjects,
                    *(b.partition("/")[0] for b in profile.behaviours),
                ],
                "findings": [[f.line for f in one.findings] for one in assessments],
            }
            for profile, assessments in table.workloads
        ],
    }


def _column(column: Column) -> dict[str, Any]:
    return {
        "label": column.label,
        "shim": shlex.quote(f"--shim={column.run.shim.name}"),
        "noDevice": column.run.no_device,
        "noExecution": column.run.no_execution,
        "substituted": column.run.shim.substituted[:_MOST_TEXT],
    }


def _function(row: FunctionRow, table: Table, corpus: Corpus) -> dict[str, Any]:
    return {
        "name": row.name,
        "untested": row.untested,
        "depth": row.depth,
        "standings": [column.standing(row.name) for column in table.columns],
        "cases": [_case(example, table, corpus) for example in row.cases],
    }


def _case(example: Result, table: Table, corpus: Corpus) -> dict[str, Any]:
    case = corpus.cases.get(example.id)
    is_scored = example.basis != "unspecified" and not example.is_presence
    expect = case.expect.items() if case else ()
    return {
        "id": example.id,
        "quoted": shlex.quote(example.id),
        "claim": example.claim[:_MOST_TEXT],
        "basis": example.basis,
        "source": example.source[:_MOST_TEXT],
        "unconfirmed": is_scored and example.id not in table.confirmed,
        "probe": f"{case.globals}\n{case.code}".strip() if case else "",
        "expects": ", ".join(f"{name} = {expectations.describe(e)}" for name, e in expect),
        "cells": [_cell(column, example.id) for column in table.columns],
    }


def _cell(column: Column, case_id: str) -> str | dict[str, str]:
    """Most cells are a bare verdict, which keeps the page small."""
    result = column.results.get(case_id)
    if result is None:
        return "not-measured"
    mark = column.mark(case_id)
    worst = worst_error(result) if result.observed.get("worst_input") else ""
    if mark is Verdict.PASS and not worst:
        return mark
    facts = {
        "verdict": mark,
        "measured": "" if mark is result.verdict else result.verdict,
        "location": result.location,
        "call": result.call,
        "got": result.got,
        "expected": result.expected,
        "worstError": worst,
        "reason": result.reason,
        "blockedBy": result.blocked_by,
        "attempts": "; ".join(f"{a.verdict} {a.got}".strip() for a in result.attempts),
        "triage": column.baseline.reason(result) if column.baseline.knows(result) else "",
        "output": result.output,
    }
    return {name: text[:_MOST_TEXT] for name, text in facts.items() if text}
