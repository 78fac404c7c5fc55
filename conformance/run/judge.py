"""Gives one attempt its verdict. The first thing that went wrong decides."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from conformance.api import snapshots
from conformance.api.model import Version
from conformance.build.model import Settled
from conformance.corpus import capabilities, expectations
from conformance.corpus.model import LAUNCH, Case
from conformance.results.model import EXECUTION, Result, Value, presence_id
from conformance.run.trace import Event, Trace
from conformance.verdicts import Verdict

NOT_EXECUTED = Settled(
    Verdict.SKIPPED, "rests on work that this device does not execute", lacks=EXECUTION
)

_NOT_SUPPORTED = "hipErrorNotSupported"
_WAITS = {"hipDeviceSynchronize", "hipStreamSynchronize", "hipEventSynchronize", "hipMemcpy"}
"""These report the faults of the work that they waited for."""


@dataclass(frozen=True)
class Judged:
    result: Result
    leaned_on: tuple[str, ...] = ()
    """The functions that ran before the fault, and so may have caused it."""
    is_about_effect: bool = False


def result_of(case: Case, verdict: Verdict, **facts: Any) -> Result:
    return Result(
        case.id,
        case.function,
        verdict,
        case.area,
        claim=case.claim,
        basis=case.basis,
        source=case.source,
        effect=bool(case.effects or case.standalone),
        edge=case.edge,
        **facts,
    )


def settled_result(case: Case, settled: Settled) -> Result:
    return result_of(
        case,
        settled.verdict,
        reason=settled.reason,
        output=settled.output,
        blocked_by=settled.blocked_by,
        lacks=settled.lacks,
        owed=settled.owed,
    )


def for_want_of(capability: str) -> Settled:
    reason = f"the device says that it lacks {capabilities.every()[capability].description}"
    return Settled(Verdict.SKIPPED, reason, lacks=capability)


def presence_result(function: str, settled: Settled) -> Result:
    known = snapshots.functions()[function]
    return Result(
        presence_id(function),
        function,
        settled.verdict,
        known.area,
        reason=settled.reason,
        owed=settled.owed,
        claim="Is declared, and links",
    )


@dataclass(frozen=True)
class Judge:
    constants: dict[str, int]
    version: Version
    executes: bool = True
    lacking: frozenset[str] = frozenset()
    """The capabilities that the device says it lacks."""

    def __call__(self, case: Case, trace: Trace) -> Judged:
        observed = self.observations(trace)
        seen = partial(result_of, case, observed=observed, output=trace.output)
        for event in trace.events:
            if event.kind == "error":
                return Judged(seen(Verdict.ERROR, reason=event.value))
        for event in trace.events:
            if event.kind == "skip":
                return Judged(result_of(case, Verdict.SKIPPED, reason=event.value))
            if not self.executes and _rests_on_work(case, event):
                return Judged(settled_result(case, NOT_EXECUTED))
            if event.kind != "observe" or not self._matches(case, event):
                return self._excused(case, event) or self._fault(case, event, seen)
        if case.basis == "unspecified":
            return Judged(seen(Verdict.OBSERVED, got=_listed(observed)))
        for name in (name for name in case.expect if name not in observed):
            expected = expectations.describe(case.expect[name])
            return Judged(
                seen(Verdict.FAIL, call=name, got="nothing", expected=expected, observation=name)
            )
        return Judged(result_of(case, Verdict.PASS))

    def observations(self, trace: Trace) -> dict[str, Value]:
        return {e.name: self._shown(e) for e in trace.events if e.kind == "observe"}

    def _excused(self, case: Case, event: Event) -> Judged | None:
        """A device may refuse a call that needs what it said it lacks."""
        lacks = self.lacking & capabilities.needed_by([event.function])
        if lacks and event.is_status and event.value != 0:
            return Judged(settled_result(case, for_want_of(min(lacks))))
        return None

    def _fault(self, case: Case, event: Event, seen: partial[Result]) -> Judged:
        got, expected, call = expectations.show(self._shown(event)), "", event.function
        verdict = {"crash": Verdict.CRASH, "timeout": Verdict.TIMEOUT}.get(event.kind, Verdict.FAIL)
        if got == _NOT_SUPPORTED and event.is_status:
            verdict = Verdict.UNSUPPORTED
        if event.kind == "refused":
            expected = "HIPRTC_SUCCESS" if event.is_status == "rtc-status" else "hipSuccess"
        elif event.kind == "observe":
            accepted = expectations.accepted(case, event.name, self.version)
            expected = " or ".join(dict.fromkeys(map(expectations.describe, accepted)))
            call = case.observes[event.name]
        facts = {"call": call, "got": got, "expected": expected, "observation": event.name}
        leaned_on = () if verdict is Verdict.UNSUPPORTED else event.called
        if other := _blocker(case, event, verdict):
            reason = f"blocked by {other}"
            return Judged(
                seen(Verdict.BLOCKED, blocked_by=other, reason=reason, **facts), leaned_on
            )
        if case.basis == "unspecified":
            before = _listed(seen.keywords["observed"])
            return Judged(seen(Verdict.OBSERVED, got=", ".join(filter(None, [before, got]))))
        others = tuple(name for name in leaned_on if name != case.function)
        return Judged(seen(verdict, **facts), others, event.name in case.effects)

    def _matches(self, case: Case, event: Event) -> bool:
        def equals(choice: Value) -> bool:
            if event.is_status:
                return isinstance(choice, str) and self.constants.get(choice) == event.value
            return choice == event.value

        return event.name not in case.expect or any(
            expectations.holds(expectation, event.value, equals)
            for expectation in expectations.accepted(case, event.name, self.version)
        )

    def _shown(self, event: Event) -> Value:
        """Codes are named from the shim's own values: its hipGetErrorName may be what is wrong."""
        if isinstance(event.value, float) and not math.isfinite(event.value):
            return str(event.value)  # JSON has no such numbers.
        if not event.is_status:
            return event.value
        is_rtc = event.is_status == "rtc-status"
        for name in snapshots.status_names():
            if name.startswith("HIPRTC") == is_rtc and self.constants.get(name) == event.value:
                return name
        return f"status {event.value}"


def _rests_on_work(case: Case, event: Event) -> bool:
    """A wait for work that is never done may never end."""
    is_waiting = event.kind == "timeout" and bool(case.rests_on_work)
    return is_waiting or event.name in case.rests_on_work


def _blocker(case: Case, event: Event, verdict: Verdict) -> str:
    """The other function whose fault this is, if any."""
    if case.function in snapshots.functions() or case.function == LAUNCH:
        own = {case.function}
    else:
        # A part of the kernel language acts through a launch, a header through any call.
        own = {LAUNCH} if case.has_kernels else set(case.calls)
    has_acted = not own.isdisjoint(event.called)
    if event.function in own:
        return ""
    if event.kind == "observe":
        return event.function if verdict is Verdict.UNSUPPORTED else ""
    if has_acted and event.function in _WAITS and verdict is not Verdict.UNSUPPORTED:
        return ""
    if event.function or has_acted or not event.called:
        return event.function
    return event.called[-1]


def _listed(observed: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {expectations.show(value)}" for name, value in observed.items())
