"""Rewrites a case's kernels so that its function gives a wrong result."""

from conformance.corpus import cpp
from conformance.corpus.model import Case

MARK = "under_test"


def with_wrong_result(case: Case) -> str:
    """Its `globals`, which stay the same if they hold nothing to plant a result in."""
    code = case.globals
    for start, end in sorted(_spans(case), reverse=True):
        code = f"{code[:start]}probe::planted([&] {{ return {code[start:end]}; }}){code[end:]}"
    return code


def _spans(case: Case) -> list[tuple[int, int]]:
    """The marked expressions, or else the calls of the function. None lies within another."""
    code, calls = case.globals, list(cpp.calls(case.globals))
    wanted = MARK if any(name[0] == MARK for name, _, _ in calls) else case.function
    spans = [
        (name.start(), closing.end())
        for name, _, closing in calls
        if name[0] == wanted and not code[: name.start()].endswith(("::", ".", "->"))
    ]
    return [(a, b) for a, b in spans if not any(c < a and b <= d for c, d in spans)]
