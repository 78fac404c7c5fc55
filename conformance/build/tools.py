"""Starts the shim's compiler and linker, and notes what they read."""

import os
import re
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from conformance.build.failure import is_about_the_source, lacks_a_file, machine_trouble
from conformance.build.kept import Work
from conformance.support import processes
from conformance.support.errors import UserError
from conformance.toolchain.diagnose import explain_build
from conformance.toolchain.headers import foreign_header
from conformance.toolchain.model import Toolchain

_WORD_OF_MAKE = re.compile(r"(?:\\.|[^\s\\])+")
_TRACED = re.compile(r"^(?:-l\S+ )?\(?([^\n():]+\.(?:o|a|so[.\d]*))(?:[()].*)?\n", re.MULTILINE)
"""A line of a linker's --trace: a file, or a member of an archive."""


class Tools:
    """Each method gives what the tool said if it failed, and raises where the machine failed."""

    def __init__(self, toolchain: Toolchain, jobs: int) -> None:
        self._toolchain = toolchain
        self._jobs = threading.BoundedSemaphore(jobs)

    def compile(self, work: Work, command: Sequence[str], name: str, to: str = "unit.o") -> str:
        """A build that read another HIP's headers has failed, however it ended."""
        failure = self.run(work, [*command, "-MD", "-MF", "unit.d", "-c", name, "-o", to])
        listing = work.folder / "unit.d"
        read = listing.read_text("utf-8", "replace") if listing.exists() else ""
        listing.unlink(missing_ok=True)
        words = (re.sub(r"\\(.)", r"\1", word) for word in _WORD_OF_MAKE.findall(read))
        work.read.update(_outside(work, words))
        if foreign := foreign_header(read or failure, self._toolchain):
            work.is_lasting = False  # The shim's own header may yet be installed.
            return f"error: {foreign} belongs to another HIP\n{failure}"
        work.is_lasting &= bool(read or not failure)
        return failure

    def link(self, work: Work, command: Sequence[str]) -> str:
        """A program holds no code of a shared library, so only a failure depends on those.

        The names that the shim's own library offers are in the key of every build.
        """
        done = self._settled(work, [*command, "-Xlinker", "--trace"])
        own = self._toolchain.library
        for name in _outside(work, _TRACED.findall(done.output)):
            if name.endswith((".o", ".a")) or (done.status and not (own and own.samefile(name))):
                work.read.add(name)
        return _failure(done.status, _TRACED.sub("", done.output))

    def run(self, work: Work, command: Sequence[str]) -> str:
        done = self._settled(work, command)
        return _failure(done.status, done.output)

    def said_by(self, work: Work, command: Sequence[str]) -> str:
        """All its output, whether or not it failed."""
        done = self._once(command, work.folder)
        work.is_lasting &= done.status == 0 or is_about_the_source(done)
        return self._without_trouble(command, done).output

    def _settled(self, work: Work, command: Sequence[str]) -> processes.Finished:
        """A failure that names no fault in the source, such as a crash, is believed only if the
        tool fails both before and after a build that shows the machine to be sound."""
        done = self._once(command, work.folder)
        if done.status != 0 and not is_about_the_source(done) and not done.timed_out:
            if not machine_trouble(done):
                self._require_sound_machine(work.folder)
            done = self._once(command, work.folder)
        if done.status != 0 and (lacks_a_file(done) or not is_about_the_source(done)):
            work.is_lasting = False
        return self._without_trouble(command, done)

    def _once(self, command: Sequence[str], folder: Path) -> processes.Finished:
        with self._jobs:
            env = self._toolchain.env | {"TMPDIR": _temporary_folder(folder)}
            return processes.run(command, env=env, cwd=folder)

    def _without_trouble(
        self, command: Sequence[str], done: processes.Finished
    ) -> processes.Finished:
        if done.status != 0 and (cause := machine_trouble(done)):
            tool = next(word for word in command if word not in self._toolchain.command_prefix)
            raise UserError(
                f"{Path(tool).name} could not finish: {cause}",
                "check the disk, the memory and `ulimit -a`, and that its tools are all installed",
            )
        return done

    def _require_sound_machine(self, beside: Path) -> None:
        """Builds an empty program afresh, with every tool that a probe needs."""
        toolchain = self._toolchain
        flags = toolchain.plain_flags
        with tempfile.TemporaryDirectory(dir=beside.parent) as name:
            (Path(name) / "unit.cpp").write_text("int main() {}\n", "utf-8")
            for command in (
                [*toolchain.compile, *flags, "-std=c++17", "-c", "unit.cpp", "-o", "unit.o"],
                [*toolchain.link, *flags, "unit.o", *toolchain.libraries, "-o", "probe"],
            ):
                done = self._without_trouble(command, self._once(command, Path(name)))
                if done.status != 0:
                    raise explain_build(toolchain.definition, done.output)


def _failure(status: int, output: str) -> str:
    return output or f"error: exit status {status}" if status else ""


def _outside(work: Work, names: Iterable[str]) -> set[str]:
    """The build's own files have relative names, and its temporary ones lie beside its folder."""
    files = {name for name in names if name.startswith("/") and os.path.isfile(name)}  # noqa: PTH113
    return {name for name in files if not name.startswith(f"{work.folder.parent}/")}


def _temporary_folder(folder: Path) -> str:
    """Beside the build, so that a killed compiler leaves nothing elsewhere."""
    return str(folder.parent) if re.fullmatch(r"[\w./-]+", str(folder), re.ASCII) else "."
