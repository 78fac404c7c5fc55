"""Asks the dynamic loader what a probe would load, without starting it."""

import re
from dataclasses import dataclass
from pathlib import Path

from conformance.build.model import Target
from conformance.run.execution.launcher import LONGEST_QUEUE_SECONDS
from conformance.support import processes
from conformance.support.cache import file_digest
from conformance.support.errors import UserError
from conformance.toolchain.diagnose import missing_library

_TRACING = ["env", "LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1"]


@dataclass(frozen=True)
class Loaded:
    missing_driver: str
    unresolved: tuple[str, ...]


def check_libraries(target: Target, launcher: tuple[str, ...]) -> Loaded:
    """Stops unless every library is there, and the HIP among them is the shim's."""
    command = [*launcher, *_TRACING, target.survey.links_program]
    done = processes.run(command, env=target.env, seconds=LONGEST_QUEUE_SECONDS)
    libraries = dict(re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?\s*$", done.output, re.MULTILINE))
    if not libraries:
        who = f"the launcher {launcher[0]}" if launcher else "the dynamic loader"
        raise UserError(
            f"{who} cannot start a probe (exit status {done.status})",
            "try it on a plain program, and check that it can see the cache or the bundle",
            done.output[-1000:].strip(),
        )
    missing = [name for name, path in libraries.items() if path == "not found"]
    for name in missing:
        if name not in target.devices.driver_libraries:
            raise missing_library(name)
    if too_old := re.search(r"(\S+): version `(\S+)' not found", done.output):
        raise UserError(
            f"{too_old[1]} is too old for these programs: it lacks {too_old[2]}",
            "build on a system that is no newer than the one that runs them",
        )
    _check_identity(target, libraries)
    symbols = re.findall(r"undefined symbol: (\w+)", done.output)
    names = (target.survey.symbols.get(symbol, symbol) for symbol in symbols)
    unresolved = tuple(sorted({name for name in names if name in target.survey.presence}))
    return Loaded(next(iter(missing), ""), unresolved)


def _check_identity(target: Target, libraries: dict[str, str]) -> None:
    own = target.shim.library
    if not own.endswith(".so"):
        return  # Linked statically, or header-only.
    path = next((path for name, path in libraries.items() if name.startswith(own)), None)
    if path is None:
        raise UserError(
            f"the probes do not load {own}, the library of {target.shim.name}",
            "check that the shim's compiler links the shim's own library",
        )
    # Behind a launcher, the file may be on another node.
    if Path(path).exists() and file_digest(Path(path)) != target.shim.library_hash:
        raise UserError(
            f"the probes would load {path}, which is not the {own} that they were built for",
            "take its folder out of LD_LIBRARY_PATH, or build again for the installed shim",
        )
