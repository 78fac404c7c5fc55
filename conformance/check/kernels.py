"""Finds the names of the device API that only their place tells from the host's, such as `sinf`."""

import re

from conformance.api.device import snapshots
from conformance.check import lexer

DEVICE_QUALIFIERS = ("__global__", "__device__")

_FOREIGN = re.compile(r"(?:\.|->|(?<!\bstd)(?<!\bcg)(?<!\bcooperative_groups)(?<=[\w>])::)\s*$")
_REACH = 40
_CALLED = re.compile(r"\s*(?:<[^(){};]*>\s*)?\(")


def names_in_function(text: str, start: int) -> tuple[list[lexer.Token], int]:
    """Those between a qualifier at `start` and the end of what it qualifies, and where that is."""
    depth, known = 0, snapshots.names()
    found: list[lexer.Token] = []
    for token in lexer.all_c_tokens(text, start):
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0 and token.text in ("}", ";"):
            return found, token.end
        name = known.get(token.text) if token.kind == "name" else None
        if name is None or lexer.is_found_anywhere(token.text):
            continue
        if _FOREIGN.search(text[max(0, token.start - _REACH) : token.start]):
            continue
        # Outside the body, a name that is followed by brackets is the one being defined.
        if not name.overloads[0].returns or (depth and _CALLED.match(text, token.end)):
            found.append(token)
    return found, len(text)
