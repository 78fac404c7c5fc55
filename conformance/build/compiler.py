"""Runs the shim's compiler, through the cache."""

import re
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance import processes
from conformance.cache import Cache, digest, file_digest
from conformance.data_files import PACKAGE
from conformance.errors import UserError
from conformance.toolchain.headers import foreign_header
from conformance.toolchain.model import Toolchain

_SOURCES = PACKAGE / "probes" / "sources"
_OTHER_SHAPERS = ("probes/render.py", "probes/announce.py", "corpus/cpp.py", "toolchain/headers.py")
_UNIT = "unit.cpp"
_FAILURE = "failure.txt"
_MACHINE_TROUBLE = re.compile(
    r"No space left on device|Disk quota exceeded|File too large|File size limit exceeded"
    r"|Cannot allocate memory|out of memory|memory exhausted|\bKilled\b|\bTerminated\b"
    r"|Input/output error|Resource temporarily unavailable|signal (9|15|25)\b"
)


@dataclass(frozen=True)
class Built:
    folder: Path
    failure: str
    """What the compiler or linker said. Empty on success."""

    @property
    def program(self) -> Path:
        return self.folder / "probe"

    @property
    def object(self) -> Path:
        return self.folder / "unit.o"


class Compiler:
    def __init__(
        self, toolchain: Toolchain, cache: Cache, jobs: int, progress: Callable[[str], None]
    ) -> None:
        self.progress = progress
        self.toolchain = toolchain
        self.cache = cache
        self._jobs = threading.BoundedSemaphore(jobs)
        shapers = [*(PACKAGE / "probes").glob("*/*"), *PACKAGE.glob("build/*.py")]
        shapers = [p for p in shapers if p.parent.name != "__pycache__"]
        shapers += [PACKAGE / name for name in _OTHER_SHAPERS]
        self.identity = digest(toolchain.identity, [file_digest(p) for p in sorted(shapers)])

    def object_file(self, key: object, source: Callable[[], str], name: str = _UNIT) -> Built:
        """`key` stands for the source, which is rendered only if the cache lacks it."""
        flags = self.toolchain.architecture_flags(self.toolchain.architectures)
        return self.cached(
            ("object", key), lambda folder: self._compile(folder, name, source(), flags)
        )

    def program(self, key: object, source: Callable[[], str], flags: Sequence[str]) -> Built:
        def build(folder: Path) -> str:
            shutil.copy(self._runtime().object, folder / "runtime.o")
            toolchain = self.toolchain
            link = [*toolchain.link, *flags, "unit.o", "runtime.o", *toolchain.libraries]
            failure = self._compile(folder, _UNIT, source(), flags)
            failure = failure or self.run([*link, "-o", "probe"], folder)
            for path in folder.glob("*.o"):
                path.unlink()
            return failure

        return self.cached(("program", key, flags), build)

    def cached(self, key: object, build: Callable[[Path], str]) -> Built:
        """A failure is an answer too, and is kept like a success."""

        def fill(folder: Path) -> None:
            if failure := build(folder):
                (folder / _FAILURE).write_text(failure, "utf-8")

        folder = self.cache.entry(digest(self.identity, key), fill)
        failure = folder / _FAILURE
        return Built(folder, failure.read_text("utf-8") if failure.exists() else "")

    def compile_file(self, command: Sequence[str], name: str, folder: Path) -> str:
        """A build that read another HIP's headers has failed, however it ended."""
        failure = self.run([*command, "-MD", "-MF", "unit.d", "-c", name, "-o", "unit.o"], folder)
        listing = folder / "unit.d"
        read = listing.read_text("utf-8", "replace") if listing.exists() else failure
        listing.unlink(missing_ok=True)
        if foreign := foreign_header(read, self.toolchain):
            return f"error: {foreign} belongs to another HIP\n{failure}"
        return failure

    def run(self, command: Sequence[str], folder: Path) -> str:
        """What a tool said if it failed. Raises where the machine failed, so that is never kept."""
        with self._jobs:
            env = self.toolchain.env | {"TMPDIR": _temporary_folder(folder)}
            done = processes.run(command, env=env, cwd=folder)
        if done.status == 0:
            return ""
        trouble = _MACHINE_TROUBLE.search(done.output)
        if trouble or done.timed_out or done.status < 0 or done.status == processes.NOT_STARTED:
            said = done.output.strip().partition("\n")[0][:200]
            cause = trouble[0] if trouble else said or "it was stopped"
            tool = next(word for word in command if word not in self.toolchain.command_prefix)
            raise UserError(
                f"{Path(tool).name} could not finish: {cause}",
                "check the free disk space and memory, and that its tools are all installed",
            )
        return done.output or f"error: exit status {done.status}"

    def _compile(self, folder: Path, name: str, source: str, flags: Sequence[str]) -> str:
        # Relative names only: several hipcc versions break on a path with a space.
        for header in _SOURCES.glob("*.h"):
            shutil.copy(header, folder)
        (folder / name).write_text(source, "utf-8")
        command = [*self.toolchain.compile, *flags, "-std=c++17", "-w"]
        return self.compile_file(command, name, folder)

    def _runtime(self) -> Built:
        # Under its own name: clang derives a symbol from that, which would clash with a unit's.
        path = _SOURCES / "probe_runtime.cpp"
        built = self.object_file("runtime", lambda: path.read_text("utf-8"), path.name)
        if built.failure:
            raise UserError(
                "the shim's compiler cannot build plain C++17",
                "check the compiler's installation",
                built.failure[:2000],
            )
        return built


def _temporary_folder(folder: Path) -> str:
    """Beside the build, so that a killed compiler leaves nothing elsewhere."""
    return str(folder.parent) if re.fullmatch(r"[\w./-]+", str(folder), re.ASCII) else "."
