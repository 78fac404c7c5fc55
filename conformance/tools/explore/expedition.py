"""One whole `explore`: prepares the search, reports as it goes, and writes what it found."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.build.builder import Builder
from conformance.build.bundle import Bundle
from conformance.build.model import Program
from conformance.corpus.model import Case
from conformance.probes.reproduce import reproducer
from conformance.records.labels import described
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.results import privacy
from conformance.results.gate import Gate
from conformance.results.junit import format_junit
from conformance.run.execution.watch import DeviceWatch
from conformance.run.recording import heading_of
from conformance.run.session import Session
from conformance.support import files, processes
from conformance.support.errors import UserError
from conformance.support.progress import Progress
from conformance.support.text import counted, listed, one_line
from conformance.tools.explore.bench import Bench
from conformance.tools.explore.findings import Finding
from conformance.tools.explore.interpreter import UNIT, as_case, interpreter_for
from conformance.tools.explore.operations import operations
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.search import Budget, Search
from conformance.tools.explore.steering import repertoire_of
from conformance.tools.explore.writing import as_written, format_case

JUNIT = "junit.xml"


class Expedition:
    def __init__(self, session: Session, seed: int, out: Path, progress: Progress) -> None:
        self._session, self._seed, self._out, self._progress = session, seed, out, progress
        self._heading = heading_of(session, f"explore --seed {seed}")
        self._results: dict[str, Result] = {}
        self._came_again: set[str] = set()

    def run(self, known_faults: Sequence[str], budget: Budget) -> int:
        """Gives the number of findings. Those made so far are kept, however it ends."""
        session = self._session
        repertoire = repertoire_of(session, known_faults)
        interpreter = interpreter_for(session.programs.target, session.corpus)
        program = _built(session, interpreter)
        print(f"{described(self._heading)}, seed {self._seed}")
        _print_left_out(repertoire)
        watch = DeviceWatch(session.programs, session.corpus, session.station)
        with contextlib.ExitStack() as held:
            held.enter_context(processes.environment_held())
            benches = [
                held.enter_context(Bench(session.station, program, interpreter))
                for _ in range(session.station.options.processes)
            ]
            search = Search(benches, watch, repertoire, budget, self._progress.advance)
            self._follow(search, budget)
        found = sum(result.is_fault for result in self._results.values())
        rate = f"{search.programs / search.seconds:.0f} a second"
        print(
            f"{counted(found, 'finding')} in {counted(search.programs, 'program')} of"
            f" {search.calls} calls in all, in {search.seconds:.0f} s ({rate})."
        )
        return found

    def _follow(self, search: Search, budget: Budget) -> None:
        ending = Result(f"{UNIT}/programs", UNIT, Verdict.ERROR, reason="it was interrupted")
        self._progress.begin(budget.programs or 0, "programs")
        try:
            with contextlib.closing(search.findings(self._seed)) as findings:
                for finding in findings:
                    self._keep(finding)
            if not search.programs:
                raise UserError("no program can be made", "the shim needs working memory")
            ending = replace(ending, verdict=Verdict.PASS, reason=f"{search.programs} were run")
        except UserError as error:
            ending = replace(ending, reason=error.line)
            raise
        finally:
            self._progress.end()
            results = tuple(map(privacy.scrubbed_result, [*self._results.values(), ending]))
            run = replace(privacy.scrubbed_run(self._heading), complete=True, results=results)
            files.write_atomically(self._out / JUNIT, format_junit(run, Gate()))

    def _keep(self, finding: Finding) -> None:
        session, written = self._session, as_written(finding)
        case = as_case(written, session.corpus)
        # One that came again is shrunk, and so replaces one that did not.
        if case.id in self._came_again or (case.id in self._results and not finding.came_again):
            return
        if finding.came_again:
            self._came_again.add(case.id)
        name = f"{case.function}-{finding.signature}"
        folder = self._out if finding.counts else self._out / "not-seen-again"
        toolchain = session.programs.toolchain if isinstance(session.programs, Builder) else None
        alone = replace(session.corpus, cases={case.id: case})
        program = reproducer(case.id, alone, toolchain, self._heading)
        files.write_atomically(folder / f"{name}.cpp", program)
        files.write_atomically(folder / "cases" / "explored" / f"{name}.toml", format_case(written))
        calls = [call.operation.function or call.name for call in finding.plan.program]
        summary = f"{finding.summary}, after {counted(len(calls), 'call')}: {listed(calls, 12)}"
        verdict = finding.symptom.verdict if finding.counts else Verdict.SKIPPED
        summary += "" if finding.came_again else " (seen once, and not again in a fresh process)"
        self._results[case.id] = Result(
            case.id, case.function, verdict, case.area, reason=summary, claim=case.claim
        )
        label = "finding" if finding.counts else "no finding"
        self._progress.aside(f"{label}: {case.id}: {one_line(summary)}\n  {folder / name}.cpp")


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
