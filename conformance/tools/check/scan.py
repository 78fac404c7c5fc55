"""Walks what the user named: trees, compilation databases and built files."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from conformance.profiles.usage import Site, Usage
from conformance.support import files
from conformance.support.errors import UserError
from conformance.tools.check.source import (
    GENERATOR_SUFFIXES,
    scan_generator,
    scan_source,
    source_suffix,
)

_NOT_SOURCE = {".git", ".hg", ".svn"}


class _Command(Struct):
    file: str
    directory: str = "."
    command: str = ""
    arguments: list[str] = []


def scan(paths: Sequence[Path], language: frozenset[str]) -> Usage:
    scanner = _Scanner(language)
    for path in paths:
        try:
            scanner.take(path)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}", "give a readable file or folder") from None
    return scanner.usage


class _Scanner:
    def __init__(self, language: frozenset[str]) -> None:
        self.usage = Usage()
        self._language = language
        self._seen: set[tuple[int, int]] = set()

    def take(self, path: Path) -> None:
        if path.is_dir():
            for source in self._sources_under(path):
                self._source(source)
            return
        from conformance.tools.check.elf import is_elf, scan_elf  # Slow to import.

        if path.stat() and not path.is_file():
            raise UserError(f"{path} is neither a file nor a folder", "give one")
        if is_elf(path):
            scan_elf(path, self.usage)
        elif path.suffix.lower() == ".json":
            self._database(path)
        elif source_suffix(path):
            self._source(path)
        else:
            raise UserError(
                f"{path} is not a kind of file that can be scanned",
                "give C, C++, HIP or Cython source, compile_commands.json, or an ELF file",
            )

    def _sources_under(self, root: Path) -> Iterator[Path]:
        """With a list of its own, since `os.walk` recurses before Python 3.12."""
        waiting = [root]
        while waiting:
            folder = waiting.pop()
            try:
                paths = sorted(folder.iterdir()) if self._is_new(folder) else []
            except OSError as error:
                self.usage.cannot_resolve(Site(str(folder)), f"not read: {error.strerror}")
                continue
            # HIP's own headers name every function, and are no part of the project.
            if {"hip_runtime_api.h", "hip_runtime.h"} <= {path.name for path in paths}:
                continue
            folders = []
            for path in paths:
                if _may_be_folder(path):
                    folders.append(path)
                elif source_suffix(path) or path.suffix in GENERATOR_SUFFIXES:
                    yield path
            waiting += [path for path in reversed(folders) if path.name not in _NOT_SOURCE]

    def _source(self, path: Path, defined: dict[str, str] | None = None) -> list[str]:
        try:
            if not (self._is_new(path) and path.is_file()):
                return []
            if path.suffix not in GENERATOR_SUFFIXES:
                return scan_source(path, self.usage, self._language, defined)
            scan_generator(path, self.usage)
        except OSError as error:
            self.usage.cannot_resolve(Site(str(path)), f"not read: {error.strerror}")
        return []

    def _database(self, path: Path) -> None:
        """Each file that is compiled, and the project's headers that it reaches."""
        text = files.read_text(path, 4 * files.MOST_RUN_BYTES)
        for entry in files.parse_json(text, list[_Command], path):
            folder = path.parent / entry.directory
            words = _words(entry, path)
            search = [folder / name for name in _values(words, "-I", "-iquote")]
            macros = (f"{one}=1".split("=") for one in _values(words, "-D"))
            defined = {name: value for name, value, *_ in macros}
            waiting = [folder / entry.file]
            while waiting:
                source = Path(os.path.normpath(waiting.pop()))
                for name in self._source(source, defined):
                    candidates = (base / name for base in (source.parent, *search))
                    waiting += [c for c in candidates if os.path.isfile(c)][:1]  # noqa: PTH113

    def _is_new(self, path: Path) -> bool:
        """By inode, which also ends a loop of symbolic links."""
        status = path.stat()
        identity = (status.st_dev, status.st_ino)
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new


def _may_be_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # Such as a path too long to look at. Listing it says so.
        return True


def _words(entry: _Command, database: Path) -> list[str]:
    try:
        return entry.arguments or shlex.split(entry.command)
    except ValueError as error:
        raise UserError(f"{database}: {entry.file}: {error}", "generate it again") from None


def _values(words: list[str], *flags: str) -> list[str]:
    return [
        word.removeprefix(flag) or following
        for word, following in zip(words, [*words[1:], ""], strict=False)
        for flag in flags
        if word.startswith(flag)
    ]
