"""Just enough C++ lexing to tell a case's names from its comments and strings."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cache, lru_cache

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


# Several rules read each case's code in turn.
@lru_cache(maxsize=32)
def tokens(code: str) -> tuple[re.Match[str], ...]:
    return tuple(token for token in _TOKEN.finditer(code) if not token["comment"])


def names(code: str) -> frozenset[str]:
    return frozenset(token[0] for token in tokens(code) if token["name"])


def matching(found: Iterable[str], patterns: tuple[str, ...]) -> set[str]:
    """The names that fit one of the patterns, in which * and ? are as in a shell."""
    return set(filter(_any_of(patterns).match, found)) if patterns else set()


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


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


def arguments(code: str, start: int, end: int) -> list[list[re.Match[str]]]:
    """The tokens of each argument in `code[start:end]`. None, if a comma may be a template's."""
    found: list[list[re.Match[str]]] = [[]]
    depth = angles = 0
    for token in (token for token in _TOKEN.finditer(code, start, end) if not token["comment"]):
        depth += (token[0] in _CLOSER) - (token[0] in _CLOSER.values())
        if depth == 0 and "<<" not in code[token.start() - 1 : token.end() + 1]:
            angles = max(angles + (token[0] == "<") - (token[0] == ">"), 0)
        if depth or token[0] != ",":
            found[-1].append(token)
        elif angles:
            return []
        else:
            found.append([])
    return found


def is_balanced(code: str) -> bool:
    awaited = []
    for token in tokens(code):
        if token[0] in _CLOSER:
            awaited.append(_CLOSER[token[0]])
        elif token[0] in _CLOSER.values() and (not awaited or awaited.pop() != token[0]):
            return False
    return not awaited
