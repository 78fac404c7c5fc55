"""One whole `explore`: prepares the search, reports as it goes, and writes what it found."""

import contextlib
from collections.abc import Sequence

from conformance.build.builder import Builder
from conformance.build.bundle import Bundle
from conformance.build.model import Program
from conformance.corpus.model import Case
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.run.execution.watch import DeviceWatch
from conformance.run.session import Session
from conformance.support import processes
from conformance.support.errors import UserError
from conformance.support.text import counted, listed
from conformance.tools.explore.bench import Bench
from conformance.tools.explore.findings import Finding
from conformance.tools.explore.interpreter import UNIT, interpreter_for
from conformance.tools.explore.logbook import Budget, Logbook
from conformance.tools.explore.operations import operations
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.search import Search
from conformance.tools.explore.steering import repertoire_of
from conformance.tools.explore.writing import as_written


class Expedition:
    def __init__(self, session: Session, seed: int, logbook: Logbook) -> None:
        self._session, self._seed, self._logbook = session, seed, logbook
        self._came_again: set[str] = set()

    def run(self, known_faults: Sequence[str], budget: Budget) -> None:
        session = self._session
        repertoire = repertoire_of(session, known_faults)
        interpreter = interpreter_for(session.programs.target, session.corpus)
        program = _built(session, interpreter)
        _print_left_out(repertoire)
        watch = DeviceWatch(session.programs, session.corpus, session.station)
        with contextlib.ExitStack() as held:
            held.enter_context(processes.environment_held())
            benches = [
                held.enter_context(Bench(session.station, program, interpreter))
                for _ in range(session.station.options.processes)
            ]
            search = Search(benches, watch, repertoire, budget, self._logbook.count)
            with self._logbook.open(), contextlib.closing(search.findings(self._seed)) as findings:
                for finding in findings:
                    self._keep(finding)
                if not search.programs:
                    raise UserError("no program can be made", "the shim needs working memory")
        found = self._logbook.found
        rate = f"{search.programs / search.seconds:.0f} a second"
        print(
            f"{counted(found, 'finding')} in {counted(search.programs, 'program')} of"
            f" {search.calls} calls in all, in {search.seconds:.0f} s ({rate})."
        )

    def _keep(self, finding: Finding) -> None:
        written = as_written(finding)
        case_id = f"{written.function}/{written.name}"
        # One that came again is shrunk, and so replaces one that did not.
        is_repeat = case_id in self._logbook.results and not finding.came_again
        if case_id in self._came_again or is_repeat:
            return
        if finding.came_again:
            self._came_again.add(case_id)
        calls = [call.operation.function or call.name for call in finding.plan.program]
        summary = f"{finding.summary}, after {counted(len(calls), 'call')}: {listed(calls, 12)}"
        verdict = finding.symptom.verdict if finding.counts else Verdict.SKIPPED
        summary += "" if finding.came_again else " (seen once, and not again in a fresh process)"
        self._logbook.keep(written, Result(case_id, written.function, verdict, reason=summary))


def _built(session: Session, interpreter: Case) -> Program:
    programs = session.programs
    if isinstance(programs, Bundle):
        unit = programs.units.get(UNIT)
    else:
        assert isinstance(programs, Builder)
        unit = programs.build([interpreter])
    if unit and (settled := unit.settled.get(interpreter.id)):
        cause = f"the shim cannot build the probe that runs the programs: {settled.reason}"
        raise UserError(cause, "run the suite, which says what the shim lacks", settled.output)
    if not unit or all(interpreter.id not in program.case_ids for program in unit.programs):
        raise UserError("the bundle lacks this version's explorer", "build the bundle again")
    return unit.programs[0]


def _print_left_out(repertoire: Repertoire) -> None:
    used = {operations()[name].function for name in repertoire.names}
    lacking = {one.function for one in operations().values()} - used
    if absent := sorted(filter(None, lacking)):
        print(f"Left out as absent: {listed(absent)}.")
    whole = sorted(ban.function for ban in repertoire.bans if not ban.conditions)
    partly = sorted({ban.function for ban in repertoire.bans}.difference(whole))
    for words, functions in (("as broken", whole), ("under some conditions", partly)):
        if functions:
            print(f"Left out {words}: {listed(functions)}.")
