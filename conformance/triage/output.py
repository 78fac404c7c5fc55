"""Ranked causes, in words and as JSON."""

import json
import shlex
from collections.abc import Sequence

from conformance.records.wording import in_words
from conformance.results.baseline import Baseline
from conformance.support.text import counted, listed, markdown_table, one_line
from conformance.triage.causes import Cause
from conformance.triage.harm import HARM_WORDS

_MOST_RERUN_FUNCTIONS = 4
_MOST_SUMMARY = 300


def gain(cause: Cause) -> str:
    """Such as "a correct program is refused; 16 cases; unblocks kokkos"."""
    parts = [
        HARM_WORDS[cause.harm],
        counted(len(cause.faults), "case"),
        f"may free {counted(len(cause.frees), 'function')}" if cause.frees else "",
        f"unblocks {listed(cause.unblocks)}" if cause.unblocks else "",
        f"is one of the blockers of {listed(cause.also_blocks)}" if cause.also_blocks else "",
        "" if cause.is_traced else "not traced to the shim",
    ]
    return "; ".join(filter(None, parts))


def seen(cause: Cause) -> str:
    example = cause.example
    return f"{example.id}: {in_words(example)[:_MOST_SUMMARY] or example.verdict}"


def in_brief(causes: Sequence[Cause]) -> list[str]:
    """Two lines for each."""
    pairs = ((f"{n}. {c.title} ({gain(c)})", seen(c)) for n, c in enumerate(causes, start=1))
    return [line for head, rest in pairs for line in (one_line(head), f"   {one_line(rest)}")]


def as_text(causes: Sequence[Cause], baseline: Baseline, run_file: str) -> str:
    return "\n\n".join(_block(n, c, baseline, run_file) for n, c in enumerate(causes, start=1))


def as_markdown(causes: Sequence[Cause]) -> str:
    rows = ([c.title, gain(c), listed(c.frees), seen(c)] for c in causes)
    return markdown_table(["Likely cause", "Gain", "May free", "For example"], rows)


def as_json(causes: Sequence[Cause]) -> str:
    entries = [
        {
            "title": cause.title,
            "harm": HARM_WORDS[cause.harm],
            "functions": cause.functions,
            "frees": cause.frees,
            "unblocks": cause.unblocks,
            "also_blocks": cause.also_blocks,
            "cases": [fault.id for fault in cause.faults],
        }
        for cause in causes
    ]
    return json.dumps({"causes": entries}, indent=1)


def _block(number: int, cause: Cause, baseline: Baseline, run_file: str) -> str:
    is_narrow = len(cause.functions) <= _MOST_RERUN_FUNCTIONS
    narrowed = [f"--case={function}" for function in cause.functions if is_narrow]
    facts = {
        "gain": gain(cause),
        "frees": listed(cause.frees),
        "in": "" if len(cause.functions) == 1 else listed(cause.functions),
        "seen": seen(cause),
        "baseline": baseline.credited_reason(cause.example),
        "report": shlex.join(["hip-conformance", "repro", cause.example.id, f"--from={run_file}"]),
        "rerun with": shlex.join([f"--failed-in={run_file}", *narrowed]),
    }
    lines = (f"   {name}: {one_line(text)}" for name, text in facts.items() if text)
    return "\n".join([f"{number}. {one_line(cause.title)}", *lines])
