"""Works out whether the condition of an `#if` holds. None stands for "that is not known"."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from conformance.api import macros
from conformance.records.model import Macros, Shim

ALWAYS, NEVER = "1", "0"

_NAME = re.compile(r"\bdefined\((\w+)\)|\b([A-Za-z_]\w*)\b(?!\s*\()")
_LONE = re.compile(r"!?(defined\(\w+\)|\w+)")
_AMD_TARGET = re.compile(r"__(gfx|GFX)\w+__")
# Whoever asks about HIP builds the project with its switch for HIP on.
_SWITCH_FOR_HIP = re.compile(r"(?!_)(\w+_)?(HIP|ROCM)(_ENABLED?)?")
_UNKNOWN = "unknown"
_OPERATORS: dict[str, Callable[..., int]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "+": operator.add, "-": operator.sub, "*": operator.mul,
}  # fmt: skip


def negated(condition: str) -> str:
    if not _LONE.fullmatch(condition):
        return f"!({condition})"
    return condition[1:] if condition.startswith("!") else f"!{condition}"


def is_about_platforms(condition: str) -> bool:
    names = re.findall(r"\w+", condition)
    return any(name in macros.OF_PLATFORMS or _AMD_TARGET.fullmatch(name) for name in names)


def sides_of(shim: Shim) -> dict[str, Macros]:
    """A run without macros still has its version."""
    parts = zip(macros.OF_VERSIONS, filter(None, shim.hip_version.split(".")), strict=False)
    return shim.macros or {"host": dict(parts)}


def unsettled(conditions: Iterable[str], sides: Iterable[Macros]) -> list[str] | None:
    """Those that stay open, on the side where they are fewest. None if no side gets here."""
    reached = []
    for side in sides:
        truths = {condition: truth(condition, side) for condition in conditions}
        if False not in truths.values():
            reached.append([condition for condition, holds in truths.items() if holds is None])
    return min(reached, key=len, default=None)


def truth(condition: str, known: Mapping[str, str | None]) -> bool | None:
    for _ in range(2):  # HIP_VERSION may be written in terms of its parts.
        condition = _NAME.sub(lambda found: _value_of(found, known), condition)
    return _truth(condition)


def _value_of(found: re.Match[str], known: Mapping[str, str | None]) -> str:
    name = found[1] or found[2]
    if name in known:
        value = known[name]
    elif name == "false" or (_AMD_TARGET.fullmatch(name) and known.get("__AMDGCN__", "") is None):
        value = None
    elif name == "true" or _SWITCH_FOR_HIP.fullmatch(name):
        value = ALWAYS
    else:
        return _UNKNOWN
    if value is None:
        return NEVER
    return ALWAYS if found[1] else f"({value or _UNKNOWN})"


@lru_cache(maxsize=4096)
def _truth(expression: str) -> bool | None:
    if expression.lstrip("!") == _UNKNOWN:
        return None
    from pycparser import c_parser  # Slow to import, and many projects have no need of it.

    try:
        value = _value(c_parser.CParser().parse(f"int _ = {expression};").ext[0].init)
    except (c_parser.ParseError, RecursionError, ValueError):
        return None
    return None if value is None else bool(value)


def _value(node: Any) -> int | None:
    kind = type(node).__name__
    if kind == "Constant":
        return int(node.value.rstrip("uUlL"), 0)
    if kind == "UnaryOp" and node.op == "!":
        return None if (inner := _value(node.expr)) is None else not inner
    if kind != "BinaryOp":
        return None
    operands = _value(node.left), _value(node.right)
    if node.op in ("&&", "||"):
        deciding = node.op == "||"
        if any(one is not None and bool(one) == deciding for one in operands):
            return bool(deciding)
        return None if None in operands else not deciding
    return None if None in operands or node.op not in _OPERATORS else _OPERATORS[node.op](*operands)
