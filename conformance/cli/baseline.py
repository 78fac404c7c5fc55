from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.cache import Cache
from conformance.cli._shared import CaseFolders
from conformance.corpus.load import listing, load_corpus
from conformance.results.baseline_update import write_baseline
from conformance.results.load import load_run
from conformance.text import counted
from conformance.triage.causes import causes_of


def command(
    run: Path,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The baseline to write or update.")
    ] = Path("baseline.toml"),
    cases: CaseFolders = None,
) -> None:
    """Write a run's faults into a baseline, keeping the reasons that it holds."""
    files.check_apart(out, [run])
    stored, corpus = load_run(run), load_corpus(cases or [], Cache())
    causes = causes_of(stored, corpus.cases)
    likely = {fault.id: cause.title for cause in causes for fault in cause.faults}
    update = write_baseline(stored, out, likely, frozenset(listing(corpus)))
    counts = f"{len(update.added)} added, {len(update.repinned)} changed"
    print(f"wrote {out}: {counts}, {len(update.removed)} removed")
    if update.lost:
        print(f"lost coverage, now accepted: {counted(len(update.lost), 'case')}")
