"""A baseline: the faults that a shim is known to have, each pinned to what was seen."""

import re
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from conformance import files
from conformance.errors import UserError, suggestion
from conformance.results.model import Result, show
from conformance.results.privacy import is_same_text
from conformance.verdicts import FAULTS, Verdict

BASELINE_FORMAT = 1

TracedTo = Literal["", "shim", "emulator", "driver", "build", "untraced"]


class Entry(Struct, frozen=True):
    key: str
    """A case id, or `function/*` for every case of a function that has no entry of its own."""
    verdict: Verdict
    got: str = ""
    reason: str = ""
    traced_to: TracedTo = ""
    observation: str = ""
    """The one that went wrong. A pin that names none stands for any."""
    blocked_by: str = ""
    """Likewise, the function that blocks the case."""

    @property
    def pin(self) -> str:
        return format_pin(self.verdict, self.got, self.observation, self.blocked_by)

    def matches(self, result: Result) -> bool:
        if self.verdict is Verdict.FLAKY:
            return result.verdict is not Verdict.ERROR
        if self.verdict is not result.verdict or self.blocked_by not in ("", result.blocked_by):
            return False
        # A pin without a name may hold a text that merely looks like `name = value`.
        if is_same_text(_named(self.observation, self.got), result.steady_got):
            return True
        return is_same_text(self.got, result.steady_got) and self.observation in suspects(result)


class Baseline(Struct, frozen=True):
    entries: dict[str, Entry] = {}
    passing: frozenset[str] = frozenset()
    """The ids of the cases that passed. Baselines of release 0.1.0 list none."""
    credit: str = ""
    """Who wrote the reasons."""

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


class _Group(Struct, forbid_unknown_fields=True):
    reason: str = ""
    traced_to: TracedTo = ""
    cases: dict[str, Any] = {}


class _BaselineFile(Struct, forbid_unknown_fields=True):
    format: int = BASELINE_FORMAT
    credit: str = ""
    known: list[_Group] = []
    passing: dict[str, list[str]] = {}
    """The names of the cases, by function."""


def every_case_of(function: str) -> str:
    return f"{function}/*"


def entry_for(result: Result) -> Entry:
    """Pins as much as the result tells."""
    return Entry(
        result.id,
        result.verdict,
        result.steady_got,
        observation=result.observation,
        blocked_by=result.blocked_by,
    )


def suspects(result: Result) -> list[str]:
    """The observations that may be the one that went wrong. Release 0.1.0 did not name it."""
    if result.observation:
        return [result.observation]
    if result.steady_got == "nothing":
        return [result.call]
    return [name for name, value in result.observed.items() if show(value) == result.steady_got]


def format_pin(verdict: Verdict, got: str, observation: str = "", blocked_by: str = "") -> str:
    if verdict is Verdict.FLAKY:
        return str(verdict)
    head = f"{verdict} by {blocked_by}" if blocked_by and verdict is Verdict.BLOCKED else verdict
    return ": ".join(filter(None, [str(head), _named(observation, got)]))


def read_baseline(path: Path) -> Baseline:
    stored = files.read_toml(path, _BaselineFile, BASELINE_FORMAT)
    entries: dict[str, Entry] = {}
    for group in stored.known:
        for key, pin in group.cases.items():
            place = f"{path}: case {key!r:.120}"
            if key in entries:
                raise UserError(f"{place} is listed twice", "keep it under one reason")
            entries[key] = _parse_entry(key, pin, group, place)
    passing = (f"{function}/{name}" for function, names in stored.passing.items() for name in names)
    return Baseline(entries, frozenset(passing), stored.credit)


def _named(observation: str, got: str) -> str:
    return f"{observation} = {got}" if observation else got


def _parse_entry(key: str, pin: Any, group: _Group, place: str) -> Entry:
    if not isinstance(pin, str):
        raise UserError(f"{place} has no verdict", 'write it as "function/case" = "verdict: got"')
    # A blocker may be a C++ name, whose colons come in pairs.
    head, *rest = re.split(r"(?<!:):(?!:)", pin, maxsplit=1)
    verdict, got, observation, blocked_by = head.strip(), "".join(rest).removeprefix(" "), "", ""
    if found := re.fullmatch(r"(blocked) by (.+)", verdict):
        verdict, blocked_by = found.groups()
    if found := re.fullmatch(r"(\w+) = (.*)", got, re.DOTALL):
        observation, got = found.groups()
    if verdict not in FAULTS:
        raise UserError(
            f"{place}: {verdict!r:.40} is no verdict that a baseline can list",
            "remove the line" if verdict in set(Verdict) else suggestion(verdict, FAULTS),
        )
    return Entry(key, Verdict(verdict), got, group.reason, group.traced_to, observation, blocked_by)
