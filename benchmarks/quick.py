"""Chooses the cases of `--quick` from the published runs: the most causes of faults in a second."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from conformance.api import snapshots
from conformance.corpus.model import Case, Corpus
from conformance.records.model import Run
from conformance.records.verdicts import HARMLESS
from conformance.results.attribution import baseline_of

# Seconds of processor time on chipStar 1.2.1 with PoCL, which compiles kernels in every process.
_PROGRAM = 3.0
_PROCESS, _PROCESS_WITH_KERNELS = 0.15, 2.0
_CASE, _CASE_WITH_KERNELS, _CASE_WITH_HIPRTC = 0.01, 0.4, 3.0
_PROCESSES_OF_A_FAULT = 3
"""Its second attempt, the check of the device, and the rest of its batch."""


def cases_by_reason(name: str, run: Run) -> dict[str, set[str]]:
    """The results that show each reason of that run's baseline."""
    baseline, found = baseline_of(name), defaultdict(set)
    for result in run.results:
        if result.is_fault and baseline.knows(result):
            found[baseline.reason(result)].add(result.id)
    return found


@dataclass
class _Choice:
    fault_rates: Mapping[str, float]
    ids: set[str] = field(default_factory=set)
    units: set[str] = field(default_factory=set)
    seconds: float = 0

    def cost_of(self, case: Case) -> float:
        """Its unit is compiled whole, and only once."""
        compiles = case.has_kernels or case.uses_rtc
        process = _PROCESS_WITH_KERNELS if compiles else _PROCESS
        seconds = _CASE_WITH_HIPRTC if case.uses_rtc else _CASE_WITH_KERNELS if compiles else _CASE
        seconds += process * self.fault_rates.get(case.id, 0) * _PROCESSES_OF_A_FAULT
        seconds += process * (case.must_be_first or case.unit not in self.units)
        return seconds + _PROGRAM * (case.unit not in self.units) * (1 + 4 * len(case.parts))

    def add(self, case: Case) -> None:
        self.seconds += self.cost_of(case)
        self.ids.add(case.id)
        self.units.add(case.unit)


def choose(corpus: Corpus, runs: Mapping[str, Run], seconds: float) -> list[str]:
    """First a case of each function, then one of each known cause, and then the cheapest others."""
    choice = _Choice(_fault_rates(runs.values()))
    causes_of = defaultdict(set)
    for name, run in runs.items():
        for reason, ids in cases_by_reason(name, run).items():
            # The results that say whether a function links are in every run.
            for case_id in ids if ids <= corpus.cases.keys() else ():
                causes_of[case_id].add((name, reason))
    shown: set[tuple[str, str]] = set()

    def gain(case: Case) -> tuple[float, float, str]:
        cost = choice.cost_of(case)
        return len(causes_of[case.id] - shown) / cost, -cost, case.id

    def add_the_best(cases: Iterable[Case]) -> None:
        choice.add(best := max(cases, key=gain))
        shown.update(causes_of[best.id])

    for own in _ordinary_uses(corpus):
        add_the_best(own)
    # A case of validity builds a whole file of others.
    left = [corpus.cases[i] for i in causes_of if not corpus.cases[i].validates]
    while choice.seconds < seconds and (left := [c for c in left if causes_of[c.id] - shown]):
        add_the_best(left)
    others = (c for c in corpus.cases.values() if c.id not in choice.ids and c.effects)
    for case in sorted(others, key=lambda case: (choice.cost_of(case), case.id)):
        if choice.seconds < seconds:
            choice.add(case)
    return sorted(choice.ids)


def _ordinary_uses(corpus: Corpus) -> list[list[Case]]:
    """For each function, the cases that come nearest to showing that it works on one device."""

    def rank(case: Case) -> tuple[bool, ...]:
        return (
            case.basis != "unspecified",
            bool(case.effects),
            not case.edge,
            case.needs == "device",
        )

    by_function = defaultdict(list)
    for case in corpus.cases.values():
        if case.function in snapshots.functions():
            by_function[case.function].append(case)
    ranked = ((own, max(map(rank, own))) for _, own in sorted(by_function.items()))
    return [[case for case in own if rank(case) == best] for own, best in ranked]


def _fault_rates(runs: Collection[Run]) -> dict[str, float]:
    """Among the runs in which the case got as far as a process."""
    outcomes = defaultdict(list)
    for result in (result for run in runs for result in run.results):
        if result.observed or result.trace:
            outcomes[result.id].append(result.verdict not in HARMLESS)
    return {case_id: sum(own) / len(own) for case_id, own in outcomes.items()}
