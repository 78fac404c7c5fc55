"""Print a case as a test that stands alone. With --shim, its commands are that shim's."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from conformance.build.compiler import Compiler
from conformance.build.driver import driver_variables
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.probes.repro.bug_report import Filed, bug_report
from conformance.probes.reproduce import reproducer
from conformance.records.model import Result
from conformance.results.attribution import not_the_shims, our_baselines
from conformance.results.later import later_results
from conformance.results.load import load_run, own_or_published
from conformance.results.review import review
from conformance.run.flags import Flags, of_a_run, value
from conformance.run.options import Options
from conformance.run.selection import plain_name
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.discover import discover
from conformance.toolchain.model import Toolchain
from conformance.triage.causes import Cause, causes_of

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
    reproducer(case_id, corpus, toolchain, run)  # Refuses an id that is no case.
    reviewed, baseline = review(run, corpus), our_baselines([run])[0]
    asked = next((result for result in reviewed.run.results if result.id == case_id), None)
    if asked is None:
        raise UserError(f"{path} has no result for {case_id}", "give a run that has, or no --from")
    elsewhere = not_the_shims(reviewed.run, baseline)
    causes = causes_of(reviewed.run, corpus.cases, baseline, elsewhere, reviewed.outdated)
    cause = next((one for one in causes if asked in one.faults), None)
    shown = _smallest_like(asked, cause, corpus) if cause else asked
    culprit = shown.blocked_by or shown.function
    filed = Filed(
        title=f"{culprit}: {cause.words}" if cause else f"{case_id}: {asked.verdict}",
        result=shown,
        program=reproducer(shown.id, corpus, toolchain, run),
        other_cases=[fault.id for fault in cause.faults if fault is not shown] if cause else [],
        triage=baseline.credited_reason(shown),
        is_outdated=shown.id in reviewed.outdated,
        later=later_results(run, shown.id, corpus),
    )
    return bug_report(run, filed)


def _smallest_like(asked: Result, cause: Cause, corpus: Corpus) -> Result:
    """A cause may span many functions, and the report is to be about the one that was named."""
    culprit = asked.blocked_by or asked.function
    own = (fault for fault in cause.faults if (fault.blocked_by or fault.function) == culprit)
    return next((fault for fault in own if fault.is_presence or fault.id in corpus.cases), asked)
