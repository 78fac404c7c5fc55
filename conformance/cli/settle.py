"""Print which generated cases the two references settle. That is cases/tables/sweeps.toml."""

from argparse import Namespace
from pathlib import Path

from conformance.corpus.load import load_corpus
from conformance.corpus.model import Case, Corpus
from conformance.corpus.sweeps.answers import shipped_answers
from conformance.corpus.sweeps.settling import format_answers, settled
from conformance.records.model import Result
from conformance.results.load import load_run
from conformance.results.review import review
from conformance.run.flags import Flags, value
from conformance.support.cache import Cache
from conformance.support.errors import UserError

FLAGS: Flags = {
    "rocm": value("ROCM_RUN", "a run on ROCm", Path),
    "cuda": value("CUDA_RUN", "a run on HIP over CUDA", Path),
}


def command(given: Namespace) -> None:
    corpus = load_corpus(cache=Cache())
    generated = [case for case in corpus.cases.values() if case.made_from]
    on_rocm, on_cuda = (_results(path, corpus, generated) for path in (given.rocm, given.cuda))
    print(format_answers(settled(generated, shipped_answers(), on_rocm, on_cuda)), end="")


def _results(path: Path, corpus: Corpus, wanted: list[Case]) -> dict[str, Result]:
    results = {result.id: result for result in review(load_run(path), corpus).current.results}
    for case in (case for case in wanted if case.id not in results):
        raise UserError(f"{path} has no current result of {case.id}", "run it with --update")
    return results
