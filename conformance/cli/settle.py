from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from conformance.corpus.load import load_corpus
from conformance.corpus.sweeps.answers import agreed, format_answers
from conformance.errors import UserError
from conformance.history.review import review
from conformance.results.load import load_run


def command(
    rocm: Annotated[Path, typer.Argument(metavar="ROCM_RUN", help="A run on ROCm.")],
    cuda: Annotated[Path, typer.Argument(metavar="CUDA_RUN", help="A run on HIP over CUDA.")],
) -> None:
    """Print which generated cases the two references settle, for cases/setup/sweeps.toml."""
    corpus = load_corpus()
    references = {
        path: {result.id: result for result in review(load_run(path), corpus).current.results}
        for path in (rocm, cuda)
    }
    functions: dict[str, dict[str, str]] = defaultdict(dict)
    for case in (case for case in corpus.cases.values() if case.control):
        for path in (path for path, results in references.items() if case.id not in results):
            raise UserError(f"{path} has no current result of {case.id}", "run it with --update")
        functions[case.function]["control"] = case.control
        mistake = case.name.rpartition("/")[2]
        if answer := agreed(mistake, [results[case.id] for results in references.values()]):
            functions[case.function][mistake] = answer
    print(format_answers(functions), end="")
