"""Lexers for the C family and Cython, which yield only the tokens that can matter to a scan.

Each knows every comment and literal of its language. Everything else is skipped inside the regular
expression engine, which is what makes a million lines take seconds.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]++|\\.)*+'"
_NUMBER = r"\d(?:'?\w|\.)*+"
_SPACE = r"(?:[ \t\f]|\\\n|/\*.*?\*/)*+"
_PREFIXES = r"hip(?!::)|HIP|__|atomic|warpSize|dlv?sym"
_NAME = rf"(?:{_PREFIXES})\w*+"


def _c_lexer(name: str, plain_code: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
    (?:(?!\A)(?:{plain_code})*+)?
    (?: //(?:[^\n\\]++|\\.)*+ | /\*.*?(?:\*/|\Z)
      | (?:\n|\A)[ \t]*+\#{_SPACE}(?:
            (?:include|import){_SPACE}[<"](?P<include>[^>"\n]*+)[>"]
          | (?P<directive>(?:if|elif|else|endif)\w*+)
          | (?:error|warning)\b[^\n]*+
          | define{_SPACE}(?P<defined>\w++))
      | (?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=delimiter)"|\Z)
      | (?P<string>{_STRING}) | {_CHARACTER}
      | operator\s*+<< | (?P<launch><<<(?!<)) | <<<<++
      | (?P<name>{name}) | {_NUMBER} | \w++ | . | \Z
    )
    """,
        re.VERBOSE | re.DOTALL,
    )


_C = _c_lexer(
    _NAME,
    rf"""[^\w"'/<\n]++ | \n(?![ \t]*+\#) | {_NUMBER}
       | (?!{_PREFIXES}|operator|(?:u8|[uUL])?R")\w++""",
)
_ALL_OF_C = _c_lexer(r"[A-Za-z_]\w*+|[{};]", r"""[^\w"'/<\n{};]++""")
_CYTHON = re.compile(
    rf"""
      \#[^\n]*+
    | \bextern\s++from\s++["']<?(?P<include>[^"'>\n]*+)>?["']
    | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z) | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
    | (?P<string>{_STRING}|{_CHARACTER})
    | (?P<name>{_NAME}) | \w++
    """,
    re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(
    rf"[ \t(]*+(?P<not>!)?[ \t]*+(?P<value>0|1|false|true)[uUlL]*\b[ \t)]*+{_SPACE}"
    r"(?:$|//|(?P<and>&&)(?![^\n]*\|\|))",
    re.MULTILINE,
)


class Token(NamedTuple):
    kind: str
    """`name`, `string`, `include`, `defined` or `launch`."""
    text: str
    start: int
    end: int


def is_found_anywhere(name: str) -> bool:
    """Whether `c_tokens` yields it."""
    return bool(re.fullmatch(_NAME, name))


def cython_tokens(source: str) -> Iterator[Token]:
    for found in _CYTHON.finditer(source):
        if kind := found.lastgroup:
            yield Token(kind, found[kind], *found.span(kind))


def c_tokens(source: str) -> Iterator[Token]:
    """Leaves out what `#if 0` and its kin rule out. Any other condition may hold."""
    return _live_tokens(_C, source, 0)


def all_c_tokens(source: str, start: int) -> Iterator[Token]:
    """Every name, brace and semicolon counts as a name, which is far slower."""
    return _live_tokens(_ALL_OF_C, source, start)


def _live_tokens(lexer: re.Pattern[str], source: str, start: int) -> Iterator[Token]:
    branches = _Branches()
    for found in lexer.finditer(source, start):
        kind = found.lastgroup
        if kind == "directive":
            branches.follow(found[kind], _CONDITION.match(source, found.end()))
        elif kind and kind != "delimiter" and branches.are_live:
            yield Token(kind, found[kind], *found.span(kind))


class _Branches:
    def __init__(self) -> None:
        self._open: list[tuple[bool, bool]] = []
        """For each conditional: is this branch live, and has one surely been taken?"""
        self.are_live = True

    def follow(self, directive: str, condition: re.Match[str] | None) -> None:
        truth = _truth(condition) if directive in ("if", "elif") else None
        if directive.startswith("if"):
            self._open.append((truth is not False, truth is True))
        elif self._open:
            _, was_taken = self._open.pop()
            if directive != "endif":
                self._open.append((not was_taken and truth is not False, was_taken or bool(truth)))
        self.are_live = all(is_live for is_live, _ in self._open)


def _truth(condition: re.Match[str] | None) -> bool | None:
    if condition is None:
        return None
    truth = (condition["value"] in ("1", "true")) != bool(condition["not"])
    return None if truth and condition["and"] else truth
