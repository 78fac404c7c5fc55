"""Runs rounds of programs, looks into each fault, and steers round it afterwards."""

import contextlib
import functools
import itertools
import math
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from conformance.records.verdicts import Verdict
from conformance.run.execution.watch import DeviceWatch
from conformance.support import clock, processes
from conformance.support.errors import UserError
from conformance.tools.explore import drawing
from conformance.tools.explore.bench import BRIEF, LONG, Bench, Symptom
from conformance.tools.explore.findings import Finding
from conformance.tools.explore.logbook import Budget
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.program import NULL_STREAM
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.shrinking import Shrinker
from conformance.tools.explore.wishes import granted

_TRIES_TO_SEE_IT_AGAIN = 3
_SUSPECTS_OF_A_BAD_EXIT = 10
_OF_ORDER = ("host-function", "record", "finish-stream", "launch-graph")
_PATIENCE_WITH_A_HANG = 2
"""Seconds, while it is shrunk. The shrunk program must then outlast the whole time limit."""


@dataclass(frozen=True)
class _Drawn:
    seed: str
    wishes: drawing.Wishes
    plan: Plan


class Search:
    def __init__(
        self,
        benches: list[Bench],
        watch: DeviceWatch,
        repertoire: Repertoire,
        budget: Budget,
        on_program: Callable[[], None],
    ) -> None:
        self.repertoire = repertoire
        self.programs = self.calls = 0
        self._benches, self._watch, self._budget = benches, watch, budget
        self._on_program = on_program
        self._began = clock.running_seconds()
        self._idle: queue.LifoQueue[Bench] = queue.LifoQueue()
        for bench in benches:
            self._idle.put(bench)
        self._passed: list[_Drawn] = []
        """The longest programs that the live processes have run."""

    @property
    def seconds(self) -> float:
        return clock.running_seconds() - self._began

    def findings(self, seed: int) -> Generator[Finding, None, None]:
        """A fault may come more than once, where a ban did not cover it."""
        with _stopping(ThreadPoolExecutor(len(self._benches))) as pool:
            for number in itertools.count():
                before = self.programs
                fault = self._round(pool, f"{seed}/{number}")
                if fault:
                    self._end_processes()
                    yield self._looked_into(*fault)
                if self._is_spent(self.programs) or self.programs == before:
                    break
        if symptom := self._end_processes():
            suspects = (d for d in self._passed if self._benches[0].run_alone(d.plan))
            yield self._looked_into(next(suspects, self._passed[0]), symptom)

    def _is_spent(self, programs: int) -> bool:
        most, seconds = self._budget.programs, self._budget.seconds
        return (most is not None and programs >= most) or (seconds or 1e9) <= self.seconds

    def _round(self, pool: ThreadPoolExecutor, seed: str) -> tuple[_Drawn, Symptom] | None:
        """It ends at its first fault. Programs after that do not count, whether or not they ran."""
        started: list[tuple[_Drawn, Future[Symptom | None]]] = []
        room, has_failed = threading.Semaphore(len(self._benches)), threading.Event()

        def run(plan: Plan) -> Symptom | None:
            bench, is_right = self._idle.get(), False
            try:
                is_right = (symptom := bench.run(plan, BRIEF)) is None
                return symptom
            finally:
                if not is_right:
                    has_failed.set()
                self._idle.put(bench)
                room.release()

        def start(wishes: drawing.Wishes) -> None:
            plan = granted(wishes, self.repertoire)
            if not plan.expected:
                return
            room.acquire()
            if has_failed.is_set() or self._is_spent(self.programs + len(started)):
                raise drawing.Enough
            started.append((_Drawn(seed, wishes, plan), pool.submit(run, plan)))

        drawing.draw(seed, start)
        for drawn, symptom in [(drawn, future.result()) for drawn, future in started]:
            self.programs += 1
            self.calls += len(drawn.plan.program)
            self._on_program()
            if symptom:
                return drawn, symptom
            longest = sorted([*self._passed, drawn], key=lambda one: -len(one.plan.program))
            self._passed = longest[:_SUSPECTS_OF_A_BAD_EXIT]
        return None

    def _end_processes(self) -> Symptom | None:
        with ThreadPoolExecutor(len(self._benches)) as pool:
            return next(filter(None, list(pool.map(Bench.end, self._benches))), None)

    def _looked_into(self, drawn: _Drawn, first: Symptom) -> Finding:
        symptom = self._seen_again(drawn.plan)
        self._require_device(first)
        if symptom is None:
            return Finding(drawn.plan, first, came_again=False)
        finding, coarse = self._shrunk(drawn, symptom)
        self._require_device(symptom)
        self.repertoire = self.repertoire.without(finding.bans(coarse))
        return finding

    def _shrunk(self, drawn: _Drawn, symptom: Symptom) -> tuple[Finding, Plan]:
        """With the program as it was before single calls were changed."""
        bench = self._benches[0]
        keeps_a_delay = symptom.is_wrong_data and not _races_without_a_delay(drawn.plan)
        patience = _PATIENCE_WITH_A_HANG if symptom.verdict is Verdict.TIMEOUT else math.inf

        def run_live(plan: Plan) -> Symptom | None:
            return bench.run(plan, LONG, patience=patience)

        def fails(run: Callable[[Plan], Symptom | None], plan: Plan) -> bool:
            return not (keeps_a_delay and _races_without_a_delay(plan)) and run(plan) == symptom

        # A live process is quick, but what it kept from earlier trials can mislead the shrinking.
        for run in [bench.run_alone] if symptom.is_at_exit else [run_live, bench.run_alone]:
            shrinker = Shrinker(drawn.plan, self.repertoire, functools.partial(fails, run))
            shrinker.by_wishes(drawn.seed, drawn.wishes)
            coarse = shrinker.best
            shrinker.by_calls()
            if last := self._seen_again(shrinker.best):
                return Finding(shrinker.best, last), coarse
        return Finding(drawn.plan, symptom), drawn.plan

    def _seen_again(self, plan: Plan) -> Symptom | None:
        """For wrong data, it tries once more to learn the bytes."""
        bench = self._benches[0]
        tries = (bench.run_alone(plan) for _ in range(_TRIES_TO_SEE_IT_AGAIN))
        symptom = next(filter(None, tries), None)
        if symptom and symptom.is_wrong_data:
            shown = bench.run_alone(plan, symptom.look)
            return shown if shown and shown.look == symptom.look else symptom
        return symptom

    def _require_device(self, symptom: Symptom) -> None:
        """A dead device would make every program fail."""
        if not self._watch.works(f"a generated program ({symptom.got or 'wrong data'})"):
            raise UserError(self._watch.lost, "reset the device, and give the same --seed")


def _races_without_a_delay(plan: Plan) -> bool:
    """It may show a fault of order here by luck, and then not as a program of its own."""
    kinds = {call.operation.does for call in plan.program}
    has_streams = any(call.stream != NULL_STREAM for call in plan.program)
    return "delay" not in kinds and (has_streams or not kinds.isdisjoint(_OF_ORDER))


@contextlib.contextmanager
def _stopping(pool: ThreadPoolExecutor) -> Iterator[ThreadPoolExecutor]:
    """After an interruption, no thread goes on waiting for a probe that hangs."""
    try:
        yield pool
    except BaseException:
        with processes.all_stopped():
            pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()
