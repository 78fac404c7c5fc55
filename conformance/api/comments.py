"""Takes two facts from the headers' Doxygen comments: a function's area and its return codes."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.api.model import Function
from conformance.support import files
from conformance.support.data_files import SNAPSHOTS

_PIECE = re.compile(r"/\*.*?\*/|//[^\n]*|\b(hip\w+)\s*\(", re.DOTALL)
_GROUP_MARK = re.compile(r"@(?:defgroup|addtogroup)\s+(\w+)|@([{}])")
_RETURNS = re.compile(r"@returns?\b(.*?)(?=\s@|$)", re.DOTALL)
_CODE = re.compile(r"\b(hipSuccess|hipError[A-Z]\w+|HIPRTC_[A-Z_]+)\b")


class _Areas(Struct, forbid_unknown_fields=True):
    format: int
    groups: dict[str, list[str]]
    names: dict[str, str]

    def of(self, function: str, group: str) -> str:
        by_name = [area for pattern, area in self.names.items() if re.search(pattern, function)]
        by_group = [area for area, groups in self.groups.items() if group in groups]
        return next(iter(by_name or by_group), "other")


def with_documented_facts(
    functions: Sequence[Function], include: Path, headers: Sequence[str]
) -> list[Function]:
    facts: dict[str, tuple[str, tuple[str, ...]]] = {}
    for header in headers:
        facts |= _scan((include / header).read_text("utf-8", "replace"))
    areas, documented = files.read_toml(SNAPSHOTS / "areas.toml", _Areas, 1), []
    for function in functions:
        group, codes = facts.get(function.name, ("", ()))
        documented.append(replace(function, area=areas.of(function.name, group), codes=codes))
    return documented


def _scan(header: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each function's innermost group, and the codes in the comment before it."""
    facts: dict[str, tuple[str, tuple[str, ...]]] = {}
    groups, opening, comment = [""], "", ""
    for piece in _PIECE.finditer(header):
        if name := piece[1]:
            codes = _CODE.findall(" ".join(_RETURNS.findall(comment)))
            facts.setdefault(name, (groups[-1], tuple(dict.fromkeys(codes))))
            comment = ""
        elif piece[0].startswith("/*"):
            comment = piece[0]
            for group, brace in _GROUP_MARK.findall(comment):
                if group:
                    opening = group
                elif brace == "{":
                    groups.append(opening or groups[-1])
                    opening = ""
                elif len(groups) > 1:
                    groups.pop()
    return facts
