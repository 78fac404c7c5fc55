"""One run, as the report shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.api.device.model import is_device_area
from conformance.corpus import capabilities
from conformance.records.labels import caveats
from conformance.records.model import Result, Run
from conformance.records.verdicts import Verdict
from conformance.report.standings import Shown
from conformance.results.attribution import Elsewhere
from conformance.results.baseline import Baseline
from conformance.results.score import (
    Score,
    Standing,
    why_unscored,
)
from conformance.support.text import counted
from conformance.triage.causes import Cause


@dataclass(frozen=True)
class Column:
    label: str
    run: Run
    baseline: Baseline
    """Gives the reasons for known faults. It never changes a verdict."""
    score: Score | None
    results: dict[str, Result]
    standings: dict[str, Shown]
    elsewhere: dict[str, Elsewhere]
    """The faults that are not charged to the shim, by case id."""
    outdated: frozenset[str] = frozenset()
    undecided: int = 0
    """The scored functions that the run is too old to judge. They make its score a lower bound."""
    device_score: Score | None = None
    device_undecided: int = 0
    name: str = ""
    """Short. A published run has its file's, which no other run can change."""
    slug: str = ""
    """The name as it stands in an address or a file's name."""
    is_published: bool = False
    causes: Sequence[Cause] = ()

    @property
    def caveats(self) -> list[str]:
        is_old = bool(self.outdated or self.undecided) and not self.run.no_device
        return [*caveats(self.run), *["no device"] * self.run.no_device, *["outdated"] * is_old]

    def doubt_about(self, cause: Cause) -> str:
        return "; not traced to the shim" if cause.example.id in self.elsewhere else ""

    @property
    def facts(self) -> list[str]:
        shim = self.run.shim
        facts = [
            "a model: evidence for nothing" if shim.model else "",
            shim.version,
            shim.hip_version and f"HIP {shim.hip_version}",
            "" if shim.model else shim.backend,
            "no device" if self.run.no_device else shim.device,
            *caveats(self.run),
            counted(len(self.outdated), "outdated result") if self.outdated else "",
            self.run.date[:10],
        ]
        return [fact for fact in facts if fact]

    @property
    def headline(self) -> str:
        return self._in_words(self.score, self.undecided, "no effect case")

    @property
    def device_headline(self) -> str:
        return self._in_words(self.device_score, self.device_undecided, "not measured")

    def _in_words(self, found: Score | None, undecided: int, otherwise: str) -> str:
        if found is None:
            return f"no score: {why_unscored(self.run) or otherwise}"
        figures = f"{found.conforming} of {found.total} ({found.percent}%)"
        return f"at least {figures}, {undecided} undecided" if undecided else figures

    def score_for(self, area: str) -> Score | None:
        """The one that the area counts towards."""
        return self.device_score if is_device_area(area) else self.score

    @property
    def linking(self) -> str:
        presence = [result for result in self.run.results if result.is_presence]
        return f"{sum(r.verdict is Verdict.PASS for r in presence)} of {len(presence)}"

    @property
    def lacking(self) -> list[str]:
        """What the device says that it lacks, in words."""
        known = capabilities.every()
        return [known[n].description if n in known else n for n in sorted(self.run.shim.lacking)]

    def standing(self, function: str) -> Shown:
        return self.standings.get(function, Standing.NOT_MEASURED)

    def mark(self, case_id: str) -> Shown:
        if case_id in self.outdated:
            return Standing.OUTDATED
        result = self.results.get(case_id)
        return self.elsewhere.get(case_id) or (result.verdict if result else Standing.NOT_MEASURED)
