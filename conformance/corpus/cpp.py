"""Just enough C++ lexing to tell a case's names from its comments and strings."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
      (?P<comment>//[^\n]*|/\*.*?\*/)
    | R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)"
    | "(?:\\.|[^"\\\n])*"
    | \d[\w.']*
    | '(?:\\.|[^'\\\n])*'
    | (?P<name>[A-Za-z_]\w*)
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def tokens(code: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(code) if not token["comment"]]


def names(code: str) -> frozenset[str]:
    return frozenset(token["name"] for token in _TOKEN.finditer(code) if token["name"])


def calls(code: str) -> Iterator[tuple[re.Match[str], re.Match[str], re.Match[str]]]:
    """Each `name(...)` as its name, opening and closing tokens, innermost first."""
    opened: list[tuple[re.Match[str] | None, re.Match[str]]] = []
    previous = None
    for token in tokens(code):
        if token[0] == "(":
            opened.append((previous if previous and previous["name"] else None, token))
        elif token[0] == ")" and opened:
            name, opening = opened.pop()
            if name:
                yield name, opening, token
        previous = token


def is_balanced(code: str) -> bool:
    awaited = []
    for token in tokens(code):
        if token[0] in _CLOSER:
            awaited.append(_CLOSER[token[0]])
        elif token[0] in _CLOSER.values() and (not awaited or awaited.pop() != token[0]):
            return False
    return not awaited
