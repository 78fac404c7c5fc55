"""One run, as the report shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.api.device.model import is_device_area
from conformance.corpus import capabilities
from conformance.records.labels import caveats
from conformance.records.model import EXECUTION, Result, Run
from conformance.records.verdicts import ABSENT, UNTRIED, Verdict
from conformance.report.marks import OBSERVED, Look
from conformance.results.attribution import Elsewhere
from conformance.results.baseline import Baseline
from conformance.results.score import (
    Standing,
    why_unscored,
)
from conformance.results.shares import (
    NOT_RUN,
    NOTES,
    Cell,
    Score,
    Share,
    note_of,
    whose,
    why_skipped,
)
from conformance.results.standings import Shown
from conformance.support.text import counted
from conformance.triage.causes import Cause

_MOST_IN_A_CELL = 120


@dataclass(frozen=True)
class Column:
    label: str
    run: Run
    baseline: Baseline
    """Gives the reasons for known faults. It never changes a verdict."""
    score: Score | None
    results: dict[str, Result]
    standings: dict[str, Shown]
    cells: dict[str, Cell]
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
        figures = f"{found.working} of {found.total} work, {found.conforming} conform"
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

    def cell(self, function: str) -> Cell:
        return self.cells.get(function, NOT_RUN)

    def look(self, function: str) -> Look:
        cell = self.cell(function)
        is_silent = cell.is_undecided or (cell.share is Share.NOT_MEASURABLE and self._runs_nothing)
        return Look(cell.share, cell.note or cell.share, "" if is_silent else cell.share)

    def case_look(self, case_id: str) -> Look:
        result, mark = self.results.get(case_id), self.mark(case_id)
        if result is None or mark in (Standing.OUTDATED, Verdict.ERROR):
            return Look(Share.NOT_MEASURABLE, NOTES[mark])
        was_not_tried = self.run.no_device or result.lacks == EXECUTION
        answer = "" if result.verdict in UNTRIED and was_not_tried else result.verdict
        if mark is Verdict.OBSERVED:
            return Look(OBSERVED, result.got[:_MOST_IN_A_CELL] or OBSERVED, result.got or answer)
        share, text = self._of_a_scored_case(result, mark)
        return Look(share, text, answer)

    def _of_a_scored_case(self, result: Result, mark: Shown) -> tuple[Share, str]:
        if mark is not result.verdict:
            return Share.NOT_MEASURABLE, NOTES[mark]
        if mark is Verdict.PASS:
            is_older = result.excused_by_version
            return (Share.NEWER, "as an older HIP") if is_older else (Share.CONFORMS, "passes")
        if mark is Verdict.SKIPPED:
            share = Share.NEWER if result.excused_by_version else Share.NOT_MEASURABLE
            return share, why_skipped(result)
        if mark is Verdict.BLOCKED:
            return Share.NOT_MEASURABLE, note_of(result)
        if mark in ABSENT:
            return Share.NEWER if result.excused_by_version else Share.ABSENT, note_of(result)
        share = Share.STUB if mark is Verdict.UNSUPPORTED else Share.WRONG
        return share, note_of(result) + whose(result, self.run)

    @property
    def _runs_nothing(self) -> bool:
        return self.run.no_device or self.run.no_execution
