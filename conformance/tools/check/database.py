"""Reads a compilation database: each file that is compiled, with its macros and its search path."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from conformance.profiles.usage import Site, Usage
from conformance.support import files
from conformance.support.errors import UserError

_SEARCH_FLAGS = ("-iquote", "-I", "-isystem", "-idirafter")
_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+(\d\w)")
_LEVELS = {"-O0": 0, "-Og": 1, "-O": 1, "-O1": 1, "-Os": 2, "-O2": 2, "-O3": 3, "-Ofast": 3}
_RELOCATABLE = {"-fgpu-rdc", "-rdc=true", "-dc"}
_MOST_NESTED_FILES = 8


class _Entry(Struct):
    file: str
    directory: str = "."
    command: str = ""
    arguments: list[str] = []


class Setting(NamedTuple):
    """All that is taken from a command."""

    search: tuple[Path, ...]
    defined: tuple[tuple[str, str], ...]
    forced: tuple[Path, ...]
    """The headers that it includes before the file."""
    standard: str
    level: int | None
    is_relocatable: bool


class Compilation(NamedTuple):
    source: Path
    setting: Setting


def compilations(path: Path, usage: Usage) -> Iterator[Compilation]:
    """`usage` hears of what cannot be read."""
    text = files.read_text(path, 4 * files.MOST_RUN_BYTES)
    for entry in files.parse_json(text, list[_Entry], path):
        folder = path.parent / entry.directory
        try:
            words = [*_expanded(entry.arguments or shlex.split(entry.command), folder, usage)]
        except ValueError as error:
            raise UserError(f"{path}: {entry.file}: {error}", "generate it again") from None
        yield Compilation(folder / entry.file, _setting(words, folder))


def _setting(words: list[str], folder: Path) -> Setting:
    search = tuple(folder / name for flag in _SEARCH_FLAGS for name in _values(words, flag))
    macros = (one.partition("=") for one in _values(words, "-D"))
    undefined = _values(words, "-U")
    forced = ((base / n for base in (folder, *search)) for n in _values(words, "-include"))
    standards = [found[1] for word in words if (found := _STANDARD.fullmatch(word))]
    levels = [_LEVELS[word] for word in words if word in _LEVELS]
    return Setting(
        search=search,
        defined=tuple((n, v if equals else "1") for n, equals, v in macros if n not in undefined),
        forced=tuple(path for own in forced if (path := next(filter(Path.is_file, own), None))),
        standard=f"-std=c++{standards[-1] if standards else 17}",
        level=levels[-1] if levels else None,
        is_relocatable=not _RELOCATABLE.isdisjoint(words),
    )


def _expanded(words: list[str], folder: Path, usage: Usage, depth: int = 0) -> Iterator[str]:
    """Each response file gives way to its words."""
    for before, word in zip(["", *words], words, strict=False):
        if not (word.startswith("@") or before == "--options-file"):
            yield word
            continue
        path = folder / word.removeprefix("@")
        if path.is_file() and depth < _MOST_NESTED_FILES:
            inner = shlex.split(files.read_text(path, files.MOST_TOML_BYTES))
            yield from _expanded(inner, folder, usage, depth + 1)
        else:
            usage.cannot_read(Site(str(path)), "this response file is missing, or names itself")


def _values(words: list[str], flag: str) -> list[str]:
    pairs = zip(words, [*words[1:], ""], strict=False)
    given = ((word.removeprefix(flag), then) for word, then in pairs if word.startswith(flag))
    return [attached.removeprefix("=") or following for attached, following in given]
