"""Reads device functions: the names that only their place tells from the host's, such as `sinf`,
and the conditions under which the device API is called there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from conformance.api.device import snapshots
from conformance.check import calls, constructs, lexer, operands
from conformance.check.branches import Branches

DEVICE_QUALIFIERS = ("__global__", "__device__")

_FOREIGN = re.compile(r"(?:\.|->|(?<!\bstd)(?<!\bcg)(?<!\bcooperative_groups)(?<=[\w>])::)\s*$")
_REACH = 40
_CALLED = re.compile(r"\s*(?:<[^(){};]*>\s*)?\(")
_ASSEMBLY = ("asm", "__asm", "__asm__")
_POINTER = re.compile(
    r"[(,]\s*(?!\s|const\b)[\w:<> ]+?(?<!const )(?<!const)\*[\w\s*]*?\b(\w+)\s*(?=[,)])"
)
_STORE = re.compile(r"\s*(\[(?:[^\[\]]|\[[^\[\]]*\])*\][\w.]*)?\s*([-+*/|&^]?=(?!=)|\+\+|--)?")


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
            return DeviceFunction(start, token.end, tuple(found))
        if construct := _construct(token, text, depth):
            found.append(token._replace(kind="construct", text=construct))
        name = known.get(token.text)
        if name is None or lexer.is_found_anywhere(token.text):
            continue
        if _FOREIGN.search(text[max(0, token.start - _REACH) : token.start]):
            continue
        # Outside the body, a name that is followed by brackets is the one being defined.
        if not name.overloads[0].returns or (depth and _CALLED.match(text, token.end)):
            found.append(token)
    return DeviceFunction(start, len(text), tuple(found))


def names_in_function(text: str, start: int) -> tuple[list[lexer.Token], int]:
    """Those between a qualifier at `start` and the end of what it qualifies, and where that is."""
    function = read_function(text, start)
    return [token for token in function.names if token.kind == "name"], function.end


def conditions_of(
    token: lexer.Token, text: str, function: DeviceFunction, aliases: Mapping[str, str]
) -> dict[str, str]:
    name, given = snapshots.names().get(token.text), calls.arguments(text, token.end)
    if name is None or given is None:
        return {}
    known, is_within = {}, token.start < function.end
    position = name.deciding_position
    if position is not None and position < len(given) and is_within:
        before = text[function.start : token.start]
        if type_ := operands.type_of(given[position], before, aliases):
            known["type"] = type_
    if token.text.startswith("__shfl"):
        widths = given[len(name.overloads[0].parameters) - 1 :]
        if widths in ([], ["warpSize"]):
            known["lanes"] = "warp"
    elif token.text.startswith("__syncthreads") and is_within:
        if not _may_share_global_memory(text[function.start : function.end]):
            known["exchange"] = "shared-memory"
    return known


def _construct(token: lexer.Token, text: str, depth: int) -> str:
    if token.text in _ASSEMBLY and depth:
        return constructs.of_assembly(text, token.end)
    return constructs.DOUBLES_IN_KERNELS if token.text == "double" else ""


def _may_share_global_memory(function: str) -> bool:
    """It both writes and reads through one of its pointers, or hands one on."""
    head, _, body = function.partition("{")
    for pointer in _POINTER.findall(head):
        is_read = is_written = False
        for use in re.finditer(rf"\b{pointer}\b{_STORE.pattern}", body):
            index, assignment = use.groups()
            is_written |= not index or bool(assignment)
            is_read |= not index or assignment != "="
        if is_read and is_written:
            return True
    return False
