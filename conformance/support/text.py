"""Words for output. A stranger's text stays text, wherever it is shown."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A lone underscore within a word marks nothing up, and C names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~#!$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_LINK_STARTS = re.compile(r"(?<=\w):(?=//)|@|(?<=www)\.|(?<=mailto):")


def one_line(text: str) -> str:
    """Safe for a terminal."""
    return _CONTROL.sub(_escaped, " ".join(text.split()))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def markdown(text: str) -> str:
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = _MARKUP.sub(lambda found: "\\" + found[0], text)
    # GitHub makes links of bare addresses, unless something invisible is in the way.
    return _LINK_STARTS.sub(lambda found: found[0] + "&#8203;", text)


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[*map(markdown, heading)], ["---"] * len(heading)]
    lines += ([*map(markdown, row)] for row in rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def fenced(text: str, language: str = "") -> str:
    """A block of Markdown that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = (_CONTROL.sub(_escaped, line.expandtabs()) for line in text.rstrip().split("\n"))
    return "\n".join([fence + language, *lines, fence])


def _escaped(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def spreadsheet_cell(text: str) -> str:
    text = one_line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
