"""Reads device functions: the names that only their place tells from the host's, such as `sinf`,
and the conditions under which the device API is called there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from conformance.api.device import snapshots
from conformance.corpus.conditions import TYPE
from conformance.profiles import constructs
from conformance.tools.check import barriers, calls, lexer, operands, spotting
from conformance.tools.check.branches import Branches

DEVICE_QUALIFIERS = ("__global__", "__device__")

_FOREIGN = re.compile(r"(?:\.|->|(?<!\bstd)(?<!\bcg)(?<!\bcooperative_groups)(?<=[\w>])::)\s*$")
_REACH = 40
_CALLED = re.compile(r"\s*(?:<[^(){};]*>\s*)?\(")
_ASSEMBLY = ("asm", "__asm", "__asm__")
# The subjects of cases that are not named as the source names them.
_SUBJECTS = {
    "new": "new-and-delete",
    "virtual": "classes",
    "tiled_partition": "thread_block_tile",
    "coalesced_threads": "coalesced_group",
}


@dataclass(frozen=True)
class DeviceFunction:
    start: int = 0
    end: int = 0
    names: tuple[lexer.Token, ...] = ()
    """Of the device API, and those of kind `construct`."""


def read_function(text: str, start: int, branches: Branches | None = None) -> DeviceFunction:
    """From a qualifier at `start` to the end of what it qualifies."""
    depth, known = 0, snapshots.names()
    found: list[lexer.Token] = []
    for token in lexer.all_c_tokens(text, start, branches):
        if token.kind != "name":
            continue
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0 and token.text in ("}", ";"):
            if barriers.counts_on_lockstep(text[start : token.end]):
                found.append(
                    lexer.Token("construct", constructs.LOCKSTEP, start, start, token.guards)
                )
            return DeviceFunction(start, token.end, tuple(found))
        if subject := _subject(token, text, depth):
            found.append(subject)
        name = known.get(token.text)
        if name is None or lexer.is_found_anywhere(token.text):
            continue
        if _FOREIGN.search(text[max(0, token.start - _REACH) : token.start]):
            continue
        # Outside the body, a name that is followed by brackets is the one being defined.
        if not name.overloads[0].returns or (depth and _CALLED.match(text, token.end)):
            found.append(token)
    return DeviceFunction(start, len(text), tuple(found))


def conditions_of(
    token: lexer.Token, text: str, function: DeviceFunction, aliases: Mapping[str, str]
) -> dict[str, str]:
    name, given = snapshots.names().get(token.text), calls.arguments(text, token.end)
    if name is None or given is None:
        return {}
    known, is_within = {}, token.start < function.end
    position = name.deciding_position
    if position is not None and position < len(given) and is_within:
        before = text[0 if operands.is_a_member(given[position]) else function.start : token.start]
        if type_ := operands.type_of(given[position], before, aliases):
            known[TYPE] = type_
    if token.text.startswith("__shfl"):
        widths = given[len(name.overloads[0].parameters) - 1 :]
        if widths in ([], ["warpSize"]):
            known["lanes"] = "warp"
    elif token.text.startswith("__syncthreads") and is_within:
        known |= barriers.conditions_at(
            text[function.start : function.end], token.start - function.start
        )
    return known


def _subject(token: lexer.Token, text: str, depth: int) -> lexer.Token | None:
    """What a keyword or a type stands for."""
    if token.text in _ASSEMBLY and depth and (kind := spotting.of_assembly(text, token.end)):
        return token._replace(kind="construct", text=kind)
    if token.text == "double":
        return token._replace(kind="construct", text=constructs.DOUBLES_IN_KERNELS)
    if token.text == "new" and _CALLED.match(text, token.end):
        return token._replace(text="placement-new")
    return token._replace(text=_SUBJECTS[token.text]) if token.text in _SUBJECTS else None
