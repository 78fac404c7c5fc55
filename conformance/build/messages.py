"""Reads the messages of gcc, clang, nvcc and the linkers."""

import re
from collections.abc import Callable

MOST_OUTPUT = 1500

ERROR_AFTER_A_FILE = (
    r"[:(](?P<line>\d+)(?::\d+|\))?: (?:fatal |catastrophic )?error\b[^:\n]*: (?P<text>.*)$"
)
_ERROR = re.compile(
    r"^(?P<kind>piece|helper|altered):(?P<name>[\w./+-]+?)" + ERROR_AFTER_A_FILE, re.MULTILINE
)
_LABEL = re.compile(r"\b(piece|helper):([\w./+-]+?)(?::(\d+)(?::\d+)?|\((\d+)\))")
_MENTION = re.compile(r"piece:([\w./+-]+)")
_ANY_ERROR = re.compile(r"(?:\berror\b[^:\n]*: |(?=undefined (?:reference|symbol)))(.+)", re.I)
_MISSING_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no member(?: named)?) ['\"](\w+)['\"]"
    r"|['\"](\w+)['\"] (?:is undefined|was not declared|does not name|undeclared|has not been)"
)


def errors_by_piece(output: str, kind: str = "piece") -> dict[str, str]:
    """The errors that lie within each labelled piece. These are certainly that piece's."""
    found: dict[str, dict[str, None]] = {}
    for error in _ERROR.finditer(output):
        if error["kind"] == kind:
            found.setdefault(error["name"], {})[error[0]] = None
    return {name: "\n".join(lines)[:MOST_OUTPUT] for name, lines in found.items()}


def with_origins(output: str, origin: Callable[[str, str, int], str]) -> str:
    """Puts a `path:line` in place of each label. Its column goes, since the code was rewritten."""
    return _LABEL.sub(lambda found: origin(found[1], found[2], int(found[3] or found[4])), output)


def first_faulty_line(output: str, piece: str) -> int:
    return next(int(error["line"]) for error in _ERROR.finditer(output) if error["name"] == piece)


def mentioned_pieces(output: str) -> set[str]:
    """The pieces that any message names, such as one that instantiated a faulty template."""
    return set(_MENTION.findall(output))


def first_error(output: str) -> str:
    found = _ANY_ERROR.search(output)
    return (found[1] if found else output.strip().partition("\n")[0])[:300]


def missing_names(output: str) -> list[str]:
    return [next(filter(None, groups)) for groups in _MISSING_NAME.findall(output)]


def undefined_in_kernels(output: str) -> dict[int, str]:
    """For each case of a unit, by its number there, a symbol that its kernels cannot find."""
    blocks = re.findall(r"undefined (?:\w+ )?symbol: (.+)((?:\n>>> .*)+)", output)
    return {number: symbol for symbol, users in reversed(blocks) for number in case_numbers(users)}


def case_numbers(text: str) -> set[int]:
    """The cases of a unit whose kernels are named, by their numbers there."""
    # In `_ZN7case_124call`, only the length that leads a name says where its digits end.
    mangled = re.findall(r"_ZN(\d)case_(\d+)", text)
    found = [digits[: int(length) - len("case_")] for length, digits in mangled]
    return set(map(int, re.findall(r"case_(\d+)::", text) + found))


def names_in_link_errors(output: str) -> set[str]:
    """Every name that is undefined, or that refers to something undefined."""
    # GNU ld also says "in function" before a warning, such as one about deprecation.
    blocks = re.findall(
        r"(?:in function .*\n)?.*undefined (?:reference|symbol).*(?:\n>>> {2,}.*|\n>>> ref.*)*",
        output,
    )
    return {name.removeprefix("link_") for name in re.findall(r"\w+", "\n".join(blocks))}
