"""Reads the C++ that cases share.

A probe gets only the helpers that its cases name, and never a whole header. One function that a
shim lacks would otherwise keep every case of that header's topic from compiling.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from conformance.corpus import cpp
from conformance.corpus.model import Helper
from conformance.support import files
from conformance.support.errors import UserError

FOLDER = "helpers"
_DIRECTIVES = re.compile(r"(?s).*^#[^\n]*\n", re.MULTILINE)
_SYSTEM_INCLUDE = re.compile(r"^#include <.*>\n", re.MULTILINE)


def helper_files(root: Path) -> list[Path]:
    return sorted(root.glob(f"{FOLDER}/*.h"))


def shipped_helpers(root: Path) -> dict[str, Helper]:
    """Each class, function, alias and constant of a header is one. Overloads stand together."""
    found: dict[str, Helper] = {}
    for path in helper_files(root):
        for name, helper in _definitions(path):
            earlier = found.get(name)
            found[name] = replace(earlier, code=earlier.code + helper.code) if earlier else helper
    return found


def with_own_helpers(shipped: Mapping[str, Helper], paths: list[Path]) -> dict[str, Helper]:
    """A user's file is one helper, which has the file's name."""
    found = dict(shipped)
    for path in paths:
        if path.stem in found:
            raise UserError(f"{path}: there is a helper of that name already", "rename it")
        found[path.stem] = Helper(files.read_text(path, files.MOST_TOML_BYTES), _shown(path))
    return found


def _definitions(path: Path) -> Iterator[tuple[str, Helper]]:
    text = path.read_text("utf-8")
    top = found[0] if (found := _DIRECTIVES.match(text)) else ""
    includes, line = "".join(_SYSTEM_INCLUDE.findall(top)), top.count("\n") + 1
    for code in cpp.declarations(text[len(top) :]):
        if name := cpp.declared_name(code):
            yield name, Helper(code, _shown(path), line, includes)
        line += code.count("\n")


def _shown(path: Path) -> str:
    return "/".join(path.resolve().parts[-3:])
