"""Finds installations and the plain host compilers."""

import glob
import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from conformance.errors import UserError
from conformance.toolchain.definition import Place

_HOST_COMPILERS = {"c": ("CC", "cc", "gcc", "clang"), "c++": ("CXX", "c++", "g++", "clang++")}


class NotInstalledError(UserError):
    """The shim is not on this machine at all, as opposed to broken."""


def locate(place: Place, given: Path | None, is_root: bool, guide: str) -> Path:
    """A folder that the user gave is taken or refused, never passed over."""
    if given is not None:
        if problem := _why_not(place, given):
            raise UserError(
                f"{given} is not {place.what}: {problem}", "give its install prefix as --shim-root"
            )
        return given.resolve()
    for folder in _candidates(place):
        if not _why_not(place, folder):
            return folder.resolve()
    ways = [*(["give --shim-root"] if is_root else []), *(f"set {v}" for v in place.variables[:1])]
    install = f"install it ({guide})" if guide else "install it"
    raise NotInstalledError(f"{place.what} was not found", ", or ".join([install, *ways]))


def host_compiler(language: str) -> list[str]:
    variable, *programs = _HOST_COMPILERS[language]
    try:
        chosen = shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise UserError(f"{variable} cannot be read: {error}", "correct its quotes") from None
    for command in [chosen] if chosen else [[program] for program in programs]:
        if found := shutil.which(command[0]):
            return [str(Path(found).absolute()), *command[1:]]
    tried = f"{variable}={chosen[0]}" if chosen else ", ".join(programs)
    raise UserError(
        f"no {language.upper()} compiler was found (tried {tried})",
        f"install one, or set {variable}",
    )


def _candidates(place: Place) -> Iterator[Path]:
    yield from (Path(os.environ[name]) for name in place.variables if os.environ.get(name))
    for program in place.programs:
        # Every hit on PATH: several shims have a hipcc, and chipStar has an nvcc too.
        for folder in os.get_exec_path():
            if found := shutil.which(program, path=folder):
                yield Path(found).resolve().parent.parent
                yield Path(found).absolute().parent.parent
    yield from map(Path, place.folders)


def _why_not(place: Place, folder: Path) -> str:
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises where access is denied.
        return "there is no such folder"
    patterns = (f"{glob.escape(str(folder))}/{marker}" for marker in place.markers)
    if not any(map(glob.glob, patterns)):
        return f"it has no {place.markers[0]}"
    for name in place.foreign:
        if (folder / name).exists():
            return f"its {name} belongs to another shim"
    return ""
