"""A shim as it is installed on this machine."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from conformance.toolchain.definition import Definition

USUAL_LEVEL = 3
"""What hipcc and nvcc do to kernels unless they are told otherwise."""


@dataclass(frozen=True)
class Headers:
    """Enough to read the API: a shim's headers may be there without its compiler."""

    definition: Definition
    include: Path
    host_flags: tuple[str, ...]
    _: KW_ONLY
    is_build_tree: bool = False
    source_includes: tuple[Path, ...] = ()
    """The folders of a build tree's source, which its compiler reads before `include`."""


@dataclass(frozen=True)
class Toolchain(Headers):
    root: Path
    compile: tuple[str, ...]
    """The compiler with its flags, but for the architectures."""
    link: tuple[str, ...]
    libraries: tuple[str, ...]
    """The flags that follow the objects when linking."""
    env: dict[str, str]
    architectures: tuple[str, ...]
    library: Path | None
    carried: tuple[Path, ...]
    implemented: frozenset[str] | None
    """For a shim that is built from source, which owes only this."""
    compiler_version: str
    library_hash: str
    headers_hash: str
    identity: str
    """Changes with anything that could change a probe."""
    settings_hash: str = ""
    """Of its flags and of the files that the shim file names, wherever it is installed."""
    compiler_file: Path = Path()
    command_prefix: tuple[str, ...] = ()
    """Hides misleading variables. `compile` and `link` begin with it."""
    has_default_architectures: bool = False
    """None was asked for, and no GPU was found."""
    notes: tuple[str, ...] = ()
    """Where this may not be the installation that the user meant."""
    driver: dict[str, str] = field(default_factory=dict)
    """The variable that names the suite's own driver, for the commands of a reproducer."""
    level: int | None = None
    """How far kernels are optimised. None leaves that to the -O flag that the shim file has."""

    @property
    def plain_flags(self) -> list[str]:
        """For a program without kernels, built for this machine's devices."""
        return self.architecture_flags(self.architectures) + self.optimisation_flags(False)

    def optimisation_flags(self, has_kernels: bool) -> list[str]:
        """Code without kernels is not optimised, which saves most of its time to compile."""
        if self.level is None:
            return []
        level = str(self.level if has_kernels else 0)
        return [flag.replace("{level}", level) for flag in self.definition.builds.optimise]

    def architecture_flags(self, names: Sequence[str], foreign: bool = False) -> list[str]:
        table = self.definition.architectures
        if table is None:
            return []
        flags = table.foreign_flags if foreign and table.foreign_flags else table.flags
        return [
            flag.replace("{arch}", name).replace("{number}", name.removeprefix(table.prefix))
            for name in names
            for flag in flags
        ]
