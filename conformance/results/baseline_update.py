"""Writes a run's faults into a baseline file, keeping the reasons and comments that it holds."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct
from msgspec.structs import replace
from tomlkit.items import String

from conformance.records.model import Attempt, Result, Run
from conformance.records.verdicts import ABSENT, Verdict
from conformance.results import confirmation
from conformance.results.baseline import (
    BASELINE_FORMAT,
    Baseline,
    Entry,
    entry_for,
    every_case_of,
    is_version,
    read_baseline,
)
from conformance.results.gate import Change, Gate, is_left_out, is_whole, why_inconclusive
from conformance.results.pins import ANY_OUTCOME, format_pin, matches
from conformance.support import files
from conformance.support.errors import UserError

UNEXPLAINED = "Not looked into yet"
_UNEXPLAINED_BUT_GROUPED = f"{UNEXPLAINED}: "
_PLAIN_REASONS = {
    Verdict.UNDECLARED: "Not in the headers",
    Verdict.UNLINKED: "In the headers, but not in the library",
    Verdict.UNSUPPORTED: "The shim says that it does not support this",
    Verdict.BLOCKED: "Another function fails first",
}
_AUTOMATIC = {UNEXPLAINED, *_PLAIN_REASONS.values()}
_NEW_FILE = f"""\
# Known faults, each as "case" = "verdict: observation = value". Another fault is a regression.
# A flaky case lists each outcome that was seen.
# Move cases under reasons of your own: `hip-conformance baseline` keeps reasons and comments.
format = {BASELINE_FORMAT}
# credit = "Triaged by ..."  # The comparison table shows this beside each reason.

"""
_ABOUT_PASSING = "The run fails if one of these is skipped, or its function is gone"
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x20), 0x7F)} | {
    ord("\\"): "\\\\",
    ord('"'): '\\"',
}


class Update(Struct, frozen=True):
    """The keys of the entries that changed."""

    added: tuple[str, ...]
    repinned: tuple[str, ...]
    removed: tuple[str, ...]
    lost: tuple[str, ...] = ()
    """The cases that no longer show anything, and are no longer expected to pass."""


def write_baseline(
    run: Run,
    path: Path,
    likely_causes: Mapping[str, str] | None = None,
    ids: frozenset[str] = frozenset(),
) -> Update:
    """Creates or updates the file, so that `run` passes a strict gate on it.

    New faults are grouped by their `likely_causes`. `ids` has those of the whole suite.
    """
    if why := why_inconclusive(run):
        raise UserError(f"cannot make a baseline: {why}", "give a run that ended without errors")
    old = read_baseline(path) if path.is_file() else Baseline()
    text = files.read_text(path, files.MOST_TOML_BYTES) if path.is_file() else ""
    document = tomlkit.parse(text if text.strip() else _NEW_FILE)
    with_news = _with_faults(run, _still_needed(run, old.entries, ids), likely_causes or {})
    # An entry for a whole function may be needless once its faults have entries of their own.
    wanted = _still_needed(run, with_news, ids)
    suite = run.suite.version if is_whole(run) or not old.suite else old.suite
    if is_version(suite):
        document["suite"] = suite
    _edit(document, old, wanted)
    _list_passing(document, _passing(run, old))
    files.write_atomically(path, tomlkit.dumps(document).rstrip("\n") + "\n")
    kept = [(entry, wanted[key]) for key, entry in old.entries.items() if key in wanted]
    return Update(
        added=tuple(key for key in wanted if key not in old.entries),
        repinned=tuple(before.key for before, after in kept if before.pins != after.pins),
        removed=tuple(key for key in old.entries if key not in wanted),
        lost=tuple(result.id for result in Gate(old).outcome(run).changes[Change.LOST]),
    )


def _still_needed(run: Run, entries: dict[str, Entry], ids: frozenset[str]) -> dict[str, Entry]:
    fixed, stale = Gate(Baseline(entries), ids=ids).needless_entries(run)
    needless = {entry.key for entry in (*fixed, *stale)}
    return {key: entry for key, entry in entries.items() if key not in needless}


def _with_faults(
    run: Run, old: dict[str, Entry], likely_causes: Mapping[str, str]
) -> dict[str, Entry]:
    wanted = dict(old)
    faults = [r for r in run.results if r.is_fault or (r.id in old and entry_for(r).is_flaky)]
    # Presence comes first, since one entry for an absent function stands for all its cases.
    for result in sorted(faults, key=lambda result: (not result.is_presence, result.id)):
        key, whole_function = result.id, every_case_of(result.function)
        if key not in wanted and result.is_presence and result.verdict in ABSENT:
            key = whole_function
        elif key not in wanted and Baseline(wanted).knows(result):
            continue
        before = wanted.get(key)
        # An unchanged fault stays in its group, which may say where it was traced to.
        stays = before and (before.matches(result) or not _is_automatic(before.reason))
        reason = before.reason if before and stays else _first_reason(result, likely_causes)
        wanted[key] = Entry(key, _pins(result, before), reason)
    return wanted


def _pins(result: Result, before: Entry | None) -> tuple[Attempt, ...]:
    """One run does not show every outcome of a flaky case, so those of earlier runs stay."""
    now = entry_for(result)
    if before is None or now.pins == (ANY_OUTCOME,):
        return now.pins
    if before.pins == (ANY_OUTCOME,):
        before = replace(before, pins=(Attempt(Verdict.PASS),))
    elif not (before.is_flaky or now.is_flaky):
        # A run that names no observations takes no name out of a pin.
        is_vaguer = before.pins[0].observation and not result.observation
        return before.pins if is_vaguer and before.matches(result) else now.pins
    news = [seen for seen in now.pins if not any(matches(pin, seen) for pin in before.pins)]
    return (*before.pins, *news)


def _is_automatic(reason: str) -> bool:
    return reason in _AUTOMATIC or reason.startswith(_UNEXPLAINED_BUT_GROUPED)


def _first_reason(result: Result, likely_causes: Mapping[str, str]) -> str:
    if result.id in likely_causes and result.verdict not in (*ABSENT, Verdict.UNSUPPORTED):
        return _UNEXPLAINED_BUT_GROUPED + likely_causes[result.id]
    return _PLAIN_REASONS.get(result.verdict, UNEXPLAINED)


def _edit(document: Any, old: Baseline, wanted: dict[str, Entry]) -> None:
    groups = document.get("known")
    if groups is not None and not isinstance(groups, tomlkit.items.AoT):
        # An inline array cannot take the tables that are added below.
        groups = tomlkit.item(document.pop("known").unwrap() or tomlkit.aot())
        document["known"] = groups
    to_place = dict(wanted)
    comments = {}
    for group in groups or []:
        for key in list(group.get("cases", {})):
            if key not in wanted or wanted[key].reason != old.entries[key].reason:
                comments[key] = group["cases"][key].trivia.comment
                del group["cases"][key]
                continue
            del to_place[key]
            if wanted[key].pins != old.entries[key].pins:
                group["cases"][key] = _written(wanted[key])
    by_reason = {str(group.get("reason", "")): group for group in groups or []}
    for reason, key in sorted((entry.reason, key) for key, entry in to_place.items()):
        if reason not in by_reason:
            by_reason[reason] = _add_group(document, reason)
        value = _written(wanted[key])
        if comments.get(key):
            value.comment(comments[key])
        cases = by_reason[reason].setdefault("cases", tomlkit.table())
        cases[tomlkit.items.SingleKey(key, original=_quoted(key))] = value
    for position, group in reversed(list(enumerate(document.get("known", [])))):
        # A comment above the next group belongs to this one's text, and must not go with it.
        if not group.get("cases") and not _has_comment(group):
            del document["known"][position]


def _passing(run: Run, old: Baseline) -> set[str]:
    """A run says nothing about the cases that it left out on purpose, or skipped by chance."""
    by_chance = {r.id for r in run.results if not (r.is_fault or confirmation.is_steady(r))}
    left_out = by_chance | {r.id for r in run.results if is_left_out(r, run.no_device)}
    absent = set() if is_whole(run) else old.passing - {result.id for result in run.results}
    passed = {result.id for result in run.results if result.verdict is Verdict.PASS}
    return passed | (old.passing & (left_out | absent))


def _list_passing(document: Any, ids: set[str]) -> None:
    """One line for each function. A line that is right already stays as it is."""
    names = defaultdict(list)
    for function, _, name in (case_id.partition("/") for case_id in sorted(ids)):
        names[function].append(name)
    if names and "passing" not in document:
        document["passing"] = tomlkit.table().comment(_ABOUT_PASSING)
    table = document.get("passing", {})
    for function in [function for function in table if function not in names]:
        del table[function]
    for function, own in names.items():
        if table.get(function) != own:
            key = tomlkit.items.SingleKey(function, original=_quoted(function))
            table[key] = _array(own)


def _add_group(document: Any, reason: str) -> Any:
    group = tomlkit.table()
    group["reason"] = _string(reason)
    group["cases"] = tomlkit.table()
    group["cases"].trivia.indent = ""
    groups = document.setdefault("known", tomlkit.aot())
    groups.append(group)
    return groups[-1]


def _has_comment(group: Any) -> bool:
    lines = group.as_string().splitlines()
    return bool(group.trivia.comment) or any(line.lstrip().startswith("#") for line in lines)


def _quoted(text: str) -> str:
    """tomlkit's own escapes include TOML 1.1's, which Python's reader refuses."""
    return f'"{text.translate(_ESCAPES)}"'


def _written(entry: Entry) -> Any:
    pins = [*map(format_pin, entry.pins)]
    return _array(pins) if len(pins) > 1 else _string(pins[0])


def _array(texts: list[str]) -> Any:
    return tomlkit.array(f"[{', '.join(map(_quoted, texts))}]")


def _string(text: str) -> String:
    return String(tomlkit.items.StringType.SLB, text, _quoted(text)[1:-1], tomlkit.items.Trivia())
