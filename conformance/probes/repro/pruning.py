"""Takes out of C++ the declarations that a program never names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.corpus import cpp

_RECORDS = ("class", "struct")
_ATTRIBUTES = ("__attribute__", "__launch_bounds__", "alignas", "decltype")


@dataclass(frozen=True)
class _Piece:
    text: str
    needs: frozenset[str] = frozenset()
    """It is kept once all of these are named: its own name, and that of its class."""


def pruned(libraries: Sequence[str], program: str) -> list[str]:
    """It goes by names alone, so it keeps every overload, constructor, operator and variable."""
    pieces = [list(_pieces(library)) for library in libraries]
    named, waiting = set(cpp.names(program)), [piece for own in pieces for piece in own]
    while ready := [piece for piece in waiting if piece.needs <= named]:
        waiting = [piece for piece in waiting if not piece.needs <= named]
        named.update(*(cpp.names(piece.text) for piece in ready))
    kept = ("".join(piece.text for piece in own if piece.needs <= named) for own in pieces)
    return [text.strip("\n") for text in kept]


def _pieces(code: str, record: str = "") -> Iterator[_Piece]:
    around = frozenset([record] if record else [])
    for text in cpp.declarations(code):
        tokens = cpp.after_template(cpp.tokens(text))
        words = [token[0] for token in tokens]
        # Blank lines between members only make a report longer.
        text = re.sub(r"\A\n+", "\n", text) if record else text
        if "#" in words or not words:
            yield _Piece(text, around)
        elif words[0] in _RECORDS and words[-2:] == ["}", ";"] and not record:
            start, end = tokens[words.index("{")].end(), tokens[-2].start()
            name = words[words.index(")") + 1] if words[1] in _ATTRIBUTES else words[1]
            yield _Piece(text[:start], frozenset([name]))
            yield from _pieces(text[start:end], name)
            yield _Piece(text[end:], frozenset([name]))
        else:
            name = _function_name(words)
            # A range-based loop, or a container, calls these without naming them.
            is_implied = record and name in ("begin", "end")
            yield _Piece(text, around | {name} if name and not is_implied else around)


def _function_name(words: Sequence[str]) -> str:
    """Empty unless the words define a function that is only ever called by its name."""
    if words[-1] != "}" or "(" not in words:
        return ""
    head = words[: words.index("(")]
    is_plain = {"operator", "=", "{", "namespace"}.isdisjoint(head)
    return head[-1] if is_plain and head[-1].isidentifier() and head[-1] not in _ATTRIBUTES else ""
