"""Builds and runs units ahead of whoever waits for their results."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import Any

from msgspec.structs import replace

from conformance.api.device.model import is_device_area
from conformance.build.model import Program, Programs, Settled, Unit
from conformance.corpus.capabilities import HALVES
from conformance.corpus.model import CONTROL, HALF_TRIAL, Case, Corpus
from conformance.judge.blame import Blame
from conformance.judge.judge import Judged, presence_result, result_of, settled_result
from conformance.records.model import Result
from conformance.records.verdicts import DEATHS, Verdict
from conformance.run.execution.attempts import Place, Tried, conclusion, fewest_attempts, next_place
from conformance.run.execution.batch import Outcome, in_batches, is_surprise, replay, run_batch
from conformance.run.execution.station import Station
from conformance.run.execution.watch import DeviceWatch
from conformance.support import limits, processes
from conformance.support.errors import UserError

_CANNOT_BE_SPLIT = Settled(
    Verdict.BLOCKED, "the driver cannot run this unit's kernels, and a bundle cannot be split"
)
_WITHOUT_HALVES = Settled(
    Verdict.SKIPPED,
    "the driver refused its kernel, which needs an fp16 built-in function",
    lacks=HALVES,
)
_UNRESOLVED = Settled(Verdict.UNLINKED, "declared, but not in the library that is loaded")


class Runner:
    """No task waits for another, so one pool cannot deadlock."""

    def __init__(
        self,
        corpus: Corpus,
        programs: Programs,
        station: Station,
        on_result: Callable[[Result], None] = lambda _: None,
        wants_rerun: Callable[[Result], bool] = lambda _: False,
    ) -> None:
        self.corpus, self.programs, self.station = corpus, programs, station
        self._on_result, self._wants_rerun = on_result, wants_rerun
        self._watch = DeviceWatch(programs, corpus, station)
        self._blame = Blame(corpus, self._try_for_blame)
        self._failed_for_blame: dict[str, Judged] = {}
        self._building = ThreadPoolExecutor(station.options.jobs)
        self._running = ThreadPoolExecutor(station.options.processes)
        self._open_tasks = 0
        self._unconfirmed: list[Result] = []
        self._futures: dict[str, Future[Result]] = {}
        self._units: dict[str, Unit] = {}
        self._controls: dict[str, bool] = {}
        self._lock = threading.RLock()
        self._closed = False
        self._held = contextlib.ExitStack()
        self._held.enter_context(processes.environment_held())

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
        future = self._futures[case_id]
        # A signal that lands on another thread does not end a wait, and is handled only after it.
        while not wait([future], timeout=1).done:
            continue
        return future.result()

    def close(self) -> None:
        self._closed = True
        with self._held, processes.all_stopped():
            self._building.shutdown(cancel_futures=True)
            self._running.shutdown(cancel_futures=True)

    def try_alone(self, case: Case, sabotage: str = "") -> Judged:
        """One attempt, in a program that no other case's kernel has broken."""
        if settled := self._settled_here(case):
            return Judged(settled_result(case, settled))
        unit: Unit | None = self._unit(case.unit)
        while unit and case.id not in unit.settled:
            program = next(p for p in unit.programs if case.id in p.case_ids)
            if self._lacks_halves_for(program):
                return Judged(settled_result(case, _WITHOUT_HALVES))
            if not self.programs.was_split(program):
                judged = self.station.alone(program, case, sabotage)
                if not (is_surprise(judged) and self._is_unit_broken(program, case)):
                    return judged
            unit = self.programs.split(program)
        return Judged(settled_result(case, unit.settled[case.id] if unit else _CANNOT_BE_SPLIT))

    def _try_for_blame(self, basic: Case) -> Judged:
        judged = self.try_alone(basic)
        if judged.result.is_fault:
            self._failed_for_blame[basic.id] = judged
        return judged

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
            if own and self._lacks_halves_for(program):
                for case in own:
                    self._finish(settled_result(case, _WITHOUT_HALVES))
                continue
            if own and self.programs.was_split(program):
                self._split(program, own)
                continue
            for batch in in_batches(own, self.station.options.isolate):
                self._submit(self._running, batch, self._run, program, batch)

    def _run(self, program: Program, cases: Sequence[Case]) -> None:
        outcomes: dict[str, list[Outcome]] = defaultdict(list)
        waiting = {case.id: case for case in cases}
        repeat = self.station.options.repeat
        while waiting and not self._watch.lost:
            for outcome in self._batch(program, list(waiting.values())):
                case = outcome.case
                outcomes[case.id].append(outcome)
                results = [one.judged.result for one in outcomes[case.id]]
                if results[-1].verdict is Verdict.PASS and _proves_that_kernels_run(case):
                    self._controls.setdefault(program.path, False)
                # The verdict of an unspecified case does not show that its kernel never ran.
                is_doubtful = outcome.is_surprise or results[-1].verdict is Verdict.OBSERVED
                if is_doubtful and self._is_unit_broken(program, case):
                    return self._split(program, list(waiting.values()))
                if outcome.is_surprise:
                    del waiting[case.id]
                    self._submit(self._running, [case], self._look_into, program, outcomes[case.id])
                elif len(results) >= fewest_attempts(results, repeat, case.may_pass_by_luck):
                    del waiting[case.id]
                    self._blame.vouch(outcome.judged)
                    if self._wants_rerun(result := self._without_surprise(outcomes[case.id])):
                        self._submit(self._running, [case], self._rerun, program, case, result)
                    else:
                        self._finish(result)
        return self._give_up(waiting.values(), self._watch.lost)

    def _batch(self, program: Program, cases: Sequence[Case]) -> Iterator[Outcome]:
        for outcome in run_batch(self.station, program, cases, lambda: not self._watch.lost):
            if outcome.judged.result.verdict in DEATHS and not self._watch.works(outcome.case.id):
                return
            yield outcome

    def _look_into(self, program: Program, outcomes: Sequence[Outcome]) -> None:
        """Makes the attempts that the last outcome, a surprise, calls for."""
        surprise, tried = outcomes[-1], self._tried(outcomes)
        case, repeat = surprise.case, self.station.options.repeat
        if surprise.was_tainted:
            alone = self._blame(self.station.alone(program, case))
            # An answer that the case also gives alone was its own after all.
            if (earlier := self._blame(surprise.judged)).outcome == alone.outcome:
                tried.append(Tried(earlier, Place.AFTER_OTHERS))
            tried.append(Tried(alone, Place.ALONE))
        while not self._watch.lost and (place := next_place(tried, repeat)):
            if place is Place.ALONE:
                judged = self.station.alone(program, case)
            else:
                judged = replay(self.station, program, surprise)
            tried.append(Tried(self._blame(judged), place))
        if self._watch.lost:
            return self._give_up([case], self._watch.lost)
        return self._rerun(program, case, conclusion(tried))

    def _rerun(self, program: Program, case: Case, result: Result) -> None:
        """The verdict stands, so that it is the same with any baseline."""
        while not self._watch.lost and self._wants_rerun(result):
            again = self._blame(self.station.alone(program, case))
            if again.verdict is Verdict.ERROR:
                return self._finish(again)
            result = replace(result, reruns=(*result.reruns, again.outcome))
        with self._lock:
            return self._unconfirmed.append(result)

    def _after_a_task(self) -> None:
        """A dead device makes every case fail, so a fault counts only if it works afterwards.

        Faults wait for a check that they can share. An error code does not, since a device that
        gave it in a brief outage would have recovered by then.
        """
        with self._lock:
            self._open_tasks -= 1
            has_an_error = any(one.got.startswith("hipError") for one in self._unconfirmed)
            if self._open_tasks > 0 and not (has_an_error or self._watch.is_due):
                return
            results, self._unconfirmed = self._unconfirmed, []
        cases = [self.corpus.cases[result.id] for result in results]
        with self._given_up_on_error(cases):
            if results and not self._watch.works(results[-1].id):
                self._give_up(cases, self._watch.lost)
            else:
                for result in results:
                    self._finish(result)

    def _without_surprise(self, outcomes: Sequence[Outcome]) -> Result:
        """An attempt that has blocked other cases counts too, or no row would show their cause."""
        tried = self._tried(outcomes)
        failed = self._failed_for_blame.get(outcomes[0].case.id)
        if failed and tried[-1].result.verdict is Verdict.PASS:
            tried.insert(0, Tried(self._blame(failed), Place.ALONE))
        return conclusion(tried)

    def _tried(self, outcomes: Sequence[Outcome]) -> list[Tried]:
        return [
            Tried(self._blame(one.judged), Place.AFTER_OTHERS if one.after else Place.ALONE)
            for one in outcomes
            if not (one.is_surprise and one.was_tainted)
        ]

    def _is_unit_broken(self, program: Program, case: Case) -> bool:
        """One kernel that the driver cannot compile breaks the others, the control kernel too."""
        if not case.has_kernels or len(program.case_ids) == 1 or case.architectures:
            return False
        return self._fails_the_control(program, case.id)

    def _lacks_halves_for(self, program: Program) -> bool:
        """The driver refuses this program, and also a trial that needs nothing else."""
        trials = self._unit(HALF_TRIAL).programs if program.needs_half_built_ins else ()
        lacks_some = any(self._fails_the_control(trial, HALF_TRIAL) for trial in trials)
        return lacks_some and self._fails_the_control(program, program.case_ids[0])

    def _fails_the_control(self, program: Program, case_id: str) -> bool:
        if program.path not in self._controls:
            judged = self.station.alone(program, self.corpus.setup[CONTROL])
            failed = is_surprise(judged) and judged.result.verdict is not Verdict.ERROR
            self._controls[program.path] = failed and self._watch.works(case_id)
        return self._controls[program.path]

    def _split(self, program: Program, cases: Sequence[Case]) -> None:
        if (smaller := self.programs.split(program)) is not None:
            return self._dispatch(smaller, cases)
        for case in cases:
            self._finish(settled_result(case, _CANNOT_BE_SPLIT))
        return None

    def _submit(
        self, pool: Executor, cases: Sequence[Case], task: Callable[..., None], *args: Any
    ) -> None:
        def guarded() -> None:
            with self._given_up_on_error(cases):
                task(*args)
            self._after_a_task()

        with self._lock:
            self._open_tasks += 1
        try:
            pool.submit(guarded)
        except RuntimeError as error:  # The pool has shut down, or has no room for a thread.
            self._give_up(cases, _in_words(error))
            self._after_a_task()

    @contextlib.contextmanager
    def _given_up_on_error(self, cases: Sequence[Case]) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The harness's own fault is a result too, never a hang.
            self._give_up(cases, _in_words(error))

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


def _in_words(error: Exception) -> str:
    if isinstance(error, UserError):
        return error.line
    return limits.named_in(UserError(repr(error))).line


def _proves_that_kernels_run(case: Case) -> bool:
    """One that must be first may have device code which it never launches."""
    launches = case.has_kernels and not case.must_be_first
    return launches and is_device_area(case.area) and bool(case.effects) and not case.misuse


def _compiles_at_run(cases: Sequence[Case]) -> bool:
    """Those take the longest, so they start first."""
    return any(case.uses_rtc for case in cases)
