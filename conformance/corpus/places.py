"""Finds the lines of a case in its file. TOML's reader keeps none, so the text is searched."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from conformance.corpus.model import Case, Place
from conformance.support.data_files import CASES, TABLES

_HEADING = re.compile(r"""^[ \t]*\[\[[ \t]*["']?case["']?[ \t]*\]\]""", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")


class _Lines:
    """Some lines of a file, each of which may have placeholders."""

    def __init__(self, path: str, text: str, first: int = 1) -> None:
        self._lines = {
            f"{path}:{n}": line.strip() for n, line in enumerate(text.split("\n"), first)
        }
        parts = {origin: _PLACEHOLDER.split(line) for origin, line in self._lines.items()}
        self._parts = {origin: own for origin, own in parts.items() if len(own) > 1 and any(own)}
        self.origins_of = cache(self._origins_of)

    def _origins_of(self, line: str) -> list[str]:
        """The lines from which a rendered one may have come. The closest kind of match wins."""
        return (
            [origin for origin, own in self._lines.items() if own == line]
            or [origin for origin, parts in self._parts.items() if _fills(parts, line)]
            or [origin for origin, own in self._lines.items() if len(line) > 2 and line in own]
        )


class CaseText:
    """The text of one `[[case]]`."""

    def __init__(self, path: str, text: str, first_line: int, whole_file: _Lines) -> None:
        self._path, self._text, self.first_line = path, text, first_line
        self._searched = [_Lines(path, text, first_line), whole_file, *_shared_lines()]

    def place(self, case: Case) -> Place:
        patterns = {name: rf"OBSERVE\(\s*{re.escape(name)}\s*," for name in case.observes}
        # A family may hold a function's name in its table, or in parts.
        written = (name for name in case.calls if name in self._text)
        patterns |= {name: rf"{name}(\{{\{{.*?\}}\}})?\(" for name in written}
        lines = {name: line for name, pattern in patterns.items() if (line := self._line(pattern))}
        return Place(self._path, self.first_line, lines, tuple(self._origins(case.whole_code)))

    def _line(self, pattern: str) -> int:
        found = re.search(pattern, self._text)
        return self.first_line + self._text.count("\n", 0, found.start()) if found else 0

    def _origins(self, code: str) -> Iterator[str]:
        """A line that stands several times is taken to be the first that is not used yet."""
        origin, used = f"{self._path}:{self.first_line}", set[str]()
        for line in map(str.strip, code.split("\n")):
            matches = (lines.origins_of(line) for lines in self._searched)
            if line and (found := next(filter(None, matches), [])):
                origin = next((one for one in found if one not in used), found[0])
                used.add(origin)
            yield origin


def case_texts(path: str, text: str, count: int) -> list[CaseText]:
    starts, whole_file = [found.start() for found in _HEADING.finditer(text)], _Lines(path, text)
    if len(starts) != count:  # They stand in an inline array.
        return [CaseText(path, text, 1, whole_file)] * count
    return [
        CaseText(path, text[start:end], text.count("\n", 0, start) + 1, whole_file)
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False)
    ]


def moved(code: str, before: Case, otherwise: str) -> Iterable[str]:
    """The origins of code that was made from another case's."""
    lines = enumerate(before.whole_code.split("\n"), start=1)
    known = {line.strip(): before.place.origin(number) for number, line in lines}
    return (known.get(line.strip(), otherwise) for line in code.split("\n"))


def _fills(parts: list[str], line: str) -> bool:
    """Whether the line has these parts in turn, with anything between them."""
    at = 0
    for part in parts:
        if (at := line.find(part.strip(), at)) < 0:
            return False
        at += len(part.strip())
    return line.startswith(parts[0].strip()) and line.endswith(parts[-1].strip())


@cache
def _shared_lines() -> list[_Lines]:
    paths = [*sorted(TABLES.glob("*/*.toml")), TABLES / "rows.toml"]
    return [_Lines(str(path.relative_to(CASES.parent)), path.read_text("utf-8")) for path in paths]
