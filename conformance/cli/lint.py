import typer

from conformance.cache import Cache
from conformance.cli._shared import CaseFolders
from conformance.corpus.lint import lint
from conformance.corpus.load import load_corpus
from conformance.text import counted


def command(cases: CaseFolders = None) -> None:
    """Check the cases against the corpus's rules. Exits 1 on a problem."""
    corpus = load_corpus(cases or [], Cache())
    problems = lint(corpus)
    print(*problems, f"{len(corpus.cases)} cases, {counted(len(problems), 'problem')}", sep="\n")
    raise typer.Exit(1 if problems else 0)
