from pathlib import Path
from typing import Annotated

import typer

from conformance.cache import Cache
from conformance.cli._shared import Architectures, CaseFolders, Optimise, Shim, ShimRoot
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.errors import UserError
from conformance.history.review import review
from conformance.probes.repro.bug_report import bug_report
from conformance.probes.reproduce import reproducer
from conformance.results.load import load_run, own_or_published
from conformance.results.triage import our_baselines
from conformance.selection import plain_name
from conformance.toolchain.discover import discover
from conformance.toolchain.model import Toolchain


def command(
    case_id: Annotated[str, typer.Argument(metavar="ID")],
    shim: Shim = "",
    shim_root: ShimRoot = None,
    offload_arch: Architectures = None,
    cases: CaseFolders = None,
    optimise: Optimise = None,
    from_run: Annotated[
        Path | None,
        typer.Option("--from", metavar="RUN", help="Write a bug report of that run's result."),
    ] = None,
) -> None:
    """Print a case as a test that stands alone. With --shim, its commands are that shim's."""
    cache, case_id = Cache(), plain_name(case_id)
    toolchain = discover(shim, shim_root, offload_arch or (), cache, optimise) if shim else None
    corpus = load_corpus(cases or [], cache)
    if from_run:
        print(_report(case_id, from_run, corpus, toolchain), end="")
    else:
        print(reproducer(case_id, corpus, toolchain), end="")


def _report(case_id: str, path: Path, corpus: Corpus, toolchain: Toolchain | None) -> str:
    run = load_run(own_or_published(path))
    program, reviewed = reproducer(case_id, corpus, toolchain, run), review(run, corpus)
    result = next((result for result in reviewed.run.results if result.id == case_id), None)
    if result is None:
        raise UserError(f"{path} has no result for {case_id}", "give a run that has, or no --from")
    triage = our_baselines([run])[0].credited_reason(result)
    return bug_report(run, result, program, triage, case_id in reviewed.outdated)
