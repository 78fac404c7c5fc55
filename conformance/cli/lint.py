from pathlib import Path
from typing import Annotated

import typer

from conformance.corpus.lint import lint
from conformance.corpus.load import load_corpus


def command(
    cases: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Also a folder of your own cases.")
    ] = None,
) -> None:
    """Check the cases against the corpus's rules. Exits 1 on a problem."""
    corpus = load_corpus(cases or [])
    problems = lint(corpus)
    print(*problems, f"{len(corpus.cases)} cases, {len(problems)} problems", sep="\n")
    raise typer.Exit(1 if problems else 0)
