"""What `check` concludes."""

from dataclasses import dataclass, field
from enum import StrEnum

from conformance.profiles.usage import Site
from conformance.support.text import counted


class Outlook(StrEnum):
    """The worst comes first."""

    BLOCKED = "blocked"
    AT_RISK = "at risk"
    NOT_MEASURED = "not measured"
    CLEAR = "no known obstacle"


@dataclass(frozen=True)
class Finding:
    outlook: Outlook
    subject: str
    case: str
    what: str
    sites: tuple[Site, ...]
    named_code: str = ""
    """The code at fault, if the project names it."""
    further_cases: int = 0
    only_if: str = ""
    """What could not be settled."""
    open_questions: int = 0
    """How many things that names."""

    @property
    def is_blocking(self) -> bool:
        return self.outlook is Outlook.BLOCKED

    @property
    def detail(self) -> str:
        named = f"; the project names {self.named_code}" if self.named_code else ""
        more = f" (and {counted(self.further_cases, 'more case')})" if self.further_cases else ""
        return f"{self.what}{named}{more}"

    @property
    def proviso(self) -> str:
        """Such as "only if the destination is pageable host memory: copy.cpp:41, 88"."""
        lines: dict[str, list[str]] = {}
        for site in (site for site in self.sites if site.line):
            lines.setdefault(site.file, []).append(str(site.line))
        where = "; ".join(f"{file}:{', '.join(own)}" for file, own in lines.items())
        return f"only if {self.only_if}: {where}".removesuffix(": ") if self.only_if else ""

    @property
    def line(self) -> str:
        said = f"{self.outlook}: {self.case or self.subject}: {self.detail}"
        return f"{said}; {self.proviso}" if self.only_if else said


@dataclass(frozen=True)
class Assessment:
    outlook: Outlook
    findings: list[Finding]
    notes: list[Finding] = field(default_factory=list)
    """Broken promises that few programs count on. They do not change the outlook."""
    invalid_calls: int = 0
    """How many faults were left out because they only show in an invalid call."""
