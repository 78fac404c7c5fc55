"""Chooses the architectures to build for: those asked for, or else those of this machine."""

import os
import re
from collections.abc import Sequence

from conformance.support import processes
from conformance.support.errors import UserError
from conformance.toolchain.definition import Architectures, Definition
from conformance.toolchain.placeholders import Placeholders

_ARCHITECTURE = re.compile(r"\w[\w:+-]*", re.ASCII)


def asked_or_detected(
    definition: Definition, asked: Sequence[str], fill: Placeholders
) -> tuple[str, ...]:
    """Empty if nothing was asked for, and no GPU was found."""
    table = definition.architectures
    names = [name.strip() for value in asked for name in value.split(",")]
    if table is None:
        if names:
            raise UserError(f"{definition.name} has no architectures", "drop --offload-arch")
        return ()
    for name in names:
        if not _ARCHITECTURE.fullmatch(name):
            raise UserError(f"{name!r} is no architecture", f"write it like {table.default[0]}")
    return tuple(dict.fromkeys(names or _detected(table, fill)))


def _detected(table: Architectures, fill: Placeholders) -> list[str]:
    for command in table.detect:
        done = processes.run([os.path.expandvars(word) for word in fill.words(command)], seconds=20)
        if done.status == 0 and (names := _listed_in(done.output)):
            return [table.prefix + name for name in names]
    return []


def _listed_in(output: str) -> list[str]:
    """A line with any other word is a warning, though it may hold a number."""
    lines = (line.replace(".", "").split() for line in output.splitlines())
    lists = (words for words in lines if all(map(_looks_like_one, words)))
    # gfx000 is how ROCm lists the CPU.
    return [word for words in lists for word in words if re.search("[1-9]", word)]


def _looks_like_one(word: str) -> bool:
    return bool(_ARCHITECTURE.fullmatch(word) and re.search(r"\d", word))
