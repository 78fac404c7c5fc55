"""Builds objects and programs with the shim's compiler, through the cache."""

import copy
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TypeVar

from conformance.build import spirv
from conformance.build.interface import interface_digest
from conformance.build.kept import KeptBuilds, Outcome, Work
from conformance.build.tools import Tools
from conformance.probes.parts import Recipe, with_a_standard
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.data_files import PACKAGE
from conformance.support.errors import UserError
from conformance.toolchain.model import Toolchain

T = TypeVar("T")

_SOURCES = PACKAGE / "probes" / "sources"
_SHAPERS = ("probes/*.py", "probes/*/*", "build/*.py", "corpus/cpp.py", "toolchain/headers.py")
_UNIT = "unit.cpp"
_ONE_FILE = Recipe()
_WITH_HALVES = "half-built-ins.json"


@dataclass(frozen=True)
class Built:
    outcome: Outcome[str]

    @property
    def failure(self) -> str:
        """What the compiler or linker said. Empty on success."""
        return self.outcome.value

    @property
    def folder(self) -> Path:
        assert self.outcome.folder, "only a failure is ever left out of the cache"
        return self.outcome.folder

    @property
    def program(self) -> Path:
        return self.folder / "probe"

    @property
    def object(self) -> Path:
        return self.folder / "unit.o"

    @property
    def half_built_ins(self) -> dict[str, list[str]]:
        """Those that each kernel calls, by its name."""
        path = self.folder / _WITH_HALVES
        return json.loads(path.read_bytes()) if path.exists() else {}


class Compiler:
    def __init__(
        self, toolchain: Toolchain, cache: Cache, jobs: int, progress: Callable[[str], None]
    ) -> None:
        self.progress = progress
        self.toolchain = toolchain
        self.cache = cache
        self.tools = Tools(toolchain, jobs)
        self._kept = KeptBuilds(cache)
        self._part_of: Work | None = None
        own = shaping_digests(PACKAGE)
        self.identity = digest(toolchain.identity, interface_digest(toolchain, cache), own)

    def object_file(
        self, key: object, source: Callable[[], str], name: str = _UNIT, more: Sequence[str] = ()
    ) -> Built:
        """`key` stands for the source, which is rendered only if the cache lacks it."""
        flags = [*self.toolchain.plain_flags, *more]
        return self.cached(
            ("object", key, more), lambda work: self._compile(work, name, source(), flags)
        )

    def messages(self, source: str) -> str:
        """What the compiler says of a source, with warnings on."""
        flags = [*self.toolchain.plain_flags, "-std=c++17", "-c", _UNIT, "-o", "unit.o"]
        with self.cache.scratch() as folder:
            (folder / _UNIT).write_text(source, "utf-8")
            said = self.tools.said_by(work := Work(folder), [*self.toolchain.compile, *flags])
        if self._part_of:
            self._part_of.is_lasting &= work.is_lasting
        return said

    def program(
        self,
        key: object,
        source: Callable[[], str],
        flags: Sequence[str],
        recipe: Recipe = _ONE_FILE,
    ) -> Built:
        def steps(work: Work) -> Iterator[str]:
            toolchain, tools = self.toolchain, self.tools
            for name, text in recipe.sources:
                yield self._compile(work, name, text, [*flags, *recipe.compile], f"{name[:-4]}.o")
            yield from (tools.run(work, command) for command in recipe.commands)
            yield self._compile(work, _UNIT, source(), [*flags, *recipe.compile])
            objects = ["unit.o", "runtime.o", *recipe.libraries(toolchain)]
            yield tools.link(work, [*toolchain.link, *flags, *objects, "-o", "probe"])
            yield "" if recipe.sources else self._read_spirv(work.folder / "probe")

        def build(work: Work) -> str:
            runtime = self._runtime()
            work.rests_on(runtime.outcome)
            shutil.copy(runtime.object, work.folder / "runtime.o")
            failure = next(filter(None, steps(work)), "")
            for path in work.folder.glob("*.o"):
                path.unlink()
            return failure

        return self.cached(("program", key, flags, astuple(recipe)), build)

    def cached(self, key: object, build: Callable[[Work], str]) -> Built:
        outcome = self._kept.outcome(digest(self.identity, key), str, build)
        if self._part_of:
            self._part_of.rests_on(outcome)
        return Built(outcome)

    def derived(self, key: object, model: type[T], derive: Callable[["Compiler"], T]) -> T:
        """A value that is worked out from several builds, and is kept as long as they all are."""

        def build(work: Work) -> T:
            inner = copy.copy(self)
            inner._part_of = work
            return derive(inner)

        return self._kept.outcome(digest(self.identity, key), model, build).value

    def _compile(
        self, work: Work, name: str, source: str, flags: Sequence[str], to: str = "unit.o"
    ) -> str:
        # Relative names only: several hipcc versions break on a path with a space.
        for header in _SOURCES.glob("*.h"):
            shutil.copy(header, work.folder)
        (work.folder / name).write_text(source, "utf-8")
        command = [*self.toolchain.compile, *with_a_standard(flags), "-w"]
        return self.tools.compile(work, command, name, to)

    def _read_spirv(self, program: Path) -> str:
        """What its kernels leave undefined. Those that need built-ins on halves are noted."""
        from_driver, library = (
            self.toolchain.definition.builds.spirv_from_driver,
            self.toolchain.library,
        )
        if not from_driver:
            return ""
        binary, linked_in = program.read_bytes(), library.read_bytes() if library else b""
        with_halves = json.dumps(spirv.half_built_ins(binary))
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
