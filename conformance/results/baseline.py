"""A baseline: the faults that a shim is known to have, each pinned to what was seen."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from conformance import files
from conformance.errors import UserError, suggestion
from conformance.results.model import Result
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

    @property
    def pin(self) -> str:
        return format_pin(self.verdict, self.got)

    def matches(self, result: Result) -> bool:
        if self.verdict is Verdict.FLAKY:
            return result.verdict is not Verdict.ERROR
        return (self.verdict, self.got) == (result.verdict, result.got)


class Baseline(Struct, frozen=True):
    entries: dict[str, Entry] = {}

    def entry(self, result: Result) -> Entry | None:
        """The entry about this case, whether or not the result still matches it."""
        return self.entries.get(result.id) or self.entries.get(every_case_of(result.function))

    def knows(self, result: Result) -> bool:
        entry = self.entry(result)
        return entry is not None and entry.matches(result)

    def reason(self, result: Result) -> str:
        entry = self.entry(result)
        return entry.reason if entry else ""


class _Group(Struct, forbid_unknown_fields=True):
    reason: str = ""
    traced_to: TracedTo = ""
    cases: dict[str, Any] = {}


class _BaselineFile(Struct, forbid_unknown_fields=True):
    format: int = BASELINE_FORMAT
    known: list[_Group] = []


def every_case_of(function: str) -> str:
    return f"{function}/*"


def format_pin(verdict: Verdict, got: str) -> str:
    return f"{verdict}: {got}" if got and verdict is not Verdict.FLAKY else str(verdict)


def read_baseline(path: Path) -> Baseline:
    entries: dict[str, Entry] = {}
    for group in files.read_toml(path, _BaselineFile, BASELINE_FORMAT).known:
        for key, pin in group.cases.items():
            place = f"{path}: case {key!r:.120}"
            if key in entries:
                raise UserError(f"{place} is listed twice", "keep it under one reason")
            entries[key] = Entry(key, *_parse_pin(pin, place), group.reason, group.traced_to)
    return Baseline(entries)


def _parse_pin(pin: Any, place: str) -> tuple[Verdict, str]:
    if not isinstance(pin, str):
        raise UserError(f"{place} has no verdict", 'write it as "function/case" = "verdict: got"')
    word, _, got = pin.partition(":")
    verdict = word.strip()
    if verdict not in FAULTS:
        raise UserError(
            f"{place}: {verdict!r:.40} is no verdict that a baseline can list",
            "remove the line" if verdict in set(Verdict) else suggestion(verdict, FAULTS),
        )
    return Verdict(verdict), got.removeprefix(" ")
