"""Builds and runs units ahead of whoever waits for their results."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from msgspec.structs import replace

from conformance import processes
from conformance.build.model import Program, Programs, Settled, Unit
from conformance.corpus.model import CONTROL, Case, Corpus
from conformance.errors import UserError
from conformance.results.baseline import Baseline
from conformance.results.gate import UNTRIED
from conformance.results.model import Attempt, Result
from conformance.run.batch import Outcome, is_surprise, run_batch
from conformance.run.blame import Blame
from conformance.run.judge import Judged, presence_result, result_of, settled_result
from conformance.run.station import Station
from conformance.run.watch import DeviceWatch
from conformance.verdicts import DEATHS, Verdict

_NOT_ITS_FAULT = {Verdict.PASS, Verdict.OBSERVED, Verdict.BLOCKED}
_UNRESOLVED = Settled(Verdict.UNLINKED, "declared, but not in the library that is loaded")


class Runner:
    """No task waits for another, so one pool cannot deadlock."""

    def __init__(
        self,
        corpus: Corpus,
        programs: Programs,
        station: Station,
        baseline: Baseline,
        on_result: Callable[[Result], None] = lambda _: None,
    ) -> None:
        self.corpus, self.programs, self.station = corpus, programs, station
        self._baseline, self._on_result = baseline, on_result
        self._watch = DeviceWatch(programs, corpus, station)
        self._blame = Blame(corpus, self.try_alone)
        self._building = ThreadPoolExecutor(station.options.jobs)
        self._running = ThreadPoolExecutor(station.options.processes)
        self._futures: dict[str, Future[Result]] = {}
        self._units: dict[str, Unit] = {}
        self._controls: dict[str, bool] = {}
        self._lock = threading.RLock()
        self._closed = False

    def start(self, ids: Iterable[str]) -> None:
        units = defaultdict(list)
        for case_id in (i for i in ids if i not in self._futures):
            self._futures[case_id] = Future()
            case = self.corpus.cases.get(case_id)
            if case is None:
                self._finish(self._presence(case_id.rpartition("/")[0]))
            elif settled := self._settled_here(case):
                self._finish(settled_result(case, settled))
            else:
                units[case.unit].append(case)
        for name, cases in sorted(units.items(), key=lambda unit: not _compiles_at_run(unit[1])):
            self._submit(self._building, cases, self._build, name, cases)

    def result(self, case_id: str) -> Result:
        self.start([case_id])
        return self._futures[case_id].result()

    def close(self) -> None:
        self._closed = True
        with processes.all_stopped():
            self._building.shutdown(cancel_futures=True)
            self._running.shutdown(cancel_futures=True)

    def try_alone(self, case: Case, sabotage: str = "") -> Judged:
        unit = self._unit(case.unit)
        if settled := self._settled_here(case) or unit.settled.get(case.id):
            return Judged(settled_result(case, settled))
        program = next(p for p in unit.programs if case.id in p.case_ids)
        return self.station.alone(program, case, sabotage)

    def _presence(self, function: str) -> Result:
        is_unresolved = function in self.station.machine.unresolved
        found = _UNRESOLVED if is_unresolved else self.station.target.survey.presence[function]
        return presence_result(function, found)

    def _settled_here(self, case: Case) -> Settled | None:
        if skipped := self.station.skip(case):
            return skipped
        unresolved = [name for name in case.calls if name in self.station.machine.unresolved]
        if case.function in unresolved:
            return _UNRESOLVED
        for name in unresolved:
            return Settled(Verdict.BLOCKED, f"{name} is unlinked", blocked_by=name)
        return None

    def _unit(self, name: str) -> Unit:
        if name not in self._units:
            self._units[name] = self.programs.unit(name)
        return self._units[name]

    def _build(self, name: str, cases: Sequence[Case]) -> None:
        self._dispatch(self._unit(name), cases)

    def _dispatch(self, unit: Unit, cases: Sequence[Case]) -> None:
        for case in cases:
            if case.id in unit.settled:
                self._finish(settled_result(case, unit.settled[case.id]))
        for program in unit.programs:
            own = [case for case in cases if case.id in program.case_ids]
            if own and self.programs.was_split(program):
                self._split(program, own)
                continue
            # A batch for each folder: each fault costs a new process, and those should overlap.
            batches = defaultdict(list)
            for case in own:
                batches[case.id if self._goes_alone(case) else case.file.split("/")[0]].append(case)
            for batch in batches.values():
                self._submit(self._running, batch, self._run, program, batch)

    def _goes_alone(self, case: Case) -> bool:
        """A fault that the baseline knows would retire the process, and hold up the rest."""
        entry = self._baseline.entries.get(case.id)
        is_known = entry is not None and entry.got != "hipErrorNotSupported"
        return case.runs_alone or self.station.options.isolate or is_known

    def _run(self, program: Program, cases: Sequence[Case]) -> None:
        attempts: dict[str, list[Judged]] = defaultdict(list)
        waiting = {case.id: case for case in cases}
        for round_ in range(1, self.station.options.repeat + 1):
            for outcome in self._batch(program, list(waiting.values())):
                case = waiting[outcome.case.id]
                if not (outcome.is_surprise and outcome.was_tainted):
                    attempts[case.id].append(outcome.judged)
                if outcome.is_surprise and self._is_unit_broken(program, case):
                    return self._split(program, list(waiting.values()))
                if outcome.is_surprise:
                    del waiting[case.id]
                    task = (program, outcome, attempts[case.id], len(cases) == 1)
                    self._submit(self._running, [case], self._look_into, *task)
                elif round_ == self.station.options.repeat:
                    del waiting[case.id]
                    self._blame.vouch(outcome.judged)
                    self._finish(self._agreed(attempts[case.id]))
        return self._give_up(waiting.values(), self._watch.lost)

    def _batch(self, program: Program, cases: Sequence[Case]) -> Iterator[Outcome]:
        for outcome in run_batch(self.station, program, cases, lambda: not self._watch.lost):
            if outcome.judged.result.verdict in DEATHS and not self._watch.works(outcome.case.id):
                return
            yield outcome

    def _look_into(
        self, program: Program, outcome: Outcome, attempts: list[Judged], was_alone: bool
    ) -> None:
        """A surprise is tried again alone, unless it was alone and the baseline expects it."""
        case, repeat = outcome.case, self.station.options.repeat
        is_expected = was_alone and self._baseline.knows(self._blame(outcome.judged))
        wanted = max(repeat, len(attempts) + (not is_expected))
        while len(attempts) < wanted and not self._watch.lost:
            attempts.append(self.station.alone(program, case))
        result = self._agreed(attempts) if attempts else None
        # A dead device makes every case fail, so a fault counts only if the device works after it.
        if result and (is_expected or self._watch.works(case.id)):
            self._finish(result)
        else:
            self._give_up([case], self._watch.lost)

    def _agreed(self, attempts: Sequence[Judged]) -> Result:
        if attempts[-1].result.verdict is Verdict.ERROR:
            return attempts[-1].result
        results = [self._blame(judged) for judged in attempts]
        results = [r for r in results if r.verdict not in UNTRIED] or results[-1:]
        answers = tuple(Attempt(result.verdict, result.got) for result in results)
        if len(set(answers)) == 1:
            return results[-1]
        worst = next((r for r in results if r.verdict is not Verdict.PASS), results[-1])
        # Where only another function failed now and then, this one is not the flaky one.
        if all(result.verdict in _NOT_ITS_FAULT for result in results):
            return replace(worst, attempts=answers)
        reason = "attempts disagree: " + ", ".join(dict.fromkeys(a.verdict for a in answers))
        return replace(worst, verdict=Verdict.FLAKY, attempts=answers, reason=reason, blocked_by="")

    def _is_unit_broken(self, program: Program, case: Case) -> bool:
        """One kernel that the driver cannot compile breaks the others, the control kernel too."""
        if not case.has_kernels or len(program.case_ids) == 1 or case.architectures:
            return False
        if program.path not in self._controls:
            judged = self.station.alone(program, self.corpus.setup[CONTROL])
            failed = is_surprise(judged) and judged.result.verdict is not Verdict.ERROR
            self._controls[program.path] = failed and self._watch.works(case.id)
        return self._controls[program.path]

    def _split(self, program: Program, cases: Sequence[Case]) -> None:
        if (smaller := self.programs.split(program)) is not None:
            return self._dispatch(smaller, cases)
        reason = "the driver cannot run this unit's kernels, and a bundle cannot be split"
        for case in cases:
            self._finish(result_of(case, Verdict.BLOCKED, reason=reason))
        return None

    def _submit(
        self, pool: ThreadPoolExecutor, cases: Sequence[Case], task: Callable[..., None], *args: Any
    ) -> None:
        def guarded() -> None:
            try:
                task(*args)
            except Exception as error:  # The harness's own fault is a result too, never a hang.
                self._give_up(cases, error.line if isinstance(error, UserError) else repr(error))

        with contextlib.suppress(RuntimeError):  # The pool has shut down.
            pool.submit(guarded)

    def _give_up(self, cases: Iterable[Case], reason: str) -> None:
        for case in cases:
            self._finish(result_of(case, Verdict.ERROR, reason=reason))

    def _finish(self, result: Result) -> None:
        with self._lock:
            future = self._futures[result.id]
            if self._closed or future.done():
                return
            try:
                self._on_result(result)
            finally:
                future.set_result(result)


def _compiles_at_run(cases: Sequence[Case]) -> bool:
    """Those take the longest, so they start first."""
    return any(case.uses_rtc for case in cases)
