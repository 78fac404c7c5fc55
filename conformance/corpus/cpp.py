"""Just enough C++ lexing to tell a case's names from its comments and strings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from functools import cache, lru_cache
from itertools import pairwise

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
_DEPTHS = dict.fromkeys(_CLOSER, 1) | dict.fromkeys(_CLOSER.values(), -1)
_ACCESS = ("public", "protected", "private")
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*\n", re.MULTILINE)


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


def declarations(code: str) -> Iterator[str]:
    """Each with the comments before it. Together they are the whole text."""
    found = tokens(_DIRECTIVE.sub(lambda found: " " * len(found[0]), code))
    start = depth = 0
    for token, after in zip(found, [*(one[0] for one in found[1:]), ""], strict=False):
        depth += _DEPTHS.get(token[0], 0)
        is_label = token[0] == ":" and code[: token.start()].endswith(_ACCESS)
        ends_body = token[0] == "}" and after not in (";", ",", "{", "(", ".")
        if depth == 0 and (token[0] == ";" or is_label or ends_body):
            yield code[start : token.end()]
            start = token.end()
    yield code[start:]


def after_template(found: Sequence[re.Match[str]]) -> Sequence[re.Match[str]]:
    depth = 0
    for at, token in enumerate(found if found and found[0][0] == "template" else ()):
        depth += (token[0] == "<") - (token[0] == ">")
        if token[0] == ">" and depth == 0:
            return found[at + 1 :]
    return found


def declared_name(declaration: str) -> str:
    """That of a class, a namespace, an alias, a function or a variable. Empty if it has none."""
    words = [token[0] for token in after_template(tokens(declaration))]
    if words[1:3] == ["alignas", "("]:
        del words[1 : words.index(")") + 1]
    if words and words[0] in ("class", "struct", "namespace", "using"):
        return words[1]
    return next((word for word, after in pairwise(words) if after in ("(", "=")), "")
