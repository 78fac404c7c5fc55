"""Events as a result keeps them, so that it can be judged again without the shim."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.records.model import Event, Result, Value
from conformance.records.verdicts import Verdict

_NOT_FINITE = ("nan", "inf", "-inf")


def named(events: Iterable[Event], constants: Mapping[str, int]) -> list[Event]:
    """Codes are named from the shim's own values: its hipGetErrorName may be what is wrong."""
    return [_named(event, constants) for event in events]


def shown(event: Event) -> Value:
    if event.is_status:
        return event.aliases[0] if event.aliases else f"status {event.value}"
    return event.value


def number_or_text(event: Event) -> Value:
    return float(event.value) if event.value in _NOT_FINITE else event.value


def observations(events: Iterable[Event]) -> dict[str, Value]:
    return {event.name: shown(event) for event in events if event.kind == "observe"}


def kept_in(result: Result, events: Sequence[Event]) -> Result:
    """Most passes need only `observed`, which keeps a run file small."""
    result = replace(result, observed=observations(events))
    if result.verdict is not Verdict.PASS:
        return replace(result, trace=tuple(events))
    bare = tuple(replace(e, function="", called=()) if e.kind == "observe" else e for e in events)
    return result if bare == _from_observed(result) else replace(result, trace=bare)


def events_of(result: Result, calls: tuple[str, ...]) -> list[Event]:
    """Empty if it keeps none. A pass does not say which of the case's `calls` came first."""
    if result.verdict is not Verdict.PASS:
        return list(result.trace)
    events = result.trace or _from_observed(result)
    return [replace(event, called=event.called or calls) for event in events]


def _from_observed(result: Result) -> tuple[Event, ...]:
    events = []
    for name, value in result.observed.items():
        if isinstance(value, str) and value in _usual_codes():
            kind = "rtc-status" if value.startswith("HIPRTC") else "status"
            events.append(Event("observe", _usual_codes()[value], name=name, is_status=kind))
        else:
            events.append(Event("observe", value, name=name))
    return tuple(named(events, _usual_codes()))


def _named(event: Event, constants: Mapping[str, int]) -> Event:
    if isinstance(event.value, float) and not math.isfinite(event.value):
        return replace(event, value=str(event.value))  # JSON has no such numbers.
    if not event.is_status:
        return event
    is_rtc = event.is_status == "rtc-status"
    own = (name for name in snapshots.status_names() if name.startswith("HIPRTC") == is_rtc)
    return replace(event, aliases=tuple(n for n in own if constants.get(n) == event.value))


@cache
def _usual_codes() -> dict[str, int]:
    enums = (one for one in snapshots.newest().types if one.name in STATUS_TYPES)
    return {name: value for enum in enums for name, value in enum.values.items()}
