"""Walks what the user named: trees, compilation databases and built files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.profiles.usage import UNREAD, Site, Usage
from conformance.support.errors import UserError
from conformance.tools.check.database import Compilation, Setting, compilations
from conformance.tools.check.includes import is_a_copy_of_hip
from conformance.tools.check.source import (
    GENERATOR_SUFFIXES,
    Read,
    read_file,
    source_suffix,
    tested_macros,
)

_NOT_SOURCE = {".git", ".hg", ".svn"}

_Identity = tuple[int, int]


def scan(paths: Sequence[Path], language: frozenset[str]) -> Usage:
    return scan_with_compilations(paths, language)[0]


def scan_with_compilations(
    paths: Sequence[Path], language: frozenset[str]
) -> tuple[Usage, list[Compilation]]:
    """The latter are those of a database that reach any HIP, but for files of C."""
    scanner = _Scanner(language)
    for path in paths:
        try:
            scanner.take(path)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}", "give a readable file or folder") from None
    usage = scanner.usage
    if UNREAD in usage.gaps and not usage.has_hip:
        site, why = usage.gaps[UNREAD]
        fix = "run `check` where the project's files are, and can be read"
        raise UserError(f"no HIP was found, but {site}: {why}", fix)
    has_only_commands = all(path.suffix.lower() == ".json" for path in paths)
    usage.is_optimised = has_only_commands and all(one.setting.level for one in scanner.of_hip)
    return usage, list(scanner.of_hip)


class _Scanner:
    def __init__(self, language: frozenset[str]) -> None:
        self.usage = Usage()
        self.of_hip: dict[Compilation, None] = {}
        self._language = language
        self._seen: set[_Identity] = set()
        self._tested: dict[_Identity, set[str]] = {}
        self._read: dict[tuple[_Identity, frozenset[tuple[str, str]]], Read] = {}
        self._reached: dict[tuple[Path, Setting], tuple[Read, list[Path]]] = {}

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

    def _source(self, path: Path, defined: dict[str, str] | None = None) -> Read:
        """It is read again only if the macros that it tests differ."""
        try:
            identity = _identity(path)
            if not path.is_file():
                return Read()
            if is_new := identity not in self._tested:
                self._tested[identity] = tested_macros(path) if defined is not None else set()
            tested = self._tested[identity]
            key = identity, frozenset(item for item in (defined or {}).items() if item[0] in tested)
            if key not in self._read:
                self._read[key] = read_file(path, self.usage, self._language, defined)
            self.usage.files += is_new and self._read[key].is_source
            return self._read[key]
        except OSError as error:
            self.usage.cannot_read(Site(str(path)), str(error.strerror))
            return Read()

    def _database(self, path: Path) -> None:
        for one in compilations(path, self.usage):
            reached = list(self._reached_from([*one.setting.forced, one.source], one.setting))
            if any(read.has_hip for read in reached) and one.source.suffix != ".c":
                self.of_hip[one] = None

    def _reached_from(self, waiting: list[Path], setting: Setting) -> Iterator[Read]:
        """Those files, and the headers that they include."""
        seen, defined = set(), dict(setting.defined)
        while waiting:
            source = Path(os.path.normpath(waiting.pop()))
            if source in seen:
                continue
            seen.add(source)
            if (source, setting) not in self._reached:
                read = self._source(source, defined)
                bases = (source.parent, *setting.search)
                found = (
                    next(filter(os.path.isfile, (b / n for b in bases)), None)
                    for n in read.includes
                )
                self._reached[source, setting] = read, list(filter(None, found))
            read, headers = self._reached[source, setting]
            waiting += headers
            yield read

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
