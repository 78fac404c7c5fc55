from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.cache import Cache
from conformance.cli._shared import CaseFolders, RunFiles
from conformance.corpus.load import load_corpus
from conformance.report.outputs import junit_files, junit_names, read_runs, report_files
from conformance.results.load import own_or_published


def command(
    runs: RunFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    cases: CaseFolders = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Triage for the run of this name, or in this position."),
    ] = None,
    manual: Annotated[str, typer.Option(metavar="URL", help="Link the page to the manual.")] = "",
) -> None:
    """Write the comparison table: a page, Markdown, CSV, badges and one JUnit file."""
    runs = [*map(own_or_published, runs)]
    read = read_runs(runs)
    made = report_files(read, load_corpus(cases or [], Cache()), baseline or [], manual)
    for name in [*made, *junit_names(read)]:
        files.check_apart(out / name, [*runs, *(baseline or [])])
    for name, text in made.items():
        files.write_atomically(out / name, text)
    for name, part in junit_files(read):
        files.write_atomically(out / name, part)
        part.clear()  # Before the next is made.
    print(f"wrote {out / 'index.html'}")
