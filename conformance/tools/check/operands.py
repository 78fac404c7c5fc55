"""Tells from the source, where that is plain, which overload of a device function is called."""

import re
from collections.abc import Mapping
from functools import cache

from conformance.api.device import snapshots
from conformance.api.device.model import plain_type

_WORDS = r"(?:unsigned|signed|long|short|char|int|float|double)"
_ARITHMETIC = rf"{_WORDS}(?:\s+{_WORDS})*+"
_QUALIFIERS = r"(?:[\s*&]|\b(?:const|volatile|__restrict(?:__)?)\b)*+"
_ALIASES = {
    "size_t": "unsigned long", "uintptr_t": "unsigned long", "uint64_t": "unsigned long",
    "ulong": "unsigned long", "int64_t": "long", "ptrdiff_t": "long", "uint32_t": "unsigned",
    "uint": "unsigned", "int32_t": "int", "uint16_t": "unsigned short", "int16_t": "short",
    "ushort": "unsigned short", "uint8_t": "unsigned char", "half": "__half", "half2": "__half2",
}  # fmt: skip
_LITERALS = {r"\d+": "int", r"\d+[uU]": "unsigned", r"[\d.]+f": "float", r"\d*\.\d*": "double"}
_INDEXED = re.compile(r"&?\s*\(?\s*([A-Za-z_]\w*)\s*((?:\[.*\])*)\s*\)?\s*(\+.*)?", re.DOTALL)
_OWNER = re.compile(r"(?:^|(?<=^&))\w+(?:\[[^\]]*\])*(?:\.|->)")


def is_a_member(argument: str) -> bool:
    return bool(_OWNER.search(argument))


def types_named(text: str) -> set[str]:
    """Comments count too, since a type too many only leaves a question open."""
    return {_usual(spelling) for spelling in set(_any_type().findall(text))}


def aliases_in(text: str) -> dict[str, str]:
    """The names that a file gives to plain types, but for those that it gives to several."""
    type_ = _any_type().pattern
    pairs = {(name, kind) for kind, name in re.findall(rf"typedef\s+({type_})\s+(\w+)\s*;", text)}
    pairs |= set(re.findall(rf"(?:using|define)\s+(\w+)[ =]+({type_})[ ;]*$", text, re.MULTILINE))
    given = [name for name, _ in pairs]
    return {name: _usual(kind) for name, kind in pairs if given.count(name) == 1}


def type_of(argument: str, before: str, aliases: Mapping[str, str]) -> str:
    """`before` is the function up to the call, or for a member the file.

    Empty where it takes a compiler to tell."""
    for pattern, type_ in _LITERALS.items():
        if re.fullmatch(pattern, argument):
            return type_
    spelling = "|".join([_any_type().pattern, *(rf"\b{name}\b" for name in aliases)])
    cast = rf"(?:\(|\w+_cast\s*<)\s*(?:const\s+|volatile\s+)*({spelling})\s*\*\s*[)>]"
    if found := re.match(cast, argument):
        return aliases.get(found[1]) or _usual(found[1])
    if not (found := _INDEXED.fullmatch(_OWNER.sub("", argument))):
        return ""
    # It may be declared in a list, as `y` is in `uint32_t x, *y;`.
    earlier = rf"(?:{_QUALIFIERS}\w+(?:\[[^\]]*\])*\s*,)*?"
    declarator = rf"{earlier}({_QUALIFIERS})\b{found[1]}\s*[,;)=\[]"
    declared = re.findall(rf"({spelling}|\b(?!return|const\b)[A-Za-z_]\w*>?){declarator}", before)
    if _OWNER.search(argument) and len({kind for kind, _ in declared}) > 1:
        return ""
    known = [one for one in declared if re.fullmatch(spelling, one[0])]
    # A sum has the type of its first term only if that is an address.
    if not known or (found[3] and (found[2] or "*" not in known[-1][1])):
        return ""
    return aliases.get(known[-1][0]) or _usual(known[-1][0])


def _usual(spelling: str) -> str:
    return _ALIASES.get(spelling) or plain_type(spelling)


@cache
def _any_type() -> re.Pattern[str]:
    overloads = (one for name in snapshots.names().values() for one in name.overloads)
    taken = {plain_type(parameter) for one in overloads for parameter in one.parameters}
    named = {one for one in taken if one.isidentifier() and not re.fullmatch(f"{_WORDS}|void", one)}
    return re.compile(rf"\b(?:{'|'.join(sorted({*named, *_ALIASES}))}|{_ARITHMETIC})\b")
