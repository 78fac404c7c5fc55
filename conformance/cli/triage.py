from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from conformance.cache import Cache
from conformance.check.profile import read_profile, shipped_profiles
from conformance.cli._shared import CaseFolders
from conformance.corpus.load import load_corpus
from conformance.history.review import Reviewed, review
from conformance.results.baseline import read_baseline
from conformance.results.gate import NOTHING_CONCLUDED, why_inconclusive
from conformance.results.labels import described
from conformance.results.load import load_run, own_or_published
from conformance.results.triage import not_the_shims, our_baselines
from conformance.text import counted, markdown, one_line
from conformance.triage import output
from conformance.triage.causes import Cause
from conformance.triage.ranking import triage

_USUAL_TOP = 10


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def command(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="A run file, or the name of a published run.")
    ],
    top: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="How many causes; 0 is all. Default: 10, JSON all."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show its reasons, and leave out what it traces away."),
    ] = None,
    workload: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="Rank for these. Default: the shipped ones."),
    ] = None,
    format: Annotated[Format, typer.Option()] = Format.TEXT,
    cases: CaseFolders = None,
) -> None:
    """Group a run's faults by likely cause, and say what to fix first."""
    stored, corpus = load_run(own_or_published(run)), load_corpus(cases or [], Cache())
    known = read_baseline(baseline) if baseline else our_baselines([stored])[0]
    workloads = [*map(read_profile, workload)] if workload else shipped_profiles()
    reviewed = review(stored, corpus)
    elsewhere = not_the_shims(reviewed.run, known)
    causes = triage(reviewed.as_evidence, corpus.cases, workloads, elsewhere, reviewed.outdated)
    if format is Format.JSON:
        print(output.as_json(causes[: top or None]))
    else:
        shown = causes[: (_USUAL_TOP if top is None else top) or None]
        heading = _heading(reviewed, causes, len(shown))
        if format is Format.MARKDOWN:
            blocks = [*map(markdown, heading), output.as_markdown(shown) if shown else ""]
        else:
            blocks = ["\n".join(map(one_line, heading)), output.as_text(shown, known, str(run))]
        print("\n\n".join(filter(None, blocks)))
    raise typer.Exit(NOTHING_CONCLUDED if why_inconclusive(stored) else 0)


def _heading(reviewed: Reviewed, causes: list[Cause], shown: int) -> list[str]:
    faults = counted(sum(len(cause.faults) for cause in causes), "fault")
    found = f"{faults}, with {counted(len(causes), 'likely cause')}" if causes else "No fault"
    rest = f". These are the first {shown}; --top 0 lists all" * (shown < len(causes))
    lines = [described(reviewed.run), f"{found}{rest}."]
    if reviewed.outdated:
        lines.append(f"Left out: {counted(len(reviewed.outdated), 'result')} of changed cases.")
    if doubt := why_inconclusive(reviewed.run):
        lines.append(f"Faults may be missing: {doubt}.")
    return lines
