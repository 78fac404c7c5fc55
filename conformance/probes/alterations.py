"""The ways to alter an argument, chosen from its type and its name in the snapshot."""

import re
from dataclasses import dataclass
from functools import cache

from conformance.api import snapshots
from conformance.api.hard_values import TESTS, hard_values
from conformance.api.model import Function, Parameter
from conformance.api.parameters import is_address, is_size, plain_type


@dataclass(frozen=True)
class Alteration:
    position: int
    words: str
    code: str
    """A C++ statement, in which `{}` stands for the argument."""


def alterations(function: Function) -> list[Alteration]:
    return [
        Alteration(position, words, code)
        for position, parameter in enumerate(function.parameters)
        for words, code in _ways(parameter)
    ]


def value_tests(function: Function) -> list[tuple[int, str, str]]:
    """For each hard value: its position, `parameter:kind`, and the C++ that tells it."""
    return [
        (position, f"{parameter.name}:{kind}", TESTS[kind])
        for position, parameter in enumerate(function.parameters)
        for kind in hard_values(parameter)
    ]


def _ways(parameter: Parameter) -> list[tuple[str, str]]:
    """Each gives a call that a careless shim could have made. Null is the last resort."""
    kind = plain_type(parameter)
    is_pointer, pointee = kind.endswith("*"), kind.removesuffix("*")
    if kind == "hipStream_t":
        return [("another stream", "{} = probe::another_stream();")]
    if is_address(parameter):
        return [("a byte further on", "probe::move_on({});")]
    is_output = is_pointer and not parameter.declaration.startswith("const")
    unwritten = [("left unwritten", "undo.keep({});")] if is_output else []
    if fields := _plain_fields().get(pointee):
        whole = "{}" if is_pointer else "&{}"
        return [*unwritten, *((f"{name} reset", _reset(whole, name)) for name in fields)]
    if is_pointer and "(" not in kind:
        return [
            *unwritten,
            ("its first element zeroed", "undo.keep({}); if ({}) probe::zero(*{});"),
        ]
    if is_size(parameter):
        return [("shortened", "if ({} > 0) --{};"), ("halved", "{} /= 2;")]
    return [("zeroed", "probe::zero({});")]


def _reset(whole: str, field: str) -> str:
    reset = f"[](const auto& s) -> decltype((void)&s.{field}) {{ probe::zero(s.{field}); }}"
    return f"probe::reset_field(undo, {whole}, {reset});"


@cache
def _plain_fields() -> dict[str, list[str]]:
    """For each struct, its fields. Addresses, which every case needs, only if it has no others."""
    found = {}
    for one in (one for one in snapshots.newest().types if one.fields):
        named = [f for f in one.fields if f.name and not re.search("reserved|pad", f.name, re.I)]
        plain = [f for f in named if "*" not in f.declaration or "{" in f.declaration]
        found[one.name] = found[one.tag] = [field.name for field in plain or named]
    return found
