"""Rewrites a case's calls of HIP, so that the probe reports each before making it."""

import re
from collections.abc import Collection
from itertools import pairwise

from conformance.api import snapshots
from conformance.corpus import cpp
from conformance.corpus.model import LAUNCH

_RUNS_NO_CODE = {"sizeof", "dim3", "HIP_SYMBOL", "HIP_KERNEL_NAME"}


def announced(code: str, altered: Collection[str] = ()) -> str:
    """A call is reported after its arguments, since a helper among them may fail first.

    The calls of the `altered` functions go through a wrapper that can alter an argument.
    """
    api = snapshots.functions()
    edits = []
    for name, opening, closing in cpp.calls(code):
        if name[0] != LAUNCH and name[0] not in api:
            continue
        arguments = cpp.arguments(code, opening.end(), closing.start())
        # A launch's first argument must stay the kernel's plain name.
        awaited = list(filter(_runs_code, arguments[1:] if name[0] == LAUNCH else arguments))
        edits.append(
            (name.start(), opening.end(), _announcement(name[0], len(awaited), name[0] in altered))
        )
        for first, *_, last in awaited:
            edits.append((first.start(), first.start(), "probe::ready("))
            edits.append((last.end(), last.end(), ")"))
    for start, end, text in sorted(edits, reverse=True):
        code = code[:start] + text + code[end:]
    return code


def _announcement(function: str, awaited: int, is_altered: bool) -> str:
    if function == LAUNCH:
        return f"ANNOUNCE_LAUNCH_AFTER({awaited}, "
    return f"ANNOUNCE_{'ALTERED' if is_altered else 'AFTER'}({awaited}, {function}, "


def _runs_code(argument: list[re.Match[str]]) -> bool:
    """A braced list or a pack cannot be passed through a function, so it is left alone."""
    words = [token[0] for token in argument]
    if not words or words[0] == "{" or words[-1] == ".":
        return False
    called = (before for before, word in pairwise(words) if word == "(")
    return any(before not in _RUNS_NO_CODE for before in called)
