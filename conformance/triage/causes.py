"""Groups a run's faults by likely cause, and finds the functions that each holds back."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.corpus.model import Case
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, FAULTS, Verdict
from conformance.results.attribution import Elsewhere
from conformance.results.baseline import Baseline
from conformance.results.baseline_update import UNEXPLAINED
from conformance.support.text import listed
from conformance.triage.harm import Harm, harm_of
from conformance.triage.symptoms import Symptom, Symptoms

_MOST_NAMES_IN_A_TITLE = 3


@dataclass(frozen=True)
class Cause:
    words: str
    faults: list[Result]
    """The smallest that shows it at its worst comes first, and the cases that it blocked last."""
    is_traced: bool = True
    """At least one of its faults is charged to the shim."""
    frees: list[str] = field(default_factory=list)
    """The functions and device names that nothing else is known to keep from conforming."""
    unblocks: list[str] = field(default_factory=list)
    """The workloads that nothing else blocks."""
    also_blocks: list[str] = field(default_factory=list)
    """The workloads that it blocks together with other causes."""

    @property
    def title(self) -> str:
        return f"{listed(self.functions, _MOST_NAMES_IN_A_TITLE)}: {self.words}"

    @property
    def example(self) -> Result:
        return self.faults[0]

    @property
    def harm(self) -> Harm:
        return harm_of(self.example)

    @property
    def functions(self) -> list[str]:
        """Those whose code is at fault."""
        return list(dict.fromkeys(fault.blocked_by or fault.function for fault in self.faults))


def causes_of(
    run: Run,
    cases: Mapping[str, Case],
    baseline: Baseline | None = None,
    elsewhere: Mapping[str, Elsewhere] | None = None,
    outdated: frozenset[str] = frozenset(),
) -> list[Cause]:
    """Faults that are outdated or another's get no cause. They still hold their functions back."""
    elsewhere = elsewhere or {}
    left_out = outdated | {i for i, where in elsewhere.items() if where is not Elsewhere.UNTRACED}
    faults = [result for result in run.results if result.is_fault and result.id not in left_out]

    def clearest_first(fault: Result) -> tuple[object, ...]:
        is_doubtful = fault.verdict is Verdict.BLOCKED, fault.id in elsewhere
        size = cases[fault.id].size if fault.id in cases else 0
        return *is_doubtful, fault.basis == "unspecified", harm_of(fault), size, fault.id

    symptoms = _symptoms(faults, Symptoms(run, cases), cases, baseline or Baseline())
    groups = defaultdict(list)
    for fault in sorted(faults, key=clearest_first):
        groups[symptoms[fault.id]].append(fault)
    freed = _freed(run, symptoms)
    return [
        Cause(symptom.words, own, any(f.id not in elsewhere for f in own), freed[symptom])
        for symptom, own in groups.items()
    ]


def _symptoms(
    faults: Sequence[Result], symptoms: Symptoms, cases: Mapping[str, Case], baseline: Baseline
) -> dict[str, Symptom]:
    found, own = {}, defaultdict(list)
    for fault in (fault for fault in faults if fault.verdict is not Verdict.BLOCKED):
        reason = _reason(fault, baseline)
        found[fault.id] = Symptom(reason) if reason else symptoms.of(fault)
        own[fault.function].append(fault)
    for fault in faults:
        if fault.verdict is Verdict.BLOCKED:
            alike = Counter(found[one.id] for one in _like(fault, own[fault.blocked_by]))
            unseen = Symptom("a call fails within other functions' cases", fault.blocked_by)
            found[fault.id] = alike.most_common(1)[0][0] if alike else unseen
        elif control := _control_that_fails_alike(fault, own[fault.function], cases):
            found[fault.id] = found[control.id]
    return found


def _reason(fault: Result, baseline: Baseline) -> str:
    """Empty unless the baseline says why this very fault happens."""
    entry = baseline.entry(fault)
    if not entry or not entry.matches(fault) or entry.traced_to == "untraced":
        return ""
    return "" if entry.reason.startswith(UNEXPLAINED) else entry.reason


def _control_that_fails_alike(
    fault: Result, others: Sequence[Result], cases: Mapping[str, Case]
) -> Result | None:
    """A generated case repeats its control's valid call, and so any fault of that."""
    control = f"{fault.function}/{cases[fault.id].made_from}" if fault.id in cases else ""
    return next((r for r in others if (r.id, r.steady_got) == (control, fault.steady_got)), None)


def _like(victim: Result, blockers: Sequence[Result]) -> list[Result]:
    """The blocker's own faults that may be what the victim met. A victim's calls are valid."""
    ordinary = [fault for fault in blockers if not fault.edge]
    return [fault for fault in ordinary if fault.steady_got == victim.steady_got] or ordinary


def _freed(run: Run, symptoms: Mapping[str, Symptom]) -> defaultdict[Symptom | None, list[str]]:
    """Mending a cause may uncover another, so this is the most that it can gain."""
    obstacles, has_effect = defaultdict(set), set()
    for result in (result for result in run.results if result.basis != "unspecified"):
        if result.verdict in (*FAULTS, Verdict.ERROR):
            for function in filter(None, [result.function, result.blocked_by]):
                obstacles[function].add(symptoms.get(result.id))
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
