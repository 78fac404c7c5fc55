"""Runs generated programs on the shim, and holds what they saw against the model."""

import contextlib
import math
import zlib
from dataclasses import dataclass, field

from conformance.build.model import Program
from conformance.corpus.model import Case
from conformance.judge.trace import Trace
from conformance.records.verdicts import HARMLESS, Verdict
from conformance.run.execution.probe import Probe
from conformance.run.execution.station import Station
from conformance.run.execution.suspension import undisturbed
from conformance.support.errors import UserError
from conformance.tools.explore.interpreter import line_for
from conformance.tools.explore.plan import Plan

BRIEF, LONG = 2, 25
"""A delay's milliseconds: brief for speed in the search, and long to see a fault every time."""

_NO_LOOK = -1
_COMPILING = ("kernel", "load-module")


@dataclass(frozen=True)
class Symptom:
    """Two are equal if one fault could have caused both."""

    verdict: Verdict
    function: str = ""
    """The call that gave the wrong status, crashed or hung. Empty for wrong data."""
    got: str = ""
    look: int = field(default=_NO_LOOK, compare=False)
    """The serial of the first look that saw wrong data."""
    seen: bytes = field(default=b"", compare=False)
    """What that look saw, if it was asked for."""

    @property
    def is_wrong_data(self) -> bool:
        return self.look != _NO_LOOK

    @property
    def is_at_exit(self) -> bool:
        return self.got.endswith(" at exit")


class Bench:
    """One process, which is replaced after any fault. Use it in a `with`."""

    def __init__(self, station: Station, program: Program, interpreter: Case) -> None:
        self._station, self._program, self._interpreter = station, program, interpreter
        self._held = contextlib.ExitStack()
        self._probe: Probe | None = None
        self._trace = Trace()

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self._drop()

    def run(
        self, plan: Plan, delay: int, shown_look: int = _NO_LOOK, patience: float = math.inf
    ) -> Symptom | None:
        """None if all was right. The machine's trouble raises. `patience` caps the time limit."""
        return undisturbed(
            lambda: self._attempt(plan, delay, shown_look, patience), lambda found: found is None
        )

    def run_alone(self, plan: Plan, shown_look: int = _NO_LOOK) -> Symptom | None:
        """In a fresh process, which must end well too."""
        self._drop()
        return self.run(plan, LONG, shown_look) or self.end()

    def end(self) -> Symptom | None:
        """Lets the process exit, which it may do badly."""
        if self._probe is None:
            return None
        self._probe.close(self._station.seconds(self._interpreter))
        self._drop()
        return self._fault_of_a_call()

    def _attempt(self, plan: Plan, delay: int, shown_look: int, patience: float) -> Symptom | None:
        station, interpreter = self._station, self._interpreter
        if self._probe is None:
            self._probe = self._held.enter_context(station.probe(self._program, [interpreter]))
        has_kernels = any(call.operation.does in _COMPILING for call in plan.program)
        seconds = station.seconds(interpreter) if has_kernels else station.options.case_timeout
        request = f"{interpreter.id}\n{line_for(plan, delay, shown_look)}"
        self._trace = self._probe.ask(request, min(seconds, patience))
        fault = self._fault_of_a_call()
        symptom = self._acceptance(plan) or fault or self._wrong_data(plan)
        if symptom or not self._probe.is_alive:
            self._drop()
        return symptom

    def _fault_of_a_call(self) -> Symptom | None:
        result = self._station.judged(self._interpreter, self._trace).result
        if result.verdict is Verdict.ERROR:
            raise UserError(result.reason, "check the launcher and the machine", result.output)
        for event in self._trace.events:
            if event.kind != "observe" and result.verdict not in HARMLESS:
                deaths = {"crash": Verdict.CRASH, "timeout": Verdict.TIMEOUT}
                return Symptom(deaths.get(event.kind, Verdict.FAIL), event.function, result.got)
        if result.verdict not in HARMLESS:
            raise UserError(
                f"the probe did not get its program: {result.summary}", "check the launcher"
            )
        return None

    def _acceptance(self, plan: Plan) -> Symptom | None:
        """An invalid call that was accepted is the likely cause of whatever went wrong later."""
        for serial in map(int, self._observed("accepted")):
            operation = next(call.operation for call in plan.program if call.serial == serial)
            return Symptom(Verdict.FAIL, operation.function, f"hipSuccess for {operation.mistake}")
        return None

    def _wrong_data(self, plan: Plan) -> Symptom | None:
        for serial, checksum in (map(int, text.split()) for text in self._observed("look")):
            if checksum != zlib.crc32(plan.expected[serial]):
                seen = bytes.fromhex("".join(text.split()[1] for text in self._observed("piece")))
                return Symptom(Verdict.FAIL, look=serial, seen=seen)
        return None

    def _observed(self, name: str) -> list[str]:
        return [str(event.value) for event in self._trace.events if event.name == name]

    def _drop(self) -> None:
        self._probe = None
        self._held.close()
