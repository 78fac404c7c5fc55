"""A case as its author writes it, and as the rest of the harness sees it."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from conformance.api.device import model as device_model
from conformance.corpus.conditions import BUILD
from conformance.corpus.revisions import Piece
from conformance.records.model import Basis, Value

CASE_FORMAT = 1
LAUNCH = "hipLaunchKernelGGL"
"""A macro, so no snapshot lists it. It is announced and blamed like a function."""

LANGUAGE = device_model.LANGUAGE

SETUP = "setup"
"""The unit, and the subject, of the harness's own questions."""
CONTROL = f"{SETUP}/computes"
HALF_TRIAL = f"{SETUP}/halves"
"""A unit of its own, since a driver that refuses its kernel refuses all others with it."""

SWEEP = "given"
"""The first part of the name of each generated bad argument."""
RELEASES = re.compile(r"Destroy|Free|Release|Unload|Unmap|Unregister|Close|EndCapture")
"""Is in the names of the functions that end something's life."""

USERS_PREFIX = "user-"
"""Keeps the files and units of a user's own cases apart from those that ship."""

HipVersion = Annotated[str, Meta(pattern=r"^\d+(\.\d+)*$")]
Needs = Literal["device", "two-devices", "no-device", "nothing"]
Option = Literal[
    "c++11", "c++14", "c++20", "O1", "O2", "Os", "line-info", "fast-math", "no-contraction",
    "flush-denormals", "relaxed-constexpr", "extended-lambda",
]  # fmt: skip
"""The common options of a compiler. Each shim's file has its own flags for them."""


class Bounds(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    min: int | float | None = None
    max: int | float | None = None
    other_than: Value | None = field(default=None, name="not")


Expectation = Value | tuple[Value, ...] | Bounds


class Written(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """One `[[case]]`, with its parameters filled in. `docs/case-format.md` has each key."""

    name: Annotated[str, Meta(pattern=r"^[\w.+-]+(/[\w.+-]+)*\Z")]
    function: Annotated[str, Meta(pattern=r"^[\w.+-]+\Z")]
    claim: str
    basis: Basis
    source: str
    code: str
    globals: str = ""
    expect: dict[str, Expectation] = {}
    before: dict[HipVersion, dict[str, Expectation]] = {}
    since: HipVersion = "0"
    headers: tuple[Annotated[str, Meta(pattern=r"^hip/[\w/.]+\Z")], ...] = ()
    needs: Needs = "device"
    conditions: dict[str, str] = {}
    requires: tuple[str, ...] = ()
    basic: bool = False
    edge: bool = False
    misuse: bool | None = None
    optional: str = ""
    alone: bool = False
    once: bool = False
    seconds: Annotated[float, Meta(gt=0, le=3600)] | None = None
    visible: tuple[Annotated[int, Meta(ge=0)], ...] | None = None
    env: dict[Annotated[str, Meta(pattern=r"^\w+\Z")], str] = {}
    architectures: Literal["two", "foreign"] | None = None
    standalone: Literal["c", "c++", "hip", "cmake"] | None = None
    cmake: str = ""
    reports: tuple[str, ...] = ()
    defines: tuple[Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*\Z")], ...] = ()
    parts: tuple[str, ...] = ()
    linked_as: Literal["objects", "static-library", "shared-library", "plugin"] = "objects"
    relocatable: bool = False
    file_scope: bool = False
    options: tuple[Option, ...] = ()

    @property
    def whole_code(self) -> str:
        return f"{self.globals}\n{self.code}"


class Place(Struct, frozen=True, gc=False):
    """Where a case is written."""

    path: str = ""
    line: int = 0
    lines: dict[str, int] = {}
    """Those of its observations and calls."""
    origins: tuple[str, ...] = ()
    """The `path:line` from which each line of its whole code came."""

    def origin(self, line: int) -> str:
        """For a line of the whole code, from 1. A generated case may have none."""
        return self.origins[line - 1] if 0 < line <= len(self.origins) else self.of()

    def of(self, *names: str) -> str:
        """`path:line` of the first of these that has a line, or else of the case."""
        return f"{self.path}:{next(filter(None, map(self.lines.get, names)), self.line)}"


# Thousands are loaded at each start, and none is part of a cycle.
class Case(Written, frozen=True, kw_only=True, gc=False):
    """A written case with all that is derived from its code."""

    misuse: bool
    """Its program is wrong, so no correct one meets its fault."""
    id: str
    file: str
    area: str
    unit: str
    """The translation unit that it is compiled in."""
    helpers: tuple[str, ...]
    """Each after those that it uses."""
    calls: tuple[str, ...]
    """The functions that it and its helpers use."""
    has_kernels: bool
    has_threads: bool
    observes: dict[str, str]
    """The expression behind each observation."""
    effects: tuple[str, ...]
    """The observations that are something other than a status."""
    is_all_work: bool = False
    """Nothing in it can be judged on a device that executes nothing."""
    rests_on_work: tuple[str, ...] = ()
    """The observations that only a device which executes can get right."""
    size: int = 0
    """The lines of its code, with those of its helpers."""
    place: Place = Place()
    made_from: str = ""
    """For a generated case, the name of the written one that it starts from."""
    validates: tuple[str, ...] = ()
    """It has no code, and asks whether the SPIR-V of these cases is valid."""
    fingerprint: str = ""
    """Its revision, to which stored results are bound."""
    source_hash: str = ""
    """Of its very source, with that of its helpers and of the probe."""
    expectations: str = ""
    """The fingerprint of `expect` and `before`."""

    @property
    def control(self) -> str:
        """For a generated bad argument, the case whose valid call follows it."""
        return self.made_from if self.name.startswith(f"{SWEEP}/") else ""

    @property
    def build(self) -> str:
        """Empty for the run's own level of optimisation."""
        return self.conditions.get(BUILD, "")

    @property
    def runs_alone(self) -> bool:
        return self.alone or self.changes_environment

    @property
    def must_be_first(self) -> bool:
        """A shim may load device code only to launch it, which an earlier case would hide."""
        launches = "<<<" in self.code or any("Launch" in call for call in self.calls)
        return self.runs_alone or (self.has_kernels and not launches)

    @property
    def may_pass_by_luck(self) -> bool:
        """Threads race, and a graph runs from stored parameters that may be stale or never set."""
        launches_a_graph = any(call.startswith("hipGraphLaunch") for call in self.calls)
        return (self.has_threads or launches_a_graph) and not self.once

    @property
    def is_shipped(self) -> bool:
        return not self.file.startswith(USERS_PREFIX)

    @property
    def builds_alone(self) -> bool:
        return bool(self.parts) or self.relocatable or self.file_scope

    @property
    def uses_rtc(self) -> bool:
        return any(call.startswith("hiprtc") for call in self.calls)

    @property
    def changes_environment(self) -> bool:
        return bool(self.env) or self.visible is not None or self.needs == "no-device"


class Helper(Struct, frozen=True):
    code: str
    path: str
    line: int = 1
    includes: str = ""
    """The system headers that its file includes."""


class Corpus(Struct, frozen=True):
    cases: dict[str, Case]
    helpers: dict[str, Helper]
    """By the name that each defines."""
    digest: str
    setup: dict[str, Case]
    """What the harness asks of a shim before any case."""
    judge: str = ""
    """The fingerprint of the code that gives the verdicts."""
    pieces: dict[str, Piece] = {}
    """The revision and the hash of the probe, and of each helper and case."""

    def case(self, case_id: str) -> Case:
        return self.cases.get(case_id) or self.setup[case_id]
