from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.cache import Cache
from conformance.cli._shared import CaseFolders, RunFiles
from conformance.corpus.load import load_corpus
from conformance.report.outputs import report_files


def command(
    runs: RunFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    cases: CaseFolders = None,
) -> None:
    """Write the comparison table: a page, Markdown, CSV, badges and one JUnit file."""
    made = report_files(runs, load_corpus(cases or [], Cache()))
    for name in made:
        files.check_apart(out / name, runs)
    for name, content in made.items():
        files.write_atomically(out / name, content)
    print(f"wrote {out / 'index.html'}")
