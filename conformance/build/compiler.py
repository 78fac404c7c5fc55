"""Runs the shim's compiler, through the cache."""

import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from conformance import limits, processes
from conformance.build import spirv
from conformance.build.failure import is_about_the_source, machine_trouble
from conformance.build.interface import interface_digest
from conformance.cache import Cache, digest, file_digest
from conformance.data_files import PACKAGE
from conformance.errors import UserError
from conformance.probes.parts import Recipe
from conformance.toolchain.diagnose import explain_build
from conformance.toolchain.headers import foreign_header
from conformance.toolchain.model import Toolchain

_SOURCES = PACKAGE / "probes" / "sources"
_SHAPERS = ("probes/*.py", "probes/*/*", "build/*.py", "corpus/cpp.py", "toolchain/headers.py")
_UNIT = "unit.cpp"
_ONE_FILE = Recipe()
_FAILURE = "failure.txt"
_WITH_HALVES = "with-halves.txt"
_LIMITS = "limits.txt"
"""Stands beside a failure that named no fault in the source, and holds the limits of its time."""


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

    @property
    def kernels_with_half_built_ins(self) -> str:
        path = self.folder / _WITH_HALVES
        return path.read_text("utf-8") if path.exists() else ""


class Compiler:
    def __init__(
        self, toolchain: Toolchain, cache: Cache, jobs: int, progress: Callable[[str], None]
    ) -> None:
        self.progress = progress
        self.toolchain = toolchain
        self.cache = cache
        self._jobs = threading.BoundedSemaphore(jobs)
        own = shaping_digests(PACKAGE)
        self.identity = digest(toolchain.identity, interface_digest(toolchain, cache), own)

    def object_file(self, key: object, source: Callable[[], str], name: str = _UNIT) -> Built:
        """`key` stands for the source, which is rendered only if the cache lacks it."""
        flags = self.toolchain.plain_flags
        return self.cached(
            ("object", key), lambda folder: self._compile(folder, name, source(), flags)
        )

    def messages(self, source: str) -> str:
        """What the compiler says of a source, with warnings on."""
        with self.cache.scratch() as folder:
            (folder / _UNIT).write_text(source, "utf-8")
            flags = [*self.toolchain.plain_flags, "-std=c++17", "-c", _UNIT, "-o", "unit.o"]
            command = [*self.toolchain.compile, *flags]
            if (done := self._once(command, folder)).status != 0:
                self._raise_for_trouble(command, done)
            return done.output

    def program(
        self,
        key: object,
        source: Callable[[], str],
        flags: Sequence[str],
        recipe: Recipe = _ONE_FILE,
    ) -> Built:
        def steps(folder: Path) -> Iterator[str]:
            toolchain = self.toolchain
            for name, text in recipe.sources:
                yield self._compile(folder, name, text, [*flags, *recipe.compile], f"{name[:-4]}.o")
            yield from (self.run(command, folder) for command in recipe.commands)
            yield self._compile(folder, _UNIT, source(), [*flags, *recipe.compile])
            objects = ["unit.o", "runtime.o", *recipe.libraries(toolchain)]
            yield self.run([*toolchain.link, *flags, *objects, "-o", "probe"], folder)
            yield "" if recipe.sources else self._read_spirv(folder / "probe")

        def build(folder: Path) -> str:
            shutil.copy(self._runtime().object, folder / "runtime.o")
            failure = next(filter(None, steps(folder)), "")
            for path in folder.glob("*.o"):
                path.unlink()
            return failure

        return self.cached(("program", key, flags, astuple(recipe)), build)

    def cached(self, key: object, build: Callable[[Path], str]) -> Built:
        """A failure is an answer too, and is kept like a success.

        One that a limit may have caused is an answer only under the same limits.
        """

        def fill(folder: Path) -> None:
            if failure := build(folder):
                (folder / _FAILURE).write_text(failure, "utf-8")

        folder = self.cache.entry(digest(self.identity, key), fill)
        if (folder / _LIMITS).exists() and (folder / _LIMITS).read_text("utf-8") != _limits():
            folder = self.cache.entry(digest(self.identity, key, _limits()), fill)
        failure = folder / _FAILURE
        return Built(folder, failure.read_text("utf-8") if failure.exists() else "")

    def compile_file(
        self, command: Sequence[str], name: str, folder: Path, to: str = "unit.o"
    ) -> str:
        """A build that read another HIP's headers has failed, however it ended."""
        failure = self.run([*command, "-MD", "-MF", "unit.d", "-c", name, "-o", to], folder)
        listing = folder / "unit.d"
        read = listing.read_text("utf-8", "replace") if listing.exists() else failure
        listing.unlink(missing_ok=True)
        if foreign := foreign_header(read, self.toolchain):
            return f"error: {foreign} belongs to another HIP\n{failure}"
        return failure

    def run(self, command: Sequence[str], folder: Path) -> str:
        """What a tool said if it failed. Raises where the machine failed, so that is never kept.

        A failure that names no fault in the source, such as a crash, is believed only if the tool
        fails both before and after a build that shows the machine to be sound.
        """
        done = self._once(command, folder)
        if done.status != 0 and not is_about_the_source(done) and not done.timed_out:
            if not machine_trouble(done):
                self._require_sound_machine(folder)
            done = self._once(command, folder)
        if done.status == 0:
            return ""
        self._raise_for_trouble(command, done)
        if not is_about_the_source(done):
            (folder / _LIMITS).write_text(_limits(), "utf-8")
        return done.output or f"error: exit status {done.status}"

    def _once(self, command: Sequence[str], folder: Path) -> processes.Finished:
        with self._jobs:
            env = self.toolchain.env | {"TMPDIR": _temporary_folder(folder)}
            return processes.run(command, env=env, cwd=folder)

    def _raise_for_trouble(self, command: Sequence[str], done: processes.Finished) -> None:
        if cause := machine_trouble(done):
            tool = next(word for word in command if word not in self.toolchain.command_prefix)
            raise UserError(
                f"{Path(tool).name} could not finish: {cause}",
                "check the disk, the memory and `ulimit -a`, and that its tools are all installed",
            )

    def _require_sound_machine(self, beside: Path) -> None:
        """Builds an empty program afresh, with every tool that a probe needs."""
        toolchain = self.toolchain
        flags = toolchain.plain_flags
        with tempfile.TemporaryDirectory(dir=beside.parent) as name:
            (Path(name) / _UNIT).write_text("int main() {}\n", "utf-8")
            for command in (
                [*toolchain.compile, *flags, "-std=c++17", "-c", _UNIT, "-o", "unit.o"],
                [*toolchain.link, *flags, "unit.o", *toolchain.libraries, "-o", "probe"],
            ):
                if (done := self._once(command, Path(name))).status != 0:
                    self._raise_for_trouble(command, done)
                    raise explain_build(toolchain.definition, done.output)

    def _compile(
        self, folder: Path, name: str, source: str, flags: Sequence[str], to: str = "unit.o"
    ) -> str:
        # Relative names only: several hipcc versions break on a path with a space.
        for header in _SOURCES.glob("*.h"):
            shutil.copy(header, folder)
        (folder / name).write_text(source, "utf-8")
        command = [*self.toolchain.compile, *flags, "-std=c++17", "-w"]
        return self.compile_file(command, name, folder, to)

    def _read_spirv(self, program: Path) -> str:
        """What its kernels leave undefined. Those that need built-ins on halves are noted."""
        from_driver, library = (
            self.toolchain.definition.builds.spirv_from_driver,
            self.toolchain.library,
        )
        if not from_driver:
            return ""
        binary, linked_in = program.read_bytes(), library.read_bytes() if library else b""
        with_halves = "\n".join(spirv.kernels_with_half_built_ins(binary))
        program.with_name(_WITH_HALVES).write_text(with_halves, "utf-8")
        return spirv.undefined_symbols(binary, linked_in, from_driver)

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


def shaping_digests(package: Path) -> list[str]:
    """Of the harness's own files that shape a probe. Python's bytecode comes and goes."""
    found = (path.relative_to(package) for pattern in _SHAPERS for path in package.glob(pattern))
    return [file_digest(package / p) for p in sorted(found) if "__pycache__" not in p.parts]


def _limits() -> str:
    return str(limits.every())


def _temporary_folder(folder: Path) -> str:
    """Beside the build, so that a killed compiler leaves nothing elsewhere."""
    return str(folder.parent) if re.fullmatch(r"[\w./-]+", str(folder), re.ASCII) else "."
