"""Lexers for the C family and Cython, which yield only the tokens that can matter to a scan.

Each knows every comment and literal of its language. Everything else is skipped inside the regular
expression engine, which is what makes a million lines take seconds.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from conformance.profiles.usage import Guards
from conformance.tools.check.branches import Branches

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]++|\\.)*+'"
_NUMBER = r"\d(?:'?\w|\.)*+"
_SPACE = r"(?:[ \t\f]|\\\n|/\*.*?\*/)*+"
_PREFIXES = r"hip(?!::)|HIP|__|atomic|warpSize|dlv?sym|gcnArch"
_NAME = rf"(?:{_PREFIXES})\w*+"


def _c_lexer(name: str, plain_code: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
    (?:(?!\A)(?:{plain_code})*+)?
    (?: //(?:[^\n\\]++|\\.)*+ | /\*.*?(?:\*/|\Z)
      | (?:\n|\A)[ \t]*+\#{_SPACE}(?:
            (?:include|import){_SPACE}[<"](?P<include>[^>"\n]*+)[>"]
          | (?P<directive>(?:if|elif|else|endif|undef)\w*+)
          | (?P<error>error\b[^\n]*+) | warning\b[^\n]*+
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
_REST_OF_LINE = re.compile(r"(?:[^\n\\]++|\\.)*+", re.DOTALL)
_GUARD_OF_A_HEADER = re.compile(r"\s*(\w+)[^\n]*\n\s*#\s*define\s+\1\b")


class Token(NamedTuple):
    kind: str
    """`name`, `string`, `include`, `defined`, `launch`, `error`, or `chain` for an `#if` whose
    every branch is for some platform. The guards of that say when no branch is taken."""
    text: str
    start: int
    end: int
    guards: Guards = ()


def is_found_anywhere(name: str) -> bool:
    """Whether `c_tokens` yields it."""
    return bool(re.fullmatch(_NAME, name))


def cython_tokens(source: str) -> Iterator[Token]:
    for found in _CYTHON.finditer(source):
        if kind := found.lastgroup:
            yield Token(kind, found[kind], *found.span(kind))


def c_tokens(source: str, branches: Branches | None = None) -> Iterator[Token]:
    """Leaves out what `#if 0` and its kin rule out. Any other condition may hold."""
    return _live_tokens(_C, source, 0, branches or Branches())


def all_c_tokens(source: str, start: int, branches: Branches | None = None) -> Iterator[Token]:
    """Every name, brace and semicolon counts as a name, which is far slower."""
    return _live_tokens(_ALL_OF_C, source, start, branches or Branches())


def _live_tokens(
    lexer: re.Pattern[str], source: str, start: int, branches: Branches
) -> Iterator[Token]:
    for found in lexer.finditer(source, start):
        kind = found.lastgroup
        if kind == "directive":
            yield from _follow(found, branches)
        elif kind and kind != "delimiter" and branches.are_live:
            if kind == "defined":
                branches.define(found[kind], _rest_of_line(found))
            yield Token(kind, found[kind], *found.span(kind), branches.guards)


def _follow(found: re.Match[str], branches: Branches) -> Iterator[Token]:
    directive, text = found["directive"], _rest_of_line(found)
    if directive == "ifndef" and _GUARD_OF_A_HEADER.match(found.string, found.end()):
        branches.open("if", "1", found.end())
    elif directive.startswith("if"):
        branches.open(directive, text, found.end())
    elif directive.startswith("el"):
        branches.turn(directive, text)
    elif directive == "undef":
        branches.undefine(text.strip())
    elif (chain := branches.close()) and branches.are_live:
        yield Token("chain", "", chain[0], chain[0], chain[1])


def _rest_of_line(found: re.Match[str]) -> str:
    rest = _REST_OF_LINE.match(found.string, found.end())
    return rest[0] if rest else ""
