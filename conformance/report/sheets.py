"""The table as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator

from conformance.report.table import Table
from conformance.results.shares import Share
from conformance.support import text


def sheets(table: Table) -> dict[str, str]:
    made = {"matrix.csv": _verdicts, "functions.csv": _shares, "scores.csv": _scores}
    return {name: _as_csv(rows(table)) for name, rows in made.items()}


def _verdicts(table: Table) -> Iterator[list[str]]:
    columns = table.columns
    yield ["area", "function", "case", *(column.label for column in columns)]
    for row in table.rows:
        yield [row.area, row.name, "", *(column.standing(row.name) for column in columns)]
        for case in row.cases:
            yield [row.area, row.name, case.id, *(column.mark(case.id) for column in columns)]


def _shares(table: Table) -> Iterator[list[str]]:
    yield ["area", "function", *(column.label for column in table.columns)]
    for row in table.rows:
        yield [row.area, row.name, *(column.cell(row.name).share for column in table.columns)]


def _scores(table: Table) -> Iterator[list[str]]:
    yield ["run", "api", "total", "working", "conforming", *Share]
    for column in table.columns:
        for api, found in (("runtime", column.score), ("device", column.device_score)):
            if found:
                counts = [found.total, found.working, found.conforming, *found.counts.values()]
                yield [column.label, api, *map(str, counts)]


def _as_csv(rows: Iterable[list[str]]) -> str:
    stream = io.StringIO()
    safe = ([text.spreadsheet_cell(cell) for cell in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(safe)
    return stream.getvalue()
