"""Reads a compilation database: each file that is compiled, with its macros and its search path."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from conformance.profiles.usage import Site, Usage
from conformance.support import files
from conformance.support.errors import UserError

_SEARCH_FLAGS = ("-iquote", "-I", "-isystem", "-idirafter")
_MOST_NESTED_FILES = 8


class _Entry(Struct):
    file: str
    directory: str = "."
    command: str = ""
    arguments: list[str] = []


class Setting(NamedTuple):
    search: tuple[Path, ...]
    defined: tuple[tuple[str, str], ...]


def compiled_files(path: Path, usage: Usage) -> Iterator[tuple[Path, Setting]]:
    """With the headers that a command line includes. `usage` hears of what cannot be read."""
    text = files.read_text(path, 4 * files.MOST_RUN_BYTES)
    for entry in files.parse_json(text, list[_Entry], path):
        folder = path.parent / entry.directory
        try:
            words = [*_expanded(entry.arguments or shlex.split(entry.command), folder, usage)]
        except ValueError as error:
            raise UserError(f"{path}: {entry.file}: {error}", "generate it again") from None
        search = (folder / name for flag in _SEARCH_FLAGS for name in _values(words, flag))
        macros = (f"{one}=1".split("=") for one in _values(words, "-D"))
        setting = Setting(tuple(search), tuple((name, value) for name, value, *_ in macros))
        forced = (
            base / n for n in _values(words, "-include") for base in (folder, *setting.search)
        )
        yield from ((header, setting) for header in forced if header.is_file())
        yield folder / entry.file, setting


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
