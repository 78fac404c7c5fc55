"""Print a case as a test that stands alone. With --shim, its commands are that shim's."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from conformance.build.compiler import Compiler
from conformance.build.driver import driver_variables
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.probes.repro.bug_report import bug_report
from conformance.probes.reproduce import reproducer
from conformance.results.attribution import our_baselines
from conformance.results.load import load_run, own_or_published
from conformance.results.review import review
from conformance.run.flags import (
    Flags,
    of_a_run,
    value,
)
from conformance.run.options import Options
from conformance.run.selection import plain_name
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.discover import discover
from conformance.toolchain.model import Toolchain

FLAGS: Flags = {
    "case_id": value("ID", "the case"),
    "--shim": value("NAME|FILE", "give the commands that build it with this shim"),
    **of_a_run("--shim-root", "--offload-arch", "--optimise", "--cases"),
    "--from": value("RUN", "write a bug report of that run's result", Path, dest="from_run"),
}


def command(given: Namespace) -> None:
    cache, case_id = Cache(), plain_name(given.case_id)
    toolchain = _installed(given, cache) if given.shim else None
    corpus = load_corpus(given.case_folders, cache)
    if given.from_run:
        print(_report(case_id, given.from_run, corpus, toolchain), end="")
    else:
        print(reproducer(case_id, corpus, toolchain), end="")


def _installed(given: Namespace, cache: Cache) -> Toolchain:
    toolchain = discover(given.shim, given.shim_root, given.architectures, cache, given.optimise)
    compiler = Compiler(toolchain, cache, Options().jobs, lambda _: None)
    return replace(toolchain, driver=driver_variables(compiler))


def _report(case_id: str, path: Path, corpus: Corpus, toolchain: Toolchain | None) -> str:
    run = load_run(own_or_published(path))
    program, reviewed = reproducer(case_id, corpus, toolchain, run), review(run, corpus)
    result = next((result for result in reviewed.run.results if result.id == case_id), None)
    if result is None:
        raise UserError(f"{path} has no result for {case_id}", "give a run that has, or no --from")
    triage = our_baselines([run])[0].credited_reason(result)
    return bug_report(run, result, program, triage, case_id in reviewed.outdated)
