"""Walks what the user named: trees, compilation databases and built files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.profiles.usage import Site, Usage
from conformance.support.errors import UserError
from conformance.tools.check.database import Setting, compiled_files
from conformance.tools.check.includes import is_a_copy_of_hip
from conformance.tools.check.source import (
    GENERATOR_SUFFIXES,
    scan_generator,
    scan_source,
    source_suffix,
    tested_macros,
)

_NOT_SOURCE = {".git", ".hg", ".svn"}

_Identity = tuple[int, int]


def scan(paths: Sequence[Path], language: frozenset[str]) -> Usage:
    scanner = _Scanner(language)
    for path in paths:
        try:
            scanner.take(path)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}", "give a readable file or folder") from None
    usage = scanner.usage
    if usage.gaps and not usage.has_hip:
        site, why = next(pair for pair in usage.unresolved if pair[1].startswith("not read"))
        fix = "run `check` where the project's files are, and can be read"
        raise UserError(f"no HIP was found, but {site} was {why}", fix)
    return usage


class _Scanner:
    def __init__(self, language: frozenset[str]) -> None:
        self.usage = Usage()
        self._language = language
        self._seen: set[_Identity] = set()
        self._tested: dict[_Identity, set[str]] = {}
        self._includes: dict[tuple[_Identity, frozenset[tuple[str, str]]], list[str]] = {}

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
                # HIP's own headers name every function, and are no part of the project.
                is_own = self._is_new(folder) and not is_a_copy_of_hip(folder)
                paths = sorted(folder.iterdir()) if is_own else []
            except OSError as error:
                self.usage.cannot_read(Site(str(folder)), str(error.strerror))
                continue
            folders = []
            for path in paths:
                if _may_be_folder(path):
                    folders.append(path)
                elif source_suffix(path) or path.suffix in GENERATOR_SUFFIXES:
                    yield path
            waiting += [path for path in reversed(folders) if path.name not in _NOT_SOURCE]

    def _source(self, path: Path, defined: dict[str, str] | None = None) -> list[str]:
        """Gives its includes. It is read again only if the macros that it tests differ."""
        try:
            identity = _identity(path)
            if not (was_read := identity in self._tested) and path.is_file():
                self._tested[identity] = tested_macros(path) if defined is not None else set()
            tested = self._tested.get(identity, set())
            key = identity, frozenset(item for item in (defined or {}).items() if item[0] in tested)
            if key not in self._includes and path.is_file():
                counted = self.usage.files
                self._includes[key] = self._read(path, defined)
                self.usage.files = counted if was_read else self.usage.files
            return self._includes.get(key, [])
        except OSError as error:
            self.usage.cannot_read(Site(str(path)), str(error.strerror))
            return []

    def _read(self, path: Path, defined: dict[str, str] | None) -> list[str]:
        if path.suffix in GENERATOR_SUFFIXES:
            scan_generator(path, self.usage)
            return []
        return scan_source(path, self.usage, self._language, defined)

    def _database(self, path: Path) -> None:
        """Each file that is compiled, and the headers that it reaches."""
        reached: set[tuple[Path, Setting]] = set()
        for first, setting in compiled_files(path, self.usage):
            waiting = [first]
            while waiting:
                source = Path(os.path.normpath(waiting.pop()))
                if (source, setting) in reached:
                    continue
                reached.add((source, setting))
                for name in self._source(source, dict(setting.defined)):
                    candidates = (base / name for base in (source.parent, *setting.search))
                    waiting += [c for c in candidates if os.path.isfile(c)][:1]  # noqa: PTH113

    def _is_new(self, path: Path) -> bool:
        """By inode, which also ends a loop of symbolic links."""
        identity = _identity(path)
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new


def _identity(path: Path) -> _Identity:
    status = path.stat()
    return status.st_dev, status.st_ino


def _may_be_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # Such as a path too long to look at. Listing it says so.
        return True
