"""The HIP that a project uses, where, and under which conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

MOST_SITES = 5
MOST_UNRESOLVED = 200
UNREAD = "unread source"

Kind = Literal["function", "header", "constant", "construct"]
"""A construct is something in the source that has no name in HIP, such as inline assembly."""
Guards = tuple[str, ...]
"""The conditions of the `#if` branches around a place, all of which must hold."""


@dataclass(frozen=True)
class Site:
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Way:
    """What some uses of a name have in common. A condition that it lacks is not known."""

    conditions: tuple[tuple[str, str], ...] = ()
    guards: Guards = ()

    @staticmethod
    def under(conditions: Mapping[str, str], guards: Guards = ()) -> "Way":
        return Way(tuple(sorted(conditions.items())), guards)


@dataclass(frozen=True)
class Obstacle:
    """Something that keeps the project from building or loading with the installed shim."""

    subject: str
    what: str


_ANY_WAY = Way()


@dataclass
class Use:
    """Only the first few sites are kept, so memory does not grow with the project."""

    kind: Kind
    sites: list[Site] = field(default_factory=list)
    count: int = 0
    is_optional: bool = False
    ways: dict[Way, list[Site]] = field(default_factory=dict)
    errors: set[str] = field(default_factory=set)
    """The codes that a traced program got from it, and survived."""
    is_reached: bool = True
    """False if the source has it, and the traced runs never called it."""


@dataclass
class Usage:
    uses: dict[str, Use] = field(default_factory=dict)
    behaviours: tuple[str, ...] = ()
    """Case ids that the project relies on."""
    unresolved: list[tuple[Site, str]] = field(default_factory=list)
    unresolved_count: int = 0
    gaps: dict[str, tuple[Site, str]] = field(default_factory=dict)
    """What was not read, and the libraries that it needs. While there is one, nothing is clear."""
    obstacles: dict[Obstacle, list[Site]] = field(default_factory=dict)
    files: int = 0
    shows_constants: bool = True
    """False where flags and codes cannot be seen, as in a built program."""
    shows_constructs: bool = True
    """False where the source was not read."""
    is_optimised: bool = False
    """Its own commands show that every file of HIP is built with -O1 or more."""
    is_traced: bool = False
    """The ways in which it calls the runtime were seen in a run."""

    @property
    def has_hip(self) -> bool:
        """Any C++ has constructs."""
        uses_a_name = any(use.kind != "construct" for use in self.uses.values())
        return bool(self.behaviours or self.obstacles or self.gaps.keys() - {UNREAD}) or uses_a_name

    def add(self, name: str, kind: Kind, site: Site, way: Way = _ANY_WAY) -> None:
        use = self.uses.setdefault(name, Use(kind))
        use.count += 1
        for sites in (use.sites, use.ways.setdefault(way, [])):
            if len(sites) < MOST_SITES and site not in sites:
                sites.append(site)

    def take_in(self, other: "Usage") -> None:
        for name, use in other.uses.items():
            for way, sites in use.ways.items():
                self.add(name, use.kind, sites[0], way)
            self.uses[name].errors |= use.errors
            self.uses[name].is_reached = True
        self.gaps = other.gaps | self.gaps
        known = {what for _, what in self.unresolved}
        for site, what in (pair for pair in other.unresolved if pair[1] not in known):
            self.cannot_resolve(site, what)

    def cannot_resolve(self, site: Site, what: str) -> None:
        self.unresolved_count += 1
        if len(self.unresolved) < MOST_UNRESOLVED:
            self.unresolved.append((site, what))

    def cannot_read(self, site: Site, why: str) -> None:
        self.cannot_resolve(site, f"not read: {why}")
        self.gaps.setdefault(UNREAD, (site, f"not read: {why}"))

    def needs_library(self, name: str, site: Site) -> None:
        self.gaps.setdefault(name, (site, "the project needs this library, and no run measures it"))

    def is_stopped_by(self, obstacle: Obstacle, site: Site) -> None:
        sites = self.obstacles.setdefault(obstacle, [])
        if len(sites) < MOST_SITES and site not in sites:
            sites.append(site)

    def named(self, kind: Kind) -> list[str]:
        return sorted(name for name, use in self.uses.items() if use.kind == kind)
