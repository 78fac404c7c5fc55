"""Runs clang-format on the C++ that stands in case files, between lines of three quotes."""

import os
import re
import shutil
import sysconfig
import tempfile
from pathlib import Path

from conformance.corpus import cpp
from conformance.support import files, processes
from conformance.support.errors import UserError

_STYLE = (
    "{BasedOnStyle: Google, ColumnLimit: 100, DerivePointerAlignment: false, SortIncludes: Never,"
    " BreakStringLiterals: false, ReflowComments: false, FixNamespaceComments: false}"
)
_CODE = re.compile(r"^((?!cmake\b)[\w.]+ = \[?'''\n)(.*?)(?=^''')", re.MULTILINE | re.DOTALL)
_JINJA = re.compile(r"^[ \t]*(\{%.*%\}|\{\{[^{}\n]*\}\})$|\{\{.*?\}\}|\{%.*?%\}", re.MULTILINE)
_STAND_IN = re.compile(r"(?:// )?Jj(\d+)j+")
_TOO_CLOSE = re.compile(r"(\{(?=\{|Jj\d)|Jj\d+j+(?=\}))")
"""Jinja would take two braces for its own."""


def reformatted(folder: Path) -> dict[Path, str]:
    """The new text of each file that is not formatted yet."""
    paths = sorted(folder.rglob("*.toml"))
    before = {path: files.read_text(path, files.MOST_TOML_BYTES) for path in paths}
    pieces = list({found[2] for text in before.values() for found in _CODE.finditer(text)})
    done = _clang_format([_without_jinja(piece) for piece in pieces])
    new = {piece: _with_jinja(code, piece) for piece, code in zip(pieces, done, strict=True)}
    after = {
        path: _CODE.sub(lambda found: found[1] + new[found[2]], text)
        for path, text in before.items()
    }
    return {path: text for path, text in after.items() if text != before[path]}


def _without_jinja(piece: str) -> str:
    """A placeholder becomes a name of its length, or a comment where it has a line to itself."""
    numbers = iter(range(len(piece)))

    def stand_in(found: re.Match[str]) -> str:
        name = f"Jj{next(numbers)}j"
        return f"// {name}" if found[1] else name.ljust(len(found[0]), "j")

    return _JINJA.sub(stand_in, piece)


def _with_jinja(code: str, piece: str) -> str:
    """A piece whose brackets balance only once it is rendered stays as it was."""
    jinja = [found[0].strip() for found in _JINJA.finditer(piece)]
    text = _STAND_IN.sub(lambda found: jinja[int(found[1])], _TOO_CLOSE.sub(r"\1 ", code))
    is_sound = cpp.is_balanced(code) and "".join(text.split()) == "".join(piece.split())
    return text if is_sound else piece


def _clang_format(pieces: list[str]) -> list[str]:
    searched = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not (tool := shutil.which("clang-format", path=searched)):
        raise UserError("clang-format was not found", "pip install clang-format")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.cpp") for number in range(len(pieces))]
        for path, piece in zip(paths, pieces, strict=True):
            path.write_text(piece, "utf-8")
        done = processes.run([tool, "-i", f"--style={_STYLE}", *map(str, paths)]) if paths else None
        if done and done.status != 0:
            raise UserError("clang-format failed", "install a newer one", done.output[-2000:])
        return [path.read_text("utf-8") for path in paths]
