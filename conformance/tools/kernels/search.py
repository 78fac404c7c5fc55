"""One whole `explore --kernels`: draws kernels, reduces each fault, and writes what it found."""

import itertools
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

from conformance.build.builder import Builder
from conformance.corpus.conditions import BUILD, in_words, tables
from conformance.records.model import Result
from conformance.run.execution.watch import DeviceWatch
from conformance.run.session import Session
from conformance.support import clock, processes
from conformance.support.errors import UserError
from conformance.support.text import counted
from conformance.tools.explore.logbook import Budget, Logbook
from conformance.tools.kernels.grammar import Node, drawn
from conformance.tools.kernels.reduction import reduced
from conformance.tools.kernels.trials import Fault, Trials

_IN_A_PROGRAM = 12
_SIZES = (8, 16, 30, 50)
_SECONDS_TO_REDUCE = 120


@dataclass(frozen=True)
class _Batch:
    kernels: Sequence[Node]
    build: str


class KernelSearch:
    def __init__(self, session: Session, seed: int, logbook: Logbook) -> None:
        if not isinstance(builder := session.programs, Builder):
            raise UserError("generated kernels need the shim's compiler", "drop --bundle")
        if not builder.target.kernels:
            raise UserError(f"{builder.target.shim.name} runs no kernels", "name another --shim")
        self._trials, self._logbook = Trials(session, builder), logbook
        self._watch = DeviceWatch(builder, session.corpus, session.station)
        self._jobs, self._chance = session.station.options.jobs, random.Random(seed)
        self._builds = ["", *(tables()[BUILD] if builder.toolchain.level is not None else ())]
        self._banned: set[str] = set()

    def run(self, budget: Budget) -> None:
        began, batches = clock.running_seconds(), self._batches(budget.programs)
        logbook, seconds = self._logbook, budget.seconds or float("inf")
        with processes.environment_held(), ThreadPoolExecutor(self._jobs) as pool, logbook.open():
            while clock.running_seconds() - began < seconds:
                if not (round_ := list(itertools.islice(batches, self._jobs))):
                    break
                faults = pool.map(lambda one: self._trials.culprit(one.kernels, one.build), round_)
                for batch, fault in zip(round_, list(faults), strict=True):
                    logbook.count(1 if fault else len(batch.kernels))
                    if fault and self._is_new(fault):
                        self._keep(self._reduced(fault, batch.build, pool), batch.build)
        tried, took = logbook.programs, clock.running_seconds() - began
        print(
            f"{counted(logbook.found, 'finding')} in {counted(tried, 'kernel')}, in {took:.0f} s."
        )

    def _batches(self, most: int | None) -> Iterator[_Batch]:
        """Each is drawn only when it is needed, and so leaves out what has been found by then."""
        sizes = (self._chance.choice(_SIZES) for _ in itertools.islice(itertools.count(), most))
        kernels = (drawn(self._chance, size, self._banned) for size in sizes)
        for build in itertools.cycle(self._builds):
            if not (batch := list(itertools.islice(kernels, _IN_A_PROGRAM))):
                return
            yield _Batch(batch, build)

    def _is_new(self, fault: Fault) -> bool:
        """Another batch of its round may have shown the same fault."""
        if not self._watch.works(fault.result.id):
            raise UserError(self._watch.lost, "check the device")
        is_reported = fault.symptom in self._trials.reported
        return not is_reported and self._banned.isdisjoint(fault.kernel.features)

    def _reduced(self, fault: Fault, build: str, pool: Executor) -> Fault:
        seen, deadline = {fault.kernel: fault}, clock.running_seconds() + _SECONDS_TO_REDUCE

        def fails(kernel: Node) -> bool:
            again = self._trials.first_fault([kernel], build)
            if again and again.symptom == fault.symptom:
                seen[kernel] = again
            return kernel in seen

        return seen[
            reduced(
                fault.kernel,
                lambda kernels: list(pool.map(fails, kernels)),
                self._jobs,
                lambda: clock.running_seconds() < deadline,
            )
        ]

    def _keep(self, fault: Fault, build: str) -> None:
        features, result = fault.kernel.features, fault.result
        if fault.is_invalid_module:
            self._trials.reported.add(fault.symptom)
        else:
            self._banned.update(features)
        built = f", when {in_words(BUILD, build)}" if build else ""
        summary = f"{result.summary}, with {', '.join(features) or 'plain arithmetic'}{built}"
        found = Result(result.id, result.function, result.verdict, reason=summary)
        self._logbook.keep(fault.written, found, is_about_validity=fault.is_invalid_module)
