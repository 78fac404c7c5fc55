"""Tells the observations that show an effect from those that only repeat a status."""

import re
from collections.abc import Mapping

from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.corpus import cpp, expectations
from conformance.corpus.model import Written

LAST_ERROR_FUNCTIONS = {"hipGetLastError", "hipPeekAtLastError", "hipExtGetLastError"}

_ASSIGNMENT = re.compile(
    r"(?:if \( (?P<condition>[^;]*) \) (?:\{ )?)?(?<![.>] )\b(?P<name>\w+) (?:[|&+] )?= (?!=)"
    r"(?P<value>[^;]*);"
)
_DECLARATION = re.compile(r"\b(?:bool|auto|int|hipError_t) (?P<name>\w+) [({](?P<value>[^;]*);")
_SAYS_NOTHING = {"true", "false", "bool", "int", "unsigned", "static_cast", "const"}


def effects(written: Written, observes: Mapping[str, str]) -> tuple[str, ...]:
    """A status stays one when it is compared, cast to a number, or kept in a variable."""
    others = [
        name
        for name, expected in written.expect.items()
        if not expectations.statuses(expected)
        and not any(map(_is_status, cpp.names(observes.get(name, ""))))
    ]
    kept = _variables_that_keep_a_status(written.code) if others else set()
    return tuple(name for name in others if not _is_made_of(observes.get(name, ""), kept))


def _variables_that_keep_a_status(code: str) -> set[str]:
    """Those whose every value comes from statuses, and that no call writes."""
    spaced = " ".join(token[0] for token in cpp.tokens(code))
    values: dict[str, list[str]] = {}
    for found in (*_ASSIGNMENT.finditer(spaced), *_DECLARATION.finditer(spaced)):
        condition = found.groupdict().get("condition") or ""
        values.setdefault(found["name"], []).append(f"{condition} {found['value']}")
    given_away = set(re.findall(r"[(,] & (\w+)", spaced))
    kept: set[str] = set()
    while more := {
        name
        for name, own in values.items()
        if name not in kept | given_away and _is_made_of(" ".join(own), kept, besides=name)
    }:
        kept |= more
    return kept


def _is_made_of(expression: str, kept: set[str], besides: str = "") -> bool:
    """Whether it holds a status, and nothing else that could vary."""
    for name, opening, closing in reversed(list(cpp.calls(expression))):
        if name[0] in snapshots.functions():
            blank = " " * (closing.start() - opening.end())
            expression = expression[: opening.end()] + blank + expression[closing.start() :]
    names = cpp.names(expression) - _SAYS_NOTHING - {besides}
    return bool(names) and all(name in kept or _is_status(name) for name in names)


def _is_status(name: str) -> bool:
    function = snapshots.functions().get(name)
    if function and function.returns in STATUS_TYPES:
        return name not in LAST_ERROR_FUNCTIONS
    return bool(expectations.STATUS_NAME.fullmatch(name))
