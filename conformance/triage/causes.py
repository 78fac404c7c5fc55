"""Groups a run's faults by likely cause, and finds the functions that each holds back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.corpus.model import Case
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, DEATHS, FAULTS, Verdict
from conformance.triage.symptoms import Symptoms


@dataclass(frozen=True)
class Cause:
    title: str
    faults: list[Result]
    """The one that shows it best comes first, and the cases that it blocked come last."""
    frees: list[str] = field(default_factory=list)
    """The functions and device names that nothing else is known to keep from conforming."""
    unblocks: list[str] = field(default_factory=list)
    """The workloads that nothing else blocks."""
    also_blocks: list[str] = field(default_factory=list)
    """The workloads that it blocks together with other causes."""

    @property
    def example(self) -> Result:
        return self.faults[0]

    @property
    def functions(self) -> list[str]:
        """Those whose code is at fault."""
        return list(dict.fromkeys(fault.blocked_by or fault.function for fault in self.faults))

    @property
    def spoils_ordinary_use(self) -> bool:
        return not self.example.edge and self.example.verdict in (*DEATHS, Verdict.FAIL)


def causes_of(run: Run, cases: Mapping[str, Case], left_out: Collection[str] = ()) -> list[Cause]:
    """`left_out` has the ids of faults that get no cause. They still hold their functions back."""
    faults = [result for result in run.results if result.is_fault and result.id not in left_out]
    titles = _titles(faults, Symptoms(run, cases))
    groups = defaultdict(list)
    for fault in sorted(faults, key=_clearest_first):
        groups[titles[fault.id]].append(fault)
    freed = _freed(run, titles)
    return [Cause(title, own, freed[title]) for title, own in groups.items()]


def _titles(faults: Sequence[Result], symptoms: Symptoms) -> dict[str, str]:
    titles, own = {}, defaultdict(list)
    for fault in (fault for fault in faults if fault.verdict is not Verdict.BLOCKED):
        titles[fault.id] = symptoms.of(fault)
        own[fault.function].append(fault)
    for victim in (fault for fault in faults if fault.verdict is Verdict.BLOCKED):
        alike = Counter(titles[fault.id] for fault in _like(victim, own[victim.blocked_by]))
        blocker = victim.blocked_by or "Something else"
        unseen = f"{blocker} fails within other functions' cases"
        titles[victim.id] = alike.most_common(1)[0][0] if alike else unseen
    return titles


def _like(victim: Result, blockers: Sequence[Result]) -> list[Result]:
    """The blocker's own faults that may be what the victim met. A victim's calls are valid."""
    ordinary = [fault for fault in blockers if not fault.edge]
    return [fault for fault in ordinary if fault.steady_got == victim.steady_got] or ordinary


def _clearest_first(fault: Result) -> tuple[bool, bool, bool, bool, int, str]:
    is_victim, is_plain_absence = fault.verdict is Verdict.BLOCKED, fault.is_presence
    is_unscored = fault.basis == "unspecified"
    return is_victim, not is_plain_absence, is_unscored, fault.edge, len(fault.id), fault.id


def _freed(run: Run, titles: Mapping[str, str]) -> defaultdict[str, list[str]]:
    """Mending a cause may uncover another, so this is the most that it can gain."""
    obstacles, has_effect = defaultdict(set), set()
    for result in (result for result in run.results if result.basis != "unspecified"):
        if result.verdict in (*FAULTS, Verdict.ERROR):
            for function in filter(None, [result.function, result.blocked_by]):
                obstacles[function].add(titles.get(result.id, ""))
        is_scored = result.function in snapshots.functions() or is_device_area(result.area)
        if is_scored and result.effect and _could_pass(result, run):
            has_effect.add(result.function)
    freed = defaultdict(list)
    for function in sorted(has_effect):
        if len(obstacles[function]) == 1:
            freed[obstacles[function].pop()].append(function)
    return freed


def _could_pass(result: Result, run: Run) -> bool:
    """Without a device that executes, no function can conform."""
    is_unrunnable = result.verdict in ABSENT and (run.no_device or run.no_execution)
    return result.verdict is not Verdict.SKIPPED and not is_unrunnable
