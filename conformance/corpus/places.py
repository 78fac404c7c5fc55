"""Finds the lines of a case in its file. TOML's reader keeps none, so the text is searched."""

import re
from collections.abc import Iterable

from conformance.corpus.model import Place

_HEADING = re.compile(r"""^[ \t]*\[\[[ \t]*["']?case["']?[ \t]*\]\]""", re.MULTILINE)


class CaseText:
    """The text of one `[[case]]`."""

    def __init__(self, path: str, text: str, first_line: int) -> None:
        self._path, self._text, self.first_line = path, text, first_line

    def place(self, observations: Iterable[str], calls: Iterable[str]) -> Place:
        patterns = {name: rf"OBSERVE\(\s*{re.escape(name)}\s*," for name in observations}
        # A family may hold a function's name in its table, or in parts.
        written = (name for name in calls if name in self._text)
        patterns |= {name: rf"{name}(\{{\{{.*?\}}\}})?\(" for name in written}
        lines = {name: self._line(pattern) for name, pattern in patterns.items()}
        starts = {key: self._start_of(key) for key in ("globals", "code")}
        return Place(self._path, self.first_line, {k: n for k, n in (lines | starts).items() if n})

    def _start_of(self, key: str) -> int:
        """Zero where a template's own statements make the rendered lines differ from these."""
        found = re.search(rf"(?ms)^{key}\s*=\s*('''|\"\"\")(\n?)(.*?)\1", self._text)
        if not found or "{%" in found[3]:
            return 0
        return self.first_line + self._text.count("\n", 0, found.start(3))

    def _line(self, pattern: str) -> int:
        found = re.search(pattern, self._text)
        return self.first_line + self._text.count("\n", 0, found.start()) if found else 0


def case_texts(path: str, text: str, count: int) -> list[CaseText]:
    starts = [found.start() for found in _HEADING.finditer(text)]
    if len(starts) != count:  # They stand in an inline array.
        return [CaseText(path, text, 1)] * count
    return [
        CaseText(path, text[start:end], text.count("\n", 0, start) + 1)
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False)
    ]
