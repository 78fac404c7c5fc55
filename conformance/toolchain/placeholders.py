"""Fills the `{names}` of a shim file."""

import glob
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from conformance.support.errors import UserError, suggestion
from conformance.toolchain.locate import host_compiler

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Placeholders:
    shim: str
    folders: Mapping[str, Path]
    settings: Mapping[str, str]

    def text(self, template: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._value(found[1]), template)

    def words(self, templates: Iterable[str]) -> list[str]:
        """`{cxx}` or a setting that stands alone may be several words."""
        words = []
        for template in templates:
            name = found[1] if (found := _PLACEHOLDER.fullmatch(template)) else ""
            if name == "cxx":
                words += host_compiler("c++")
            elif name in self.settings:
                words += shlex.split(self.settings[name])
            else:
                words.append(self.text(template))
        return words

    def files(self, patterns: Iterable[str]) -> list[Path]:
        """The files that match, in the order of the patterns."""
        escaped = (_PLACEHOLDER.sub(lambda m: glob.escape(self._value(m[1])), p) for p in patterns)
        matches = (sorted(glob.glob(pattern)) for pattern in escaped)  # noqa: PTH207
        return [path for names in matches for path in map(Path, names) if path.is_file()]

    def _value(self, name: str) -> str:
        known = {**self.settings, **self.folders}
        if name not in known:
            raise UserError(
                f"the shim {self.shim} uses {{{name}}}, which stands for nothing",
                suggestion(name, known),
            )
        return str(known[name])
