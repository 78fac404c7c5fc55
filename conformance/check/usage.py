"""The HIP that a project uses, and where."""

from dataclasses import dataclass, field
from typing import Literal

MOST_SITES = 5
MOST_UNRESOLVED = 200

Kind = Literal["function", "header", "constant"]


@dataclass(frozen=True)
class Site:
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass
class Use:
    """Only the first few sites are kept, so memory does not grow with the project."""

    kind: Kind
    sites: list[Site] = field(default_factory=list)
    count: int = 0
    is_optional: bool = False


@dataclass
class Usage:
    uses: dict[str, Use] = field(default_factory=dict)
    behaviours: tuple[str, ...] = ()
    """Case ids that the project relies on."""
    unresolved: list[tuple[Site, str]] = field(default_factory=list)
    unresolved_count: int = 0
    files: int = 0
    shows_constants: bool = True
    """False where flags and codes cannot be seen, as in a built program."""

    def add(self, name: str, kind: Kind, site: Site) -> None:
        use = self.uses.setdefault(name, Use(kind))
        use.count += 1
        if len(use.sites) < MOST_SITES and site not in use.sites:
            use.sites.append(site)

    def cannot_resolve(self, site: Site, what: str) -> None:
        self.unresolved_count += 1
        if len(self.unresolved) < MOST_UNRESOLVED:
            self.unresolved.append((site, what))

    def named(self, kind: Kind) -> list[str]:
        return sorted(name for name, use in self.uses.items() if use.kind == kind)
