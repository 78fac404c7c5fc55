"""Reads from a call in the source the conditions that its arguments settle."""

import re
from collections import defaultdict
from collections.abc import Mapping

from conformance.api import roles
from conformance.corpus import conditions
from conformance.profiles import names

_REACH = 2000
_OPENING = re.compile(r"\s*\(")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|[^"/()\[\]{},]+|.', re.DOTALL)
_CAST = re.compile(r"\(\s*(?:const\s+)?[\w: ]+\*+\s*\)|\w+_cast\s*<[^<>]*>")
_PLAIN_POINTER = re.compile(r"&?([\w.>-]+)(?:\+(.+)|\[(.+)\])?")
_NOTHING = {"0", "NULL", "nullptr", "hipStreamDefault"}
_STATEMENT_START = re.compile(r"(?:[;{}]|\(\s*void\s*\)|\belse|\n\s*#[^\n]*(?<!\\)\n)\s*$")
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


def arguments(text: str, name_end: int) -> list[str] | None:
    """None unless a whole list of arguments follows the name."""
    if not (opening := _OPENING.match(text, name_end)):
        return None
    found, depth = [""], 1
    for match in _PIECE.finditer(text, opening.end(), opening.end() + _REACH):
        piece = match[0]
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if depth == 0:
            return [one.strip() for one in found if one.strip()]
        if piece == "," and depth == 1:
            found.append("")
        elif not piece.startswith(("//", "/*")):
            found[-1] += piece
    return None


def allocated_variables(text: str) -> dict[str, str]:
    """The kind of memory of each variable that a file allocates in one way, and never assigns."""
    kinds = defaultdict(set)
    makers = conditions.memory_makers()
    for found in re.finditer(rf"(?:{'|'.join(makers)})\b", text):
        if given := arguments(text, found.end()):
            kinds[_bare(given[0]).lstrip("&")].add(makers[found[0]])
    assigned = set(re.findall(r"\b(\w+) *= *+(?!=|0\b|NULL|nullptr)", text)) if kinds else set()
    return {
        name: kind
        for name, (kind, *others) in kinds.items()
        if not others and re.split(r"\W", name)[-1] not in assigned
    }


def conditions_of(
    function: str, text: str, span: tuple[int, int], allocated: Mapping[str, str]
) -> dict[str, str]:
    if (given := arguments(text, span[1])) is None:
        return {}
    before = COMMENT.sub("", text[max(0, span[0] - _REACH // 4) : span[0]])
    known = {"status": "ignored"} if _STATEMENT_START.search(before) else {}
    for role, position in roles.roles(function).items():
        argument = given[position] if position < len(given) else "0"
        if role == "stream" and argument in _NOTHING:
            known[role] = "null"
        elif role == "size" and argument == "0" and position < len(given):
            known[role] = "zero"
        elif role in ("memory", "source", "destination"):
            known = _with_memory(known, role, argument, allocated)
    flags = _flags(function, given)
    if flags is not None:
        known[conditions.FLAGS] = " ".join(flags)
    if direction := conditions.direction_of(flags or ()):
        known["direction"] = direction
    return known


def _with_memory(
    known: dict[str, str], role: str, argument: str, allocated: Mapping[str, str]
) -> dict[str, str]:
    found = _PLAIN_POINTER.fullmatch(_bare(argument))
    if not found or found[1] not in allocated:
        return known
    offset = found[2] or found[3] or "0"
    known = known | {role: allocated[found[1]]}
    if role == "memory" and offset.isdigit():
        known["pointer"] = "interior" if int(offset) else "base"
    return known


def _flags(function: str, given: list[str]) -> list[str] | None:
    """None unless each of its enums and flags is written out in the call."""
    positions = roles.choices(function)
    if not positions or roles.has_unknown_flags(function):
        return None
    words = [w for p in positions if p < len(given) for w in _bare(given[p]).split("|") if w != "0"]
    return words if names.constants().issuperset(words) else None


def _bare(argument: str) -> str:
    return re.sub(r"[\s()]", "", _CAST.sub("", argument))
