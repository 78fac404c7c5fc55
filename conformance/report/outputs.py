"""Every file of a report. The same runs always give the same bytes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from conformance.corpus.model import Corpus
from conformance.records.model import Run
from conformance.records.verdicts import Verdict
from conformance.records.wording import in_words
from conformance.report.accuracy import accuracy_rows
from conformance.report.differences import differences
from conformance.report.findings import explored, leading_causes, uncharged
from conformance.report.marks import MARKS, OUTLOOKS, marked
from conformance.report.page import page_parts
from conformance.report.sheets import sheets
from conformance.report.table import Column, Table, build_table
from conformance.results.attribution import baseline_of
from conformance.results.baseline import Baseline, read_baseline
from conformance.results.junit import format_junit_in_parts
from conformance.results.load import load_runs, published_name
from conformance.results.published import published_evidence
from conformance.results.references import reference_runs, references
from conformance.results.shares import DEFINITION, NOTES
from conformance.results.sharing import Sharing
from conformance.support import files, text
from conformance.support.cache import Cache
from conformance.support.data_files import PACKAGE
from conformance.support.errors import UserError
from conformance.support.templates import environment
from conformance.triage.output import gain

_FOLDER = PACKAGE / "report" / "templates"


def read_runs(paths: Sequence[Path]) -> list[tuple[Path, Run]]:
    """Each with the file that holds it."""
    sharing = Sharing()
    return [(path, sharing.of(run)) for path in paths for run in load_runs([path])]


def junit_names(runs: Sequence[object]) -> list[str]:
    """Enough for a file to each run."""
    return ["junit.xml", *(f"junit-{number}.xml" for number in range(2, len(runs) + 1))]


def junit_files(by_path: Sequence[tuple[Path, Run]]) -> Iterator[tuple[str, bytearray]]:
    """One at a time, since together they may be larger than memory."""
    parts = format_junit_in_parts([run for _, run in by_path], files.MOST_RUN_BYTES)
    return zip(junit_names(by_path), parts, strict=False)


def report_files(
    by_path: Sequence[tuple[Path, Run]],
    corpus: Corpus,
    baselines: Sequence[Path] = (),
    manual: str = "",
) -> dict[str, str]:
    """All but the JUnit. `manual` is the address to which the page links."""
    runs = [run for _, run in by_path]
    names = [published_name(run) for run in runs]
    triaged = _with_own(baselines, [baseline_of(name) for name in names], [p for p, _ in by_path])
    evidence = published_evidence(corpus, Cache())
    table = build_table(runs, triaged, evidence.confirmed, corpus, names)
    both, accuracy = _references(table), _accuracy(table)
    shared = {"table": table, "definition": DEFINITION, "md": text.markdown}
    shared |= {"marks": MARKS, "outlooks": OUTLOOKS, "marked": marked}
    shared |= {"has_differences": bool(both), "has_accuracy": bool(accuracy)}
    shared |= {"stood_in_for": evidence.stood_in_for, "references_note": references().note}
    of_findings: dict[str, Any] = {
        "leading_causes": leading_causes,
        "uncharged": uncharged,
        "gain": gain,
    }
    of_findings |= {"explored": explored, "in_words": in_words, "notes": NOTES}
    page = page_parts(table, corpus, both)
    return {
        "index.html": _render("index.html.j2", manual=manual, **page, **shared),
        "README.md": _render("README.md.j2", **shared),
        "findings.md": _render("findings.md.j2", cases=corpus.cases, **of_findings, **shared),
        **_differences(both),
        **accuracy,
        **sheets(table),
        **_badges(table),
    }


def _with_own(own: Sequence[Path], usual: list[Baseline], runs: Sequence[Path]) -> list[Baseline]:
    """A baseline goes with the run file of its name, or else with the run in its position."""
    chosen: dict[int, Path] = {}
    for position, path in enumerate(own):
        named = [at for at, run in enumerate(runs) if run.stem == path.stem]
        at = named[0] if len(named) == 1 else position
        if at >= len(runs) or at in chosen:
            fix = "name each baseline like its run file, or give them in the order of the runs"
            raise UserError(f"there is no run left for the baseline {path}", fix)
        chosen[at] = path
    return [read_baseline(chosen[at]) if at in chosen else one for at, one in enumerate(usual)]


def _references(table: Table) -> list[Column]:
    """Both of them, or none."""
    published = {column.name: column for column in table.columns if column.is_published}
    names = [path.stem for path in reference_runs()]
    return [published[name] for name in names] if published.keys() >= set(names) else []


def _differences(both: Sequence[Column]) -> dict[str, str]:
    if not both:
        return {}
    page = _render(
        "differences.md.j2",
        references=both,
        unspecified=differences(both, Verdict.OBSERVED),
        accepted=differences(both, Verdict.PASS),
        md=text.markdown,
    )
    return {"differences.md": page}


def _accuracy(table: Table) -> dict[str, str]:
    columns = [column for column in table.columns if accuracy_rows([column])]
    page = _render("accuracy.md.j2", columns=columns, rows=accuracy_rows(columns), md=text.markdown)
    return {"accuracy.md": page} if columns else {}


def _badges(table: Table) -> dict[str, str]:
    return {
        f"badges/{c.slug}.svg": _render("badge.svg.j2", column=c, label=text.one_line(c.name)[-70:])
        for c in table.columns
    }


def _render(name: str, **values: Any) -> str:
    return environment(_FOLDER).get_template(name).render(values)
