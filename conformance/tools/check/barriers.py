"""Tells from a device function what its threads do around a barrier. It reads words, not types,
so it follows a pointer into a variable that is set from it, and not into another function."""

import re
from collections import defaultdict
from collections.abc import Iterator

from conformance.tools.check.calls import COMMENT

_BARRIER = re.compile(r"\b__syncthreads")
_POINTER = re.compile(r"\*[\w\s*]*?\b(\w+)\s*[,)]")
_ALIAS = re.compile(r"(?:\*|\bauto\b)[\w\s*]*?\b(\w+)\s*=\s*(?:\([^()]*\*\s*\)\s*)?&?\s*(\w+)")
_INDEX = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]"
_ACCESS = re.compile(rf"\b(\w+)\s*{_INDEX}[\w.]*\s*([-+*/|&^]?=(?!=)|\+\+|--)?")
_OWN_ARRAY = re.compile(r"(?:^|[;{}])\s*(?!\s|else\b|return\b)[\w:<> ]+?\s\w+\s*\[[^\]]+\]\s*[;,]")
_IN_STEP = re.compile(rf"\b(\w+)\s*{_INDEX}\s*[+*]?=[^;]*\b\1\s*\[[^;]*[-+][^;]*;")


def conditions_at(function: str, barrier: int) -> dict[str, str]:
    """Only the harmless answers are certain, so only those are given."""
    before, code = COMMENT.sub("", function[:barrier]), COMMENT.sub("", function)
    known = {}
    if not _exchanges_through_a_pointer(code):
        known["exchange"] = "shared-memory"
    if not re.search(r"\breturn\s*;", before):
        known["arrivals"] = "all"
    if all("__shared__" in found for found in _OWN_ARRAY.findall(before.partition("{")[2])):
        known["locals"] = "no-array"
    return known


def counts_on_lockstep(function: str) -> bool:
    """It has shared memory and no barrier at all. Or, twice with no barrier between, it updates
    volatile memory from a neighbouring cell."""
    if "volatile" not in function and "__shared__" not in function:
        return False
    stretches = re.split(r"(?i)sync|fence|barrier", COMMENT.sub("", function))
    if "volatile" not in function:
        return len(stretches) == 1 and "{" in function and "__shared__" in stretches[0]
    return any(len(_IN_STEP.findall(stretch)) > 1 for stretch in stretches)


def _exchanges_through_a_pointer(code: str) -> bool:
    """One place is written on one side of a barrier, and another is read on the other side."""
    writes, reads = defaultdict(set), defaultdict(set)
    for pointer, stretch, index, assignment in _accesses(code):
        if assignment:
            writes[pointer].add((stretch, index))
        if assignment != "=":
            reads[pointer].add((stretch, index))
    return any(
        written[0] != read[0] and written[1] != read[1]
        for pointer in writes
        for written in writes[pointer]
        for read in reads[pointer]
    )


def _accesses(code: str) -> Iterator[tuple[str, int, str, str]]:
    head, _, body = code.partition("{")
    parameters = {name: name for name in _POINTER.findall(head)}
    for alias, origin in _ALIAS.findall(body):
        if origin in parameters:
            parameters[alias] = parameters[origin]
    for stretch, text in enumerate(_BARRIER.split(body)):
        for name, index, assignment in _ACCESS.findall(text):
            if name in parameters:
                yield parameters[name], stretch, "".join([name, *index.split()]), assignment
