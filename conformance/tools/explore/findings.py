"""A fault that a program showed, and which of its calls is the likely cause."""

from dataclasses import dataclass
from functools import cached_property

from conformance.records.verdicts import Verdict
from conformance.support.cache import digest
from conformance.tools.explore.bench import Symptom
from conformance.tools.explore.operations import WORK, of_kind
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.program import Conditions, Step
from conformance.tools.explore.repertoire import INDISPENSABLE, Ban

_PLAIN = {"device", "null", "base", "small"}
_NEVER_TELLING = ("direction", "flags")
_WAITING = ("finish-event", "finish-stream", "finish-device")
_RARE = (
    *("refuse", "update", "update-node", "switch-node", "set-node", "clone", "child"),
    *("destroy-executable", "destroy-graph", "destroy-pool", "tune-pool", "unload-module"),
    *("mapped", "pool"),
)
"""Kinds of call, node and memory that shrinking takes away if it can. The likeliest is first."""
_ORDERING = ("launch-graph", "wait", "finish-event", "finish-stream", "release", "destroy-stream")
"""A shrunk program keeps such a call only if the fault needs it. The likeliest cause is first."""


@dataclass(frozen=True)
class Finding:
    plan: Plan
    symptom: Symptom
    came_again: bool = True
    """In a fresh process."""

    @property
    def counts(self) -> bool:
        """A program has one right result, so wrong data, a refusal or a crash is a fault even once.

        Only a time limit can be missed through no fault of the shim's.
        """
        return self.came_again or self.symptom.verdict is not Verdict.TIMEOUT

    @cached_property
    def suspect(self) -> Step:
        """The call that failed, or else a guess: the least ordinary call."""
        steps = [s for s in self.plan.steps if s.call.operation.kind not in INDISPENSABLE]
        failed = [step for step in steps if self._failed_function in step.call.operation.functions]
        candidates = failed or steps[: len(self.plan.program)]
        return max(reversed(candidates), key=lambda step: _suspicion(step, self.plan))

    @property
    def function(self) -> str:
        return self._failed_function or self.suspect.call.operation.function or "hipMemcpy"

    @cached_property
    def _failed_function(self) -> str:
        """Empty for wrong data, and for a wait that hangs: its work may be what never ends."""
        function, used = self.symptom.function, [step.call.operation for step in self.plan.steps]
        waits = any(one.waits or one.kind in _WAITING for one in used if one.function == function)
        has_work = any(call.operation.does in WORK for call in self.plan.program)
        return "" if waits and has_work and self.symptom.verdict is Verdict.TIMEOUT else function

    @cached_property
    def signature(self) -> str:
        """The same for two findings that are likely one fault."""
        symptom = self.symptom
        own = sorted(telling(self.suspect)) if symptom.is_wrong_data else []
        return digest(symptom.verdict, symptom.got, self.function, own)[:8]

    def bans(self, before_shrinking: Plan) -> set[Ban]:
        """What later programs leave out. Shrinking may have changed the suspect's operation."""
        suspect, serial = self.suspect, self.suspect.call.serial
        earlier = [step for step in before_shrinking.steps if step.call.serial == serial]
        return {
            Ban(step.call.operation.label, telling(step, like=suspect))
            for step in (suspect, *(earlier if suspect.call in self.plan.program else ()))
        }

    @property
    def summary(self) -> str:
        symptom = self.symptom
        if not symptom.is_wrong_data:
            return f"{symptom.function or 'the process'} gave {symptom.got}"
        if (at := self.first_wrong_byte) is None:
            return "wrong data"
        expected = self.plan.expected[symptom.look]
        count = sum(a != b for a, b in zip(symptom.seen, expected, strict=True))
        values = f"{symptom.seen[at]:#04x} for {expected[at]:#04x}"
        return f"wrong data: {values} at byte {at} ({count} of {len(expected)} differ)"

    @cached_property
    def first_wrong_byte(self) -> int | None:
        expected = self.plan.expected.get(self.symptom.look, b"")
        pairs = enumerate(zip(self.symptom.seen, expected, strict=False))
        return next((at for at, (got, right) in pairs if got != right), None)


def telling(step: Step, like: Step | None = None) -> Conditions:
    """The conditions of a call that are not the plainest, or those of the same names as `like`."""
    names = {name for name, _ in telling(like)} if like else {name for name, _ in step.conditions}
    names -= {*_NEVER_TELLING, *(["memory"] if step.call.operation.does == "copy" else [])}
    return frozenset(pair for pair in step.conditions if pair[0] in names and pair[1] not in _PLAIN)


def _suspicion(step: Step, plan: Plan) -> tuple[int, ...]:
    operation = step.call.operation
    rarity = of_kind(operation.kind).index(operation)
    is_ordering = operation.kind in _ORDERING and bool(operation.function)
    urgency = -_ORDERING.index(operation.kind) if is_ordering else 0
    is_work = operation.does in WORK
    is_unusual_work = is_work and (rarity > 0 or operation.does in ("kernel", "host-function"))
    has_no_delay = all(call.operation.does != "delay" for call in plan.program)
    words = (operation.kind, operation.does, operation.makes)
    return (
        max((len(_RARE) - _RARE.index(word) for word in words if word in _RARE), default=0),
        is_unusual_work and has_no_delay,
        is_ordering,
        urgency,
        is_work,
        rarity,
        len(telling(step)),
    )
