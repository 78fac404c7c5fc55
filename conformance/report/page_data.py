"""The data that the page's script turns into rows. `templates/page/data.js` unpacks it."""

import shlex
import string
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from conformance.corpus import expectations
from conformance.corpus.model import Corpus
from conformance.probes.reproduce import back_end_of
from conformance.records.model import Result, presence_id
from conformance.records.verdicts import Verdict
from conformance.report.accuracy import accuracy_rows, worst_error
from conformance.report.differences import differences
from conformance.report.marks import MARKS, OUTLOOKS, is_result
from conformance.report.table import Column, FunctionRow, Table
from conformance.support.text import one_line
from conformance.triage.output import gain

_MOST_TEXT = 1500
_MOST_CAUSES = 30
_MOST_USUAL_COLUMNS = 10
_LETTERS = dict(zip(MARKS, string.ascii_letters, strict=False))

Facts = Mapping[str, str | list[str]]


def page_blocks(table: Table, corpus: Corpus, references: Sequence[Column]) -> dict[str, Any]:
    """By the id of each block. The script reads all but `data` only when it needs them."""
    examples = _examples(table)
    return {
        "data": page_data(table, corpus),
        "cases": _packed(_case(example, table, corpus) for example in examples),
        "lists": _lists(table, references),
        **{f"column-{at}": _details(at, table, examples) for at in range(len(table.columns))},
    }


def page_data(table: Table, corpus: Corpus) -> dict[str, Any]:
    usual = {column.slug for column in table.ranked[:_MOST_USUAL_COLUMNS]}
    return {
        "marks": [
            mark._asdict() | {"name": name, "letter": _LETTERS[name], "isResult": is_result(name)}
            for name, mark in MARKS.items()
        ],
        "outlooks": {name: mark._asdict() for name, mark in OUTLOOKS.items()},
        "columns": [_column(c, table) | {"isUsual": c.slug in usual} for c in table.columns],
        "areas": [
            {
                "name": area,
                "functions": [_function(row) for row in rows],
                "counts": [_count(area, at, table) for at in range(len(table.columns))],
            }
            for area, rows in table.areas.items()
        ],
        "workloads": [
            {
                "name": profile.name,
                "method": profile.method,
                "functions": [*profile.subjects, *(b.split("/")[0] for b in profile.behaviours)],
                "outlooks": [one.outlook for one in assessments],
            }
            for profile, assessments in table.workloads
        ],
    }


def _rows(table: Table) -> list[FunctionRow]:
    return [row for rows in table.areas.values() for row in rows]


def _examples(table: Table) -> list[Result]:
    return [example for row in _rows(table) for example in row.cases]


def _column(column: Column, table: Table) -> dict[str, Any]:
    run, shim = column.run, f"--shim={column.run.shim.name}"
    modes = {"--no-device": run.no_device, "--no-execution": run.no_execution}
    settings = [f"{name}={shlex.quote(value)}" for name, value in back_end_of(run).items()]
    targets = [f"--offload-arch={name}" for name in run.shim.architectures]
    options = [shim, *(targets if run.shim.emulated else []), *(m for m in modes if modes[m])]
    return {
        "name": column.name,
        "slug": column.slug,
        "isPublished": column.is_published,
        "facts": " · ".join(column.facts),
        "caveats": ", ".join(column.caveats),
        "shim": one_line(shlex.quote(shim)),
        "run": one_line(" ".join([*settings, "hip-conformance run", shlex.join(options)])),
        "substituted": run.shim.substituted[:_MOST_TEXT],
        "standings": "".join(_LETTERS[column.standing(row.name)] for row in _rows(table)),
        "marks": "".join(_LETTERS[column.mark(example.id)] for example in _examples(table)),
        "causeCount": len(column.causes),
        "causes": [
            {"title": cause.title, "gain": gain(cause) + column.doubt_about(cause)}
            for cause in column.causes[:_MOST_CAUSES]
        ],
    }


def _function(row: FunctionRow) -> tuple[str, str, list[str]]:
    """An id is given from its slash on."""
    ids = [e.id[len(row.name) :] if e.id.startswith(f"{row.name}/") else e.id for e in row.cases]
    return row.name, f"untested: {row.untested}" if row.untested else row.depth, ids


def _count(area: str, at: int, table: Table) -> tuple[int, int, str] | None:
    """The area's part of the run's score, or of its links where it has no score."""
    if found := table.area_scores[area][at] if area in table.area_scores else None:
        return found.conforming, found.total, ""
    results = table.columns[at].results
    links = [results[i] for row in table.areas[area] if (i := presence_id(row.name)) in results]
    return (sum(r.verdict is Verdict.PASS for r in links), len(links), "link") if links else None


def _case(example: Result, table: Table, corpus: Corpus) -> Facts:
    case = corpus.cases.get(example.id)
    is_confirmed = example.is_presence or example.id in table.confirmed
    expect = case.expect.items() if case else ()
    return {
        "claim": example.claim,
        "basis": example.basis,
        "source": example.source,
        "note": example.basis
        if example.basis == "unspecified"
        else "unconfirmed" * (not is_confirmed),
        "expects": ", ".join(f"{name} = {expectations.describe(e)}" for name, e in expect),
        "probe": f"{case.globals}\n{case.code}".strip().splitlines() if case else "",
    }


def _details(at: int, table: Table, examples: Sequence[Result]) -> dict[str, Any]:
    column = table.columns[at]
    return {
        "results": _packed(_result(column, example.id) for example in examples),
        "causes": [
            {"frees": cause.frees, "ids": [fault.id for fault in cause.faults]}
            for cause in column.causes[:_MOST_CAUSES]
        ],
        "findings": {
            profile.name: [
                (f.outlook, f.subject, f.case, f.detail[:_MOST_TEXT], f.proviso)
                for f in assessments[at].findings
            ]
            for profile, assessments in table.workloads
        },
    }


def _result(column: Column, case_id: str) -> Facts:
    """Most results are a bare pass, of which the mark says all."""
    result, mark = column.results.get(case_id), column.mark(case_id)
    worst = worst_error(result) if result and result.observed.get("worst_input") else ""
    if result is None or (mark is Verdict.PASS and not worst):
        return {}
    return {
        "reason": result.reason,
        "got": result.got,
        "worstError": worst,
        "triage": column.baseline.credited_reason(result),
        "location": result.location,
        "call": result.call,
        "expected": result.expected,
        "output": result.output,
        "blockedBy": result.blocked_by,
        "measured": "" if mark is result.verdict else MARKS[result.verdict].word,
        "attempts": "; ".join(f"{a.verdict} {a.got}".strip() for a in result.attempts),
    }


def _lists(table: Table, references: Sequence[Column]) -> dict[str, Any]:
    kinds = (Verdict.OBSERVED, Verdict.PASS) if references else ()
    found = (one for kind in kinds for own in differences(references, kind).values() for one in own)
    doubt = " (it may differ on a real GPU)"
    return {
        "differences": {
            "columns": [table.columns.index(column) for column in references],
            "rows": [
                (d.result.id, d.result.claim + doubt * d.is_doubtful, d.answers) for d in found
            ],
        },
        "accuracy": [
            (row.case_id, "an absolute error" * row.is_absolute, row.cells)
            for row in accuracy_rows(table.columns)
        ],
    }


def _packed(records: Iterable[Facts]) -> dict[str, Any]:
    """Each record as the numbers of its texts. A list of lines gets a number for each."""
    numbers, rows, fields = {"": 0}, {}, list[str]()

    def number(text: str) -> int:
        return numbers.setdefault(text[:_MOST_TEXT], len(numbers))

    for at, record in enumerate(records):
        row = [number(v) if isinstance(v, str) else [*map(number, v)] for v in record.values()]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[at], fields = row, list(record)
    return {"fields": fields, "texts": list(numbers), "rows": rows}
