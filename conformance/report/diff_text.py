"""A diff, for a terminal or a job summary."""

from conformance.results.baseline import format_pin
from conformance.results.diff import Change, Diff
from conformance.results.model import Result
from conformance.text import counted, markdown, markdown_table, one_line

_MOST_ROWS = 300
"""GitHub drops a job summary of more than a mebibyte."""


def format_diff(found: Diff, notes: list[str], as_markdown: bool) -> str:
    regressions = len(found.regressions) + len(found.newly_blocked) + len(found.lost)
    lines = [
        *notes,
        f"{counted(regressions, 'regression')}, {counted(len(found.fixes), 'fix', 'fixes')},"
        f" {counted(len(found.added), 'new case')}",
        *([f"Regressed: {', '.join(found.blamed)}"] if found.blamed else []),
        *_blocked(found.newly_blocked),
        *_if_any("Lost coverage: {} passed before, and did not run now", found.lost),
        *_if_any("Newly exposed: {} with a fault that could not show before", found.exposed),
    ]
    sections: dict[str, list[tuple[str, str, str]]] = {
        "Regressions": [_row(change) for change in found.regressions],
        "Lost coverage": [_row(change) for change in found.lost],
        "Newly exposed": [_row(change) for change in found.exposed],
        "Fixes": [_row(change) for change in found.fixes],
        "Other changes": [_row(change) for change in found.other],
        "New cases": [(result.id, "not run", _outcome(result)) for result in found.added],
        "No longer run": [(result.id, result.verdict, "not run") for result in found.removed],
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


def _if_any(sentence: str, changes: list[Change]) -> list[str]:
    return [sentence.format(counted(len(changes), "case"))] if changes else []


def _blocked(changes: list[Change]) -> list[str]:
    """Counted, not listed: their own functions have done nothing wrong."""
    causes = [change.new.blocked_by or change.new.reason for change in changes]
    return [
        f"Now blocked by {c}: {counted(causes.count(c), 'case')}" for c in dict.fromkeys(causes)
    ]


def _row(change: Change) -> tuple[str, str, str]:
    old, new = change.old, change.new
    was, now = format_pin(old.verdict, old.steady_got, old.observation), _outcome(new)
    if old.call and (old.verdict, old.steady_got) == (new.verdict, new.steady_got):
        was += f" (at {old.call[:300]})"
    if new.observation and old.verdict is new.verdict:
        now += f" (in {new.observation})"
    return new.id, was, now


def _outcome(result: Result) -> str:
    return ": ".join(filter(None, [result.verdict, result.summary[:300]]))
