from pathlib import Path
from typing import Annotated

import typer

from conformance.cache import Cache
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Case, Corpus
from conformance.corpus.sweeps.answers import format_answers, settled
from conformance.errors import UserError
from conformance.history.review import review
from conformance.results.load import load_run
from conformance.results.model import Result


def command(
    rocm: Annotated[Path, typer.Argument(metavar="ROCM_RUN", help="A run on ROCm.")],
    cuda: Annotated[Path, typer.Argument(metavar="CUDA_RUN", help="A run on HIP over CUDA.")],
) -> None:
    """Print which generated cases the two references settle, for cases/tables/sweeps.toml."""
    corpus = load_corpus(cache=Cache())
    generated = [case for case in corpus.cases.values() if case.control]
    on_rocm, on_cuda = (_results(path, corpus, generated) for path in (rocm, cuda))
    print(format_answers(settled(generated, on_rocm, on_cuda)), end="")


def _results(path: Path, corpus: Corpus, wanted: list[Case]) -> dict[str, Result]:
    results = {result.id: result for result in review(load_run(path), corpus).current.results}
    for case in (case for case in wanted if case.id not in results):
        raise UserError(f"{path} has no current result of {case.id}", "run it with --update")
    return results
