"""Gives one attempt its verdict. The first thing that went wrong decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.model import Version
from conformance.build.model import Settled
from conformance.corpus import capabilities, expectations
from conformance.corpus.model import LAUNCH, Case
from conformance.judge import stored
from conformance.judge.trace import Trace
from conformance.records.model import (
    EXECUTION,
    PRESENCE_REVISION,
    Event,
    Result,
    Value,
    presence_id,
)
from conformance.records.verdicts import HARMLESS, Verdict

NOT_EXECUTED = Settled(
    Verdict.SKIPPED, "rests on work that this device does not execute", lacks=EXECUTION
)

_NOT_SUPPORTED = "hipErrorNotSupported"
_AS_IT_USED_TO_BE = "right only for the HIP version that the shim claims"
_OF_THE_VALID_CALL = "the bad argument got the right answer, but what followed went wrong"
_WAITS = {"hipDeviceSynchronize", "hipStreamSynchronize", "hipEventSynchronize", "hipMemcpy"}
"""These report the faults of the work that they waited for."""


@dataclass(frozen=True)
class Judged:
    result: Result
    leaned_on: tuple[str, ...] = ()
    """The functions that ran before the fault, and so may have caused it."""
    is_about_effect: bool = False
    if_its_own: Result | None = None
    """For a blocked case, its result if the function under test has caused the other's fault."""


def result_of(case: Case, verdict: Verdict, **facts: Any) -> Result:
    if verdict not in HARMLESS:
        facts.setdefault("location", case.place.of(facts.get("observation", "")))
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
        misuse=case.misuse,
        conditions=case.conditions,
        fingerprint=case.fingerprint,
        measured=case.source_hash,
        expectations=case.expectations,
        **facts,
    )


def settled_result(case: Case, settled: Settled) -> Result:
    is_placed = settled.faulty_line and settled.verdict not in HARMLESS
    return result_of(
        case,
        settled.verdict,
        reason=settled.reason,
        output=settled.output,
        blocked_by=settled.blocked_by,
        lacks=settled.lacks,
        missing_name=settled.missing_name,
        owed=settled.owed,
        excused_by_version=settled.excused_by_version,
        **({"location": case.place.origin(settled.faulty_line)} if is_placed else {}),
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
        excused_by_version=settled.excused_by_version,
        claim="Is declared, and links",
        fingerprint=PRESENCE_REVISION,
    )


@dataclass(frozen=True)
class Judge:
    constants: dict[str, int]
    version: Version
    executes: bool = True
    lacking: frozenset[str] = frozenset()
    """The capabilities that the device says it lacks."""

    def __call__(self, case: Case, trace: Trace) -> Judged:
        events = stored.named(trace.events, self.constants)
        return self.of_events(case, events, trace.output)

    def of_events(self, case: Case, events: Sequence[Event], output: str = "") -> Judged:
        """For events whose statuses have their names, as those of a stored result have."""
        judged = self._decided(case, events)
        if judged.result.verdict is Verdict.SKIPPED:
            return judged
        output = "" if judged.result.verdict is Verdict.PASS else output
        kept = replace(stored.kept_in(judged.result, events), output=output)
        own = judged.if_its_own
        own = own and replace(stored.kept_in(own, events), output=output)
        return Judged(kept, judged.leaned_on, judged.is_about_effect, own)

    def observations(self, trace: Trace) -> dict[str, Value]:
        return stored.observations(stored.named(trace.events, self.constants))

    def _decided(self, case: Case, events: Sequence[Event]) -> Judged:
        for event in events:
            if event.kind == "error":
                return Judged(result_of(case, Verdict.ERROR, reason=event.value))
        unlaunched = None
        for event in events:
            if event.kind == "skip":
                return Judged(result_of(case, Verdict.SKIPPED, reason=event.value))
            if not self.executes and _rests_on_work(case, event):
                return Judged(settled_result(case, NOT_EXECUTED))
            if event.kind == "unlaunched":
                unlaunched = unlaunched or event
            elif event.kind != "observe" or not self._matches(case, event):
                return self._excused(case, event) or self._fault(case, event, events, unlaunched)
        observed = stored.observations(events)
        if case.basis == "unspecified":
            return Judged(result_of(case, Verdict.OBSERVED, got=_listed(observed)))
        for name in (name for name in case.expect if name not in observed):
            facts = {"call": name, "got": "nothing", "expected": self._expected(case, name)}
            return Judged(result_of(case, Verdict.FAIL, observation=name, **facts))
        if all(self._matches(case, event, as_today=True) for event in events):
            return Judged(result_of(case, Verdict.PASS))
        return Judged(
            result_of(case, Verdict.PASS, reason=_AS_IT_USED_TO_BE, excused_by_version=True)
        )

    def _excused(self, case: Case, event: Event) -> Judged | None:
        """A device may refuse a call that needs what it said it lacks, or that is optional."""
        is_declined = event.function == case.function and stored.shown(event) == _NOT_SUPPORTED
        if case.optional and is_declined:
            return Judged(result_of(case, Verdict.SKIPPED, reason=case.optional))
        lacks = self.lacking & capabilities.needed_by([event.function])
        if lacks and event.is_status and event.value != 0:
            return Judged(settled_result(case, for_want_of(min(lacks))))
        return None

    def _fault(
        self, case: Case, event: Event, events: Sequence[Event], unlaunched: Event | None
    ) -> Judged:
        facts = self._facts(case, event)
        if unlaunched and event.name in case.effects:
            # The data is wrong only because its kernel never ran.
            got = f"{stored.shown(unlaunched)}, so the kernel never ran"
            steady = expectations.show(stored.shown(event))
            facts |= {"call": LAUNCH, "got": got, "steady": steady, "expected": "hipSuccess"}
            event = unlaunched
        verdict = {"crash": Verdict.CRASH, "timeout": Verdict.TIMEOUT}.get(event.kind, Verdict.FAIL)
        if event.is_status and stored.shown(event) == _NOT_SUPPORTED:
            verdict = Verdict.UNSUPPORTED
        facts["location"] = case.place.of(event.name, event.function)
        leaned_on = () if verdict is Verdict.UNSUPPORTED else event.called
        own = result_of(case, verdict, **facts)
        if case.basis == "unspecified":
            seen = filter(None, [_listed(stored.observations(events)), facts["got"]])
            own = result_of(case, Verdict.OBSERVED, got=", ".join(seen))
        elif case.control and any(one.kind == "observe" for one in events[: events.index(event)]):
            own = replace(own, reason=_OF_THE_VALID_CALL)
        if other := _blocker(case, event, verdict):
            facts |= {"blocked_by": other, "reason": f"blocked by {other}"}
            return Judged(result_of(case, Verdict.BLOCKED, **facts), leaned_on, if_its_own=own)
        if case.basis == "unspecified":
            return Judged(own)
        others = tuple(name for name in leaned_on if name != case.function)
        return Judged(own, others, event.name in case.effects)

    def _facts(self, case: Case, event: Event) -> dict[str, str]:
        """Where it went wrong, and how."""
        got = expectations.show(stored.shown(event))
        if event.kind == "refused":
            success = "HIPRTC_SUCCESS" if event.is_status == "rtc-status" else "hipSuccess"
            return {"call": event.function, "got": got, "expected": success}
        if event.kind != "observe":
            return {"call": event.function, "got": got}
        facts = {"call": case.observes[event.name], "observation": event.name}
        if values := event.difference:
            # A helper's own comparison would mean nothing to a reader of the case.
            if values.expression and values.expression in facts["call"]:
                facts["call"] = values.expression
            return facts | {"got": values.got, "expected": values.expected, "steady": got}
        return facts | {"got": got, "expected": self._expected(case, event.name)}

    def _expected(self, case: Case, name: str) -> str:
        accepted = expectations.accepted(case, name, self.version)
        return " or ".join(dict.fromkeys(map(expectations.describe, accepted)))

    def _matches(self, case: Case, event: Event, as_today: bool = False) -> bool:
        def equals(choice: Value) -> bool:
            return choice in event.aliases if event.is_status else choice == event.value

        if event.name not in case.expect:
            return True
        todays, *earlier = expectations.accepted(case, event.name, self.version)
        return any(
            expectations.holds(expectation, stored.number_or_text(event), equals)
            for expectation in [todays, *([] if as_today else earlier)]
        )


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
        own = {LAUNCH, case.function} if case.has_kernels else set(case.calls)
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
