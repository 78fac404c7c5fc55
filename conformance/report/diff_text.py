"""A diff, for a terminal or a job summary."""

from conformance.records.model import Result
from conformance.results.diff import Change, Diff
from conformance.results.pins import format_pin
from conformance.support.text import counted, listed, markdown, markdown_table, one_line

_MOST_ROWS = 300
"""GitHub drops a job summary of more than a mebibyte."""
_MOST_NAMES = 40


def format_diff(found: Diff, notes: list[str], as_markdown: bool) -> str:
    """Cases that only one of the runs was asked to run are counted, and not listed."""
    regressions = len(found.regressions) + len(found.newly_blocked) + len(found.lost)
    added = [] if found.is_old_a_part else found.added
    removed = [] if found.is_new_a_part else found.removed
    lines = [
        *notes,
        f"{counted(regressions, 'regression')}, {counted(len(found.fixes), 'fix', 'fixes')},"
        f" {counted(len(added), 'new case')}",
        *([f"Regressed: {', '.join(found.blamed)}"] if found.blamed else []),
        *_moves(found),
        *_not_compared(found),
        *_blocked(found.newly_blocked),
        *_if_any("Lost coverage: {} passed before, and did not run now", found.lost),
        *_if_any("Newly exposed: {} with a fault that could not show before", found.exposed),
    ]
    sections: dict[str, list[tuple[str, str, str]]] = {
        "Regressions": [_row(change) for change in found.regressions],
        "Newly blocked": [_row(change) for change in found.newly_blocked],
        "Lost coverage": [_row(change) for change in found.lost],
        "Newly exposed": [_row(change) for change in found.exposed],
        "Fixes": [_row(change) for change in found.fixes],
        "Other changes": [_row(change) for change in found.other],
        "New cases": [(result.id, "not run", _outcome(result)) for result in added],
        "No longer run": [(result.id, result.verdict, "not run") for result in removed],
    }
    blocks = (
        [markdown(line) for line in lines] if as_markdown else ["\n".join(map(one_line, lines))]
    )
    for title, rows in sections.items():
        if rows and as_markdown:
            blocks += [f"### {title}", markdown_table(["Case", "Was", "Is"], rows[:_MOST_ROWS])]
            blocks += [f"and {len(rows) - _MOST_ROWS} more"] * (len(rows) > _MOST_ROWS)
        elif rows:
            shown = (f"  {one_line(f'{case}: {was} -> {now}')}" for case, was, now in rows)
            blocks.append("\n".join([f"{title}:", *shown]))
    return "\n\n".join(blocks)


def _moves(found: Diff) -> list[str]:
    proviso = ", if the cases that were not run again are as before" * found.is_new_a_part
    return [
        f"Functions that {words} ({len(names)}){proviso}: {listed(names, _MOST_NAMES)}"
        for words, names in found.moved.items()
    ]


def _not_compared(found: Diff) -> list[str]:
    left_out = {
        "old": found.added if found.is_old_a_part else [],
        "new": found.removed if found.is_new_a_part else [],
    }
    return [
        f"Not compared: {counted(len(own), 'case')} that the {which} run left out"
        for which, own in left_out.items()
        if own
    ]


def _if_any(sentence: str, changes: list[Change]) -> list[str]:
    return [sentence.format(counted(len(changes), "case"))] if changes else []


def _blocked(changes: list[Change]) -> list[str]:
    """Their own functions have done nothing wrong, so they are not among those that regressed."""
    causes = [change.new.blocked_by or change.new.reason for change in changes]
    return [
        f"Now blocked by {c}: {counted(causes.count(c), 'case')}" for c in dict.fromkeys(causes)
    ]


def _row(change: Change) -> tuple[str, str, str]:
    old, new = change.old, change.new
    was, now = format_pin(old.outcome), _outcome(new)
    if old.call and (old.verdict, old.steady_got) == (new.verdict, new.steady_got):
        was += f" (at {old.call[:300]})"
    if new.observation and old.verdict is new.verdict:
        now += f" (in {new.observation})"
    return new.id, was, now


def _outcome(result: Result) -> str:
    return ": ".join(filter(None, [result.verdict, result.summary[:300]]))
