"""A baseline: the faults that a shim is known to have, each pinned to what was seen."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from packaging.version import InvalidVersion, Version

from conformance.records.listing import Listing, releases
from conformance.records.model import NO_END, Attempt, Result, presence_id
from conformance.records.verdicts import FAULTS, Verdict
from conformance.results.pins import ANY_OUTCOME, format_pin, matches, parse_pin, suspects
from conformance.support import files
from conformance.support.errors import UserError

BASELINE_FORMAT = 1

TracedTo = Literal["", "shim", "emulator", "driver", "build", "untraced"]

_OF_A_FLAKY_CASE = FAULTS - {Verdict.FLAKY} | {Verdict.PASS, Verdict.OBSERVED}


class Entry(Struct, frozen=True):
    key: str
    """A case id, or `function/*` for every case of a function that has no entry of its own."""
    pins: tuple[Attempt, ...]
    """A flaky case has one for each outcome that was seen."""
    reason: str = ""
    traced_to: TracedTo = ""

    @property
    def pin(self) -> str:
        return " or ".join(map(format_pin, self.pins))

    @property
    def is_flaky(self) -> bool:
        return len(self.pins) > 1 or ANY_OUTCOME in self.pins

    def allows(self, seen: Attempt) -> bool:
        return seen.verdict not in FAULTS or any(matches(pin, seen) for pin in self.pins)

    def matches(self, result: Result) -> bool:
        """The result is a fault, and each of its attempts passed or went wrong as pinned."""
        if result.attempts:
            return all(map(self.allows, result.attempts))
        return any(matches(pin, result.outcome, suspects(result)) for pin in self.pins)


class Baseline(Struct, frozen=True):
    entries: dict[str, Entry] = {}
    passing: frozenset[str] = frozenset()
    """The ids of the cases that passed. Baselines of release 0.1.0 list none."""
    credit: str = ""
    """Who wrote the reasons."""
    suite: str = ""
    """The version of the suite whose cases it covers. Empty if it covers every case."""

    def entry(self, result: Result) -> Entry | None:
        """The entry about this case, whether or not the result still matches it."""
        return self.entries.get(result.id) or self.entries.get(every_case_of(result.function))

    def knows(self, result: Result) -> bool:
        entry = self.entry(result)
        return entry is not None and entry.matches(result)

    def reason(self, result: Result) -> str:
        entry = self.entry(result)
        return entry.reason if entry else ""

    def credited_reason(self, result: Result) -> str:
        """For readers. Empty unless the entry is about this very fault."""
        reason = self.reason(result) if self.knows(result) else ""
        return f"{reason} ({self.credit})" if reason and self.credit else reason

    def never_saw(self, shipped: Listing, own: Iterable[str]) -> frozenset[str]:
        """The cases added or revised since. Of a user's own, only `passing` can tell that."""
        if not self.suite:
            return frozenset()
        earlier = (r for name, r in releases().items() if Version(name) <= Version(self.suite))
        ids = frozenset([*shipped, *(own if self.passing else ())])
        added = ids.difference(self.entries, self.passing, *(r.listing for r in earlier))
        then = releases()[self.suite].listing if self.suite in releases() else {}
        cases = (i for i in then if i != presence_id(i.partition("/")[0]))
        return added | {case_id for case_id in cases if shipped.get(case_id) != then[case_id]}


class _Group(Struct, forbid_unknown_fields=True):
    reason: str = ""
    traced_to: TracedTo = ""
    cases: dict[str, Any] = {}


class _BaselineFile(Struct, forbid_unknown_fields=True):
    format: int = BASELINE_FORMAT
    suite: str = ""
    credit: str = ""
    known: list[_Group] = []
    passing: dict[str, list[str]] = {}
    """The names of the cases, by function."""


def every_case_of(function: str) -> str:
    return f"{function}/*"


def entry_for(result: Result) -> Entry:
    """Pins every outcome that the result tells of."""
    seen = (*(result.attempts or [result.outcome]), *result.reruns)
    pins = (
        one if one.verdict in FAULTS - {Verdict.FLAKY} else Attempt(one.verdict) for one in seen
    )
    telling = (pin for pin in pins if pin.verdict is not Verdict.SKIPPED)
    return Entry(result.id, tuple(sorted(set(telling), key=format_pin)))


def read_baseline(path: Path) -> Baseline:
    stored = files.read_toml(path, _BaselineFile, BASELINE_FORMAT)
    entries: dict[str, Entry] = {}
    for group in stored.known:
        for key, pins in group.cases.items():
            place = f"{path}: case {key!r:.120}"
            if key in entries:
                raise UserError(f"{place} is listed twice", "keep it under one reason")
            own = tuple(_as_its_own(pin, key) for pin in _parse_pins(pins, place))
            entries[key] = Entry(key, own, group.reason, group.traced_to)
    passing = (f"{function}/{name}" for function, names in stored.passing.items() for name in names)
    suite = stored.suite or _release_that_wrote(stored, entries)
    if suite and not is_version(suite):
        raise UserError(f"{path}: suite is {suite!r:.40}", 'give a version, such as "0.2.0"')
    return Baseline(entries, frozenset(passing), stored.credit, suite)


def is_version(text: str) -> bool:
    try:
        return bool(Version(text))
    except InvalidVersion:
        return False


def _parse_pins(written: Any, place: str) -> tuple[Attempt, ...]:
    if isinstance(written, str):
        return (parse_pin(written, FAULTS, place),)
    if isinstance(written, list) and all(isinstance(text, str) for text in written):
        pins = tuple(parse_pin(text, _OF_A_FLAKY_CASE, place) for text in written)
        if any(pin.verdict in FAULTS for pin in pins):
            return pins
    raise UserError(
        f"{place} has no verdict",
        'write it as "function/case" = "verdict: got", or as a list of such outcomes',
    )


def _as_its_own(pin: Attempt, key: str) -> Attempt:
    """Up to 0.2.0, a case could be blocked by its own function."""
    if pin.blocked_by != key.partition("/")[0]:
        return pin
    verdict = Verdict.CRASH if pin.got.startswith(("SIG", "exit status")) else Verdict.FAIL
    verdict = Verdict.TIMEOUT if pin.got == NO_END else verdict
    return Attempt(verdict, pin.got, pin.observation)


def _release_that_wrote(stored: _BaselineFile, entries: dict[str, Entry]) -> str:
    """Releases 0.1.0 and 0.2.0 did not say. The first wrote less, and had fewer cases."""
    if not (entries or stored.passing):
        return ""
    pins = [pin for entry in entries.values() for pin in entry.pins]
    first, second = releases()["0.1.0"].listing, releases()["0.2.0"].listing
    is_second = (
        stored.passing
        or any(group.traced_to for group in stored.known)
        or any(pin.observation or pin.blocked_by for pin in pins)
        or any(key in second and key not in first for key in entries)
    )
    return "0.2.0" if is_second else "0.1.0"
