"""The data that the page's script turns into rows. `templates/page/data.js` unpacks it."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from conformance.corpus import expectations
from conformance.corpus.model import Corpus
from conformance.probes.reproduce import back_end_of
from conformance.records.model import Result, presence_id
from conformance.records.verdicts import Verdict
from conformance.records.wording import in_words
from conformance.report.accuracy import accuracy_rows, worst_error
from conformance.report.differences import differences
from conformance.report.marks import MARKS, OUTLOOKS, Look
from conformance.report.table import Column, FunctionRow, Table
from conformance.results.diff import MOVES
from conformance.support.text import one_line
from conformance.triage.output import gain

_MOST_TEXT = 1500
_MOST_USUAL_COLUMNS = 10

Facts = Mapping[str, str | list[str]]


def page_blocks(table: Table, corpus: Corpus, references: Sequence[Column]) -> dict[str, Any]:
    """By the id of each block. The script reads all but `data` only when it needs them."""
    examples = _examples(table)
    return {
        "data": page_data(table),
        "cases": _packed(_case(example, table, corpus) for example in examples),
        "lists": _lists(table, references),
        **{f"column-{at}": _details(at, table, examples) for at in range(len(table.columns))},
    }


def page_data(table: Table) -> dict[str, Any]:
    usual = {column.slug for column in table.ranked[:_MOST_USUAL_COLUMNS]}
    looks: dict[Look, int] = {}
    columns = [_column(c, table, looks) | {"isUsual": c.slug in usual} for c in table.columns]
    return {
        "marks": [mark._asdict() | {"name": name} for name, mark in MARKS.items()],
        "outlooks": {
            outlook: mark._asdict() | {"name": share} for outlook, (share, mark) in OUTLOOKS.items()
        },
        "looks": list(looks),
        "moves": MOVES,
        "columns": columns,
        "misuses": [at for at, example in enumerate(_examples(table)) if example.misuse],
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
                "title": profile.title or profile.name,
                "method": profile.method,
                "functions": [*profile.subjects, *(b.split("/")[0] for b in profile.behaviours)],
                "outlooks": [one.outlook for one in assessments],
            }
            for profile, assessments in table.workloads
        ],
    }


def _examples(table: Table) -> list[Result]:
    return [example for row in table.rows for example in row.cases]


def _column(column: Column, table: Table, looks: dict[Look, int]) -> dict[str, Any]:
    """Each cell is the number of its look, which is added to `looks` if it is new."""
    run, shim = column.run, f"--shim={column.run.shim.name}"
    modes = {"--no-device": run.no_device, "--no-execution": run.no_execution}
    settings = [f"{name}={shlex.quote(value)}" for name, value in back_end_of(run).items()]
    targets = [f"--offload-arch={name}" for name in run.shim.architectures]
    options = [shim, *(targets if run.shim.emulated else []), *(m for m in modes if modes[m])]

    def numbered(own: Iterable[Look]) -> list[int]:
        return [looks.setdefault(look, len(looks)) for look in own]

    return {
        "name": column.name,
        "slug": column.slug,
        "isPublished": column.is_published,
        "facts": " · ".join(column.facts),
        "caveats": ", ".join(column.caveats),
        "shim": one_line(shlex.quote(shim)),
        "run": one_line(" ".join([*settings, "hip-conformance run", shlex.join(options)])),
        "substituted": run.shim.substituted[:_MOST_TEXT],
        "functions": numbered(column.look(row.name) for row in table.rows),
        "cases": numbered(column.case_look(example.id) for example in _examples(table)),
        "levels": [] if any(modes.values()) else [column.cell(r.name).level for r in table.rows],
        "causeCount": len(column.causes),
    }


def _function(row: FunctionRow) -> tuple[str, str, list[str]]:
    """An id is given from its slash on."""
    ids = [e.id[len(row.name) :] if e.id.startswith(f"{row.name}/") else e.id for e in row.cases]
    return row.name, f"untested: {row.untested}" if row.untested else row.depth, ids


def _count(area: str, at: int, table: Table) -> tuple[int, int, str] | None:
    """The area's part of the run's score, or of its links where it has no score."""
    if found := table.area_scores[area][at] if area in table.area_scores else None:
        return found.working, found.total, ""
    results = table.columns[at].results
    links = [results[i] for row in table.areas[area] if (i := presence_id(row.name)) in results]
    return (sum(r.verdict is Verdict.PASS for r in links), len(links), "link") if links else None


def _case(example: Result, table: Table, corpus: Corpus) -> Facts:
    case = corpus.cases.get(example.id)
    is_confirmed = example.is_presence or example.id in table.confirmed
    expect = case.expect.items() if case else ()
    notes = {
        "unspecified": example.basis == "unspecified",
        "unconfirmed": example.basis != "unspecified" and not is_confirmed,
        "misuse": example.misuse,
    }
    return {
        "claim": example.claim,
        "basis": example.basis,
        "source": example.source,
        "note": ", ".join(note for note, applies in notes.items() if applies),
        "expects": ", ".join(f"{name} = {expectations.describe(e)}" for name, e in expect),
        "probe": f"{case.globals}\n{case.code}".strip().splitlines() if case else "",
    }


def _details(at: int, table: Table, examples: Sequence[Result]) -> dict[str, Any]:
    column, numbers = table.columns[at], {one.id: number for number, one in enumerate(examples)}
    return {
        "results": _packed(_result(column, example.id) for example in examples),
        "causes": [
            {
                "title": cause.title,
                "gain": gain(cause),
                "triage": column.baseline.credited_reason(cause.example),
                "frees": cause.frees,
                "cases": [numbers[fault.id] for fault in cause.faults],
            }
            for cause in column.causes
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
        "seen": in_words(result),
        "got": result.got,
        "worstError": worst,
        "triage": column.baseline.credited_reason(result),
        "location": result.location,
        "call": result.call,
        "expected": result.expected,
        "output": result.output,
        "blockedBy": result.blocked_by,
        "verdict": result.verdict,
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
