"""Writes a run's faults into a baseline file, keeping the reasons and comments that it holds."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct
from tomlkit.items import String

from conformance import files
from conformance.errors import UserError
from conformance.results.baseline import (
    BASELINE_FORMAT,
    Baseline,
    entry_for,
    every_case_of,
    read_baseline,
)
from conformance.results.gate import gate, is_left_out, is_whole, why_inconclusive
from conformance.results.model import Result, Run
from conformance.verdicts import ABSENT, Verdict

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
# Move cases under reasons of your own: `hip-conformance baseline` keeps reasons and comments.
format = {BASELINE_FORMAT}
# credit = "Triaged by ..."  # The comparison table shows this beside each reason.

"""
_ABOUT_PASSING = "--strict-baseline fails if one of these is skipped, or its function is gone"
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
    reasons: Mapping[str, str] | None = None,
    likely_causes: Mapping[str, str] | None = None,
) -> Update:
    """Creates or updates the file, so that `run` passes a strict gate on it.

    `reasons`, by case id, explains the faults that nobody has explained yet. The other new faults
    are grouped by their `likely_causes`, and marked as not looked into.
    """
    if why := why_inconclusive(run):
        raise UserError(f"cannot make a baseline: {why}", "give a run that ended without errors")
    old = read_baseline(path) if path.is_file() else Baseline()
    text = files.read_text(path, files.MOST_TOML_BYTES) if path.is_file() else ""
    document = tomlkit.parse(text if text.strip() else _NEW_FILE)
    wanted = _wanted(run, old, reasons or {}, likely_causes or {})
    _edit(document, old, wanted)
    _list_passing(document, _passing(run, old))
    files.write_atomically(path, tomlkit.dumps(document).rstrip("\n") + "\n")
    return Update(
        added=tuple(key for key in wanted if key not in old.entries),
        repinned=tuple(k for k, e in old.entries.items() if k in wanted and wanted[k][0] != e.pin),
        removed=tuple(key for key in old.entries if key not in wanted),
        lost=tuple(result.id for result in gate(run, old).lost),
    )


def _wanted(
    run: Run, old: Baseline, reasons: Mapping[str, str], likely_causes: Mapping[str, str]
) -> dict[str, tuple[str, str]]:
    """The pin and the reason of every entry that the file is to hold."""
    outcome = gate(run, old)
    needless = {entry.key for entry in (*outcome.fixed, *outcome.stale)}
    wanted = {k: (e.pin, e.reason) for k, e in old.entries.items() if k not in needless}
    faults = [result for result in run.results if result.is_fault]
    # Presence comes first, since one entry for an absent function stands for all its cases.
    for result in sorted(faults, key=lambda result: (not result.is_presence, result.id)):
        whole_function = every_case_of(result.function)
        pin = _pin(result, old)
        if result.id in wanted:
            key = result.id
        elif result.is_presence and result.verdict in ABSENT:
            key = whole_function
        elif _is_covered(result, wanted.get(whole_function), old):
            continue
        else:
            key = result.id
        if key in wanted and wanted[key][0] == Verdict.FLAKY:
            pin = Verdict.FLAKY.value
        is_unchanged = key in old.entries and old.entries[key].matches(result)
        kept = _kept_reason(wanted.get(key), is_unchanged and result.id not in reasons)
        fresh = reasons.get(result.id) or _first_reason(result, likely_causes)
        wanted[key] = (pin, fresh if kept is None else kept)
    return _without_unused_wildcards(wanted, run)


def _pin(result: Result, old: Baseline) -> str:
    """A run that names no observations takes no name out of a pin."""
    entry = old.entries.get(result.id)
    if entry and entry.observation and not result.observation and entry.matches(result):
        return entry.pin
    return entry_for(result).pin


def _is_covered(result: Result, wildcard: tuple[str, str] | None, old: Baseline) -> bool:
    """An entry for a whole function stays without a name, since its cases observe other things."""
    if wildcard is None:
        return False
    entry = old.entries.get(every_case_of(result.function))
    if entry and entry.pin == wildcard[0]:
        return entry.matches(result)
    return wildcard[0] == entry_for(result).pin


def _kept_reason(before: tuple[str, str] | None, is_unchanged: bool) -> str | None:
    """An unchanged fault stays in its group, which may say where it was traced to."""
    if before is None:
        return None
    is_automatic = before[1] in _AUTOMATIC or before[1].startswith(_UNEXPLAINED_BUT_GROUPED)
    return before[1] if is_unchanged or not is_automatic else None


def _first_reason(result: Result, likely_causes: Mapping[str, str]) -> str:
    if result.id in likely_causes and result.verdict not in (*ABSENT, Verdict.UNSUPPORTED):
        return _UNEXPLAINED_BUT_GROUPED + likely_causes[result.id]
    return _PLAIN_REASONS.get(result.verdict, UNEXPLAINED)


def _without_unused_wildcards(
    wanted: dict[str, tuple[str, str]], run: Run
) -> dict[str, tuple[str, str]]:
    """A function that was absent and is now merely faulty has an entry for each fault instead."""
    arrived = {
        every_case_of(result.function)
        for result in run.results
        if result.is_presence and result.verdict is Verdict.PASS
    }
    used = {every_case_of(r.function) for r in run.results if r.is_fault and r.id not in wanted}
    return {
        key: (pin, reason)
        for key, (pin, reason) in wanted.items()
        if key in used or key not in arrived or pin == Verdict.FLAKY
    }


def _edit(document: Any, old: Baseline, wanted: dict[str, tuple[str, str]]) -> None:
    groups = document.get("known")
    if groups is not None and not isinstance(groups, tomlkit.items.AoT):
        # An inline array cannot take the tables that are added below.
        groups = tomlkit.item(document.pop("known").unwrap() or tomlkit.aot())
        document["known"] = groups
    to_place = dict(wanted)
    comments = {}
    for group in groups or []:
        for key in list(group.get("cases", {})):
            pin, reason = wanted.get(key, ("", None))
            if reason != old.entries[key].reason:
                comments[key] = group["cases"][key].trivia.comment
                del group["cases"][key]
                continue
            del to_place[key]
            if pin != old.entries[key].pin:
                group["cases"][key] = _string(pin)
    by_reason = {str(group.get("reason", "")): group for group in groups or []}
    for key, (pin, reason) in sorted(to_place.items(), key=lambda item: (item[1][1], item[0])):
        if reason not in by_reason:
            by_reason[reason] = _add_group(document, reason)
        value = _string(pin)
        if comments.get(key):
            value.comment(comments[key])
        cases = by_reason[reason].setdefault("cases", tomlkit.table())
        cases[tomlkit.items.SingleKey(key, original=_quoted(key))] = value
    for position, group in reversed(list(enumerate(document.get("known", [])))):
        # A comment above the next group belongs to this one's text, and must not go with it.
        if not group.get("cases") and not _has_comment(group):
            del document["known"][position]


def _passing(run: Run, old: Baseline) -> set[str]:
    """A run says nothing about the cases that it left out on purpose."""
    left_out = {result.id for result in run.results if is_left_out(result, run.no_device)}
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
            table[key] = tomlkit.array(f"[{', '.join(map(_quoted, own))}]")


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


def _string(text: str) -> String:
    return String(tomlkit.items.StringType.SLB, text, _quoted(text)[1:-1], tomlkit.items.Trivia())
