"""Every file of a report. The same runs always give the same bytes."""

import base64
import csv
import hashlib
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from conformance import text
from conformance.corpus.model import Corpus
from conformance.data_files import PACKAGE
from conformance.report.accuracy import accuracy_rows
from conformance.report.differences import differences
from conformance.report.findings import findings, uncharged
from conformance.report.marks import MARKS, marked
from conformance.report.page_data import page_data
from conformance.report.table import Table, build_table
from conformance.results.baseline import Baseline
from conformance.results.junit import format_junit
from conformance.results.labels import made_unique
from conformance.results.load import load_runs, published_runs
from conformance.results.model import Run
from conformance.results.references import reference_runs
from conformance.results.score import DEFINITION
from conformance.results.triage import our_baselines
from conformance.templates import environment
from conformance.verdicts import Verdict

_FOLDER = PACKAGE / "report" / "templates"


def report_files(paths: Sequence[Path], corpus: Corpus) -> dict[str, str | bytes]:
    runs = load_runs(paths)
    table = build_table(runs, our_baselines(runs), load_runs(published_runs()), corpus)
    slugs = [re.sub(r"[^a-z0-9]+", "-", c.label.lower())[:80].strip("-") for c in table.columns]
    badges = [f"badges/{name}.svg" for name in made_unique([s or "shim" for s in slugs], "-")]
    shared = {"table": table, "definition": DEFINITION, "marks": MARKS, "marked": marked}
    shared |= {"md": text.markdown, "md_table": text.markdown_table}
    vendors = _differences(runs, table)
    accuracy = _accuracy(table)
    shared |= {"has_differences": bool(vendors), "has_accuracy": bool(accuracy)}
    return {
        "index.html": _page(table, corpus, shared),
        "README.md": _render("README.md.j2", badges=badges, **shared),
        "findings.md": _render(
            "findings.md.j2", findings=findings, uncharged=uncharged, cases=corpus.cases, **shared
        ),
        **vendors,
        **accuracy,
        "matrix.csv": _csv(table),
        "junit.xml": format_junit(runs, Baseline()),
        **{
            name: _render("badge.svg.j2", column=column, label=text.one_line(column.label)[-70:])
            for name, column in zip(badges, table.columns, strict=True)
        },
    }


def _differences(runs: list[Run], table: Table) -> dict[str, str]:
    """Only a report that shows both references has this page."""
    wanted = load_runs(reference_runs())
    if not all(run in runs for run in wanted):
        return {}
    references = [table.columns[runs.index(run)] for run in wanted]
    page = _render(
        "differences.md.j2",
        references=references,
        unspecified=differences(references, Verdict.OBSERVED),
        accepted=differences(references, Verdict.PASS),
        md=text.markdown,
    )
    return {"differences.md": page}


def _accuracy(table: Table) -> dict[str, str]:
    columns = [column for column in table.columns if accuracy_rows([column])]
    page = _render("accuracy.md.j2", columns=columns, rows=accuracy_rows(columns), md=text.markdown)
    return {"accuracy.md": page} if columns else {}


def _page(table: Table, corpus: Corpus, shared: dict[str, Any]) -> str:
    script = (_FOLDER / "page.js").read_text("utf-8")
    data = json.dumps(page_data(table, corpus), separators=(",", ":")).replace("<", "\\u003c")
    return _render(
        "index.html.j2",
        # A line for each case, so that the published page diffs well.
        data=data.replace('{"id":', '\n{"id":'),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=(_FOLDER / "page.css").read_text("utf-8"),
        **shared,
    )


def _csv(table: Table) -> str:
    stream = io.StringIO()
    writer, columns = csv.writer(stream, lineterminator="\n"), table.columns
    rows = [["area", "function", "case", *(column.label for column in columns)]]
    for area, functions in table.areas.items():
        for row in functions:
            rows.append([area, row.name, "", *(column.standing(row.name) for column in columns)])
            for case in row.cases:
                rows.append([area, row.name, case.id, *(c.mark(case.id) for c in columns)])
    writer.writerows([text.spreadsheet_cell(cell) for cell in row] for row in rows)
    return stream.getvalue()


def _render(name: str, **values: Any) -> str:
    return environment(_FOLDER).get_template(name).render(values)
