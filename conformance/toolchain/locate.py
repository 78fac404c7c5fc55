"""Finds installations and the plain host compilers."""

import glob
import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from conformance.support import processes
from conformance.support.errors import UserError
from conformance.toolchain.definition import Place

Note = Callable[[str], None]

_HOST_COMPILERS = {"c": ("CC", "cc", "gcc", "clang"), "c++": ("CXX", "c++", "g++", "clang++")}


class NotInstalledError(UserError):
    """The shim is not on this machine at all, as opposed to broken."""


def locate(
    place: Place, given: Path | None, is_root: bool, guide: str, note: Note = lambda _: None
) -> Path:
    """A folder that the user gave is taken or refused, never passed over."""
    if given is not None:
        if problem := _why_not(place, given):
            raise UserError(
                f"{given} is not {place.what}: {problem}", "give its install prefix as --shim-root"
            )
        return given.resolve()
    passed_over: list[str] = []
    for folder in _candidates(place, passed_over.append):
        if not _why_not(place, folder):
            for reason in dict.fromkeys(passed_over):
                note(f"{reason.rstrip('.')}. Took {folder}")
            return folder.resolve()
    ways = [*(["give --shim-root"] if is_root else []), *(f"set {v}" for v in place.variables[:1])]
    install = f"install it ({guide})" if guide else "install it"
    why = f" ({'; '.join(dict.fromkeys(passed_over))})" if passed_over else ""
    raise NotInstalledError(f"{place.what} was not found{why}", ", or ".join([install, *ways]))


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


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises where access is denied.


def lies_in(folder: Path, root: Path) -> bool:
    """A link may lead into the prefix, or, in a prefix of links, out of it."""
    return folder.is_relative_to(root) or folder.resolve().is_relative_to(root)


def _candidates(place: Place, note: Note) -> Iterator[Path]:
    yield from _named_by_variables(place, note)
    # Every hit on PATH: several shims have a hipcc, and chipStar has an nvcc too.
    for folder in os.get_exec_path():
        for program in place.programs:
            if not (found := shutil.which(program, path=folder)):
                continue
            if program in place.ask:
                yield from _printed_by([found, *place.ask[program]], place, note)
            else:
                yield Path(found).resolve().parent.parent
                yield Path(found).absolute().parent.parent
    yield from map(Path, place.folders)


def _named_by_variables(place: Place, note: Note) -> Iterator[Path]:
    for name in filter(os.environ.get, place.variables):
        folder = Path(os.environ[name])
        problem = _why_not(place, folder)
        if not problem:
            yield folder
        elif name in place.binding and not is_folder(folder):
            raise UserError(
                f"{name} is {str(folder)!r}, but there is no such folder",
                f"set it to where {place.what} is installed, or unset it",
            )
        elif name in place.binding or not is_folder(folder):
            # Any other variable may rightly name another shim.
            note(f"passed over {name}={folder}: {problem}")


def _printed_by(command: list[str], place: Place, note: Note) -> Iterator[Path]:
    done = processes.run(command)
    lines = done.output.strip().splitlines() or ["it printed nothing"]
    if done.status != 0:
        note(f"passed over {shlex.join(command)}, which failed: {lines[0]:.300}")
    elif problem := _why_not(place, Path(lines[-1])):
        note(f"passed over {lines[-1]:.300}, from {shlex.join(command)}: {problem}")
    else:
        yield Path(lines[-1])


def _why_not(place: Place, folder: Path) -> str:
    if not is_folder(folder):
        return "there is no such folder"
    patterns = (f"{glob.escape(str(folder))}/{marker}" for marker in place.markers)
    if not any(map(glob.glob, patterns)):
        return f"it has no {place.markers[0]}"
    for name in place.foreign:
        if (folder / name).exists():
            return f"its {name} belongs to another shim"
    return ""
