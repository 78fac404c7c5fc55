"""What building gives, whether it happened here or on the machine that made a bundle."""

from typing import Protocol

from msgspec import Struct

from conformance.records.model import Macros, Shim
from conformance.records.verdicts import Verdict
from conformance.toolchain.definition import Devices, Hint


class Settled(Struct, frozen=True, omit_defaults=True):
    """A verdict that needs no run."""

    verdict: Verdict
    reason: str = ""
    output: str = ""
    blocked_by: str = ""
    owed: bool = True
    excused_by_version: bool = False
    lacks: str = ""
    missing_name: str = ""
    faulty_line: int = 0
    """Where in the case's whole code a compile error lies, from 1."""


class Program(Struct, frozen=True):
    path: str
    case_ids: tuple[str, ...]
    architectures: tuple[str, ...]
    library: str = ""
    """A shared library of the case's own, which the loader must be able to find."""
    needs_half_built_ins: bool = False
    """Each of its kernels calls a function on halves that an OpenCL driver need not have."""


class Unit(Struct, frozen=True):
    """Each case of a unit is in one program, or settled."""

    programs: tuple[Program, ...] = ()
    settled: dict[str, Settled] = {}

    def __add__(self, other: "Unit") -> "Unit":
        return Unit(self.programs + other.programs, self.settled | other.settled)


class Survey(Struct, frozen=True):
    """What the shim's headers and library hold."""

    constants: dict[str, int]
    """The values of its status codes and version macros."""
    presence: dict[str, Settled]
    symbols: dict[str, str]
    """The public name behind each symbol that the headers rename."""
    links_program: str
    """Refers to every function that links."""
    macros: dict[str, Macros] = {}
    files_hash: str = ""
    """Of the files that go into a program."""


class Target(Struct, frozen=True):
    """All that running needs to know about a shim."""

    shim: Shim
    survey: Survey
    kernels: bool
    devices: Devices
    hints: tuple[Hint, ...]
    env: dict[str, str]
    driver: dict[str, str] = {}
    """The variable that makes a probe load the suite's own driver, with that driver's file."""


class Programs(Protocol):
    """A compiler, or a bundle."""

    @property
    def target(self) -> Target: ...

    def unit(self, name: str) -> Unit: ...

    def was_split(self, program: Program) -> bool:
        """By an earlier run. Smaller programs give the same verdicts, so it need not be tried."""

    def split(self, program: Program) -> Unit | None:
        """The same cases in smaller programs, or None where nothing can be built."""
