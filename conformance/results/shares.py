"""Sorts each function into one share of its run's total, and counts the two scores from those."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from conformance.api.device.model import RUNS
from conformance.corpus import capabilities
from conformance.corpus.model import Case
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, DEATHS, FAULTS, Verdict
from conformance.records.wording import is_wrong_status
from conformance.results.attribution import Elsewhere
from conformance.results.review import Reviewed
from conformance.results.score import Standing
from conformance.results.standings import Shown, shown_standings

DEFINITION = (
    "A function works when it serves a correct program: every such case passes, at least one of"
    " those observes an effect (something other than a status), and it stops no other function's"
    " case. It conforms when it also refuses misuse as HIP does. Both scores count the functions"
    " for which the suite has an effect case. Every column has the same denominator, and is held"
    " to today's HIP, whatever version it claims."
    " The runtime and the device API, which is what kernels use, are scored apart."
)


class Share(StrEnum):
    CONFORMS = "conforms"
    WORKS = "works"
    WRONG = "wrong"
    STUB = "stub"
    ABSENT = "absent"
    NEWER = "newer"
    NOT_MEASURABLE = "not-measurable"


SHARE_WORDS = {
    Share.CONFORMS: "conforms",
    Share.WORKS: "works, but mishandles misuse",
    Share.WRONG: "wrong",
    Share.STUB: "a stub",
    Share.ABSENT: "absent",
    Share.NEWER: "newer than the shim's HIP",
    Share.NOT_MEASURABLE: "not measurable on this stack",
}
_LETTERS = dict(zip(Share, "#+xs-n.", strict=True))
_WIDTH_OF_A_BAR = 40
_MOST_IN_A_NOTE = 30
_LEVELS = {Share.CONFORMS: 2, Share.WORKS: 1}
_UNDECIDED = (Standing.OUTDATED, Standing.PARTIAL, Standing.NOT_MEASURED, Verdict.ERROR)

NOTES: dict[Shown, str] = {
    Verdict.CRASH: "crashes",
    Verdict.TIMEOUT: "hangs",
    Verdict.FLAKY: "fails now and then",
    Verdict.BUILD_ERROR: "does not compile",
    Verdict.UNSUPPORTED: "says “not supported”",
    Verdict.UNDECLARED: "not in the headers",
    Verdict.UNLINKED: "not in the library",
    Verdict.ERROR: "the run failed",
    Standing.BLOCKS: "fails within other cases",
    Standing.ANSWERS: "answers, but nothing ran",
    Standing.UNTESTED: "no effect was seen",
    Standing.LINKS: "links",
    Standing.OUTDATED: "outdated",
    Standing.PARTIAL: "some cases not run",
    Standing.NOT_MEASURED: "not run",
    Elsewhere.EMULATOR: "the emulator's fault",
    Elsewhere.DRIVER: "the driver's fault",
    Elsewhere.BUILD: "this build's fault",
    Elsewhere.UNTRACED: "fails, cause not traced",
}


@dataclass(frozen=True)
class Cell:
    share: Share
    note: str = ""
    """What is wrong, in a few words."""
    is_undecided: bool = False
    """The run lacks a current result that could change its share."""

    @property
    def level(self) -> int | None:
        """Two runs are compared by this, both by `diff` and on the page."""
        return None if self.is_undecided else _LEVELS.get(self.share, 0)


NOT_RUN = Cell(Share.NOT_MEASURABLE, NOTES[Standing.NOT_MEASURED], is_undecided=True)


@dataclass(frozen=True)
class Score:
    counts: Mapping[Share, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def conforming(self) -> int:
        return self.counts[Share.CONFORMS]

    @property
    def working(self) -> int:
        return self.conforming + self.counts[Share.WORKS]

    def percent(self, count: int) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * count // self.total

    @property
    def bar(self) -> str:
        letters = "".join(_LETTERS[share] * count for share, count in self.counts.items())
        middles = (2 * at + 1 for at in range(_WIDTH_OF_A_BAR))
        return "".join(letters[at * self.total // (2 * _WIDTH_OF_A_BAR)] for at in middles)

    @property
    def split(self) -> str:
        """The key to `bar`, with the counts."""
        own = ((share, count) for share, count in self.counts.items() if count)
        return "; ".join(f"{_LETTERS[s]} {SHARE_WORDS[s]}: {count}" for s, count in own)


def score_of(found: Mapping[str, Cell], among: Collection[str]) -> Score:
    counts = Counter(found.get(name, NOT_RUN).share for name in among)
    return Score({share: counts[share] for share in Share})


def cells(
    reviewed: Reviewed, elsewhere: Mapping[str, Elsewhere], cases: Mapping[str, Case]
) -> dict[str, Cell]:
    """By function. `elsewhere` has the faults that are not charged to the shim."""
    strict = shown_standings(reviewed, elsewhere, cases)
    correct = shown_standings(reviewed.of_correct_programs(cases), elsewhere, cases)
    results = defaultdict(list)
    for result in reviewed.current.results:
        if result.basis != "unspecified" and result.id not in elsewhere:
            results[result.function].append(result)

    def cell(name: str) -> Cell:
        if strict[name] is Standing.CONFORMS:
            return Cell(Share.CONFORMS)
        if correct.get(name) is Standing.CONFORMS:
            return Cell(Share.WORKS, _of_misuse(results[name]), strict[name] in _UNDECIDED)
        own = [result for result in results[name] if not result.misuse]
        return _not_working(correct.get(name, Standing.UNTESTED), own, reviewed.run)

    return {name: cell(name) for name in strict}


def note_of(fault: Result) -> str:
    if fault.verdict is Verdict.BLOCKED:
        return f"stopped by {fault.blocked_by}" if fault.blocked_by else "not reached"
    if fault.verdict is Verdict.FAIL and is_wrong_status(fault):
        return "refuses a valid call" if fault.expected == "hipSuccess" else "wrong status"
    return NOTES.get(fault.verdict, "wrong result")


def whose(fault: Result, run: Run) -> str:
    """On these stacks, a fault at run time is charged to the shim only once it is traced there."""
    is_in_doubt = run.shim.emulated or run.shim.substituted or run.no_execution
    has_run = fault.got and fault.verdict is not Verdict.UNSUPPORTED
    return ", traced to the shim" if is_in_doubt and has_run else ""


def _of_misuse(results: Sequence[Result]) -> str:
    faults = [r for r in results if r.verdict in FAULTS and r.verdict is not Verdict.BLOCKED]
    if any(fault.verdict in DEATHS for fault in faults):
        return "works, but dies of misuse"
    if any(fault.got == "hipSuccess" for fault in faults):
        return "works, but accepts misuse"
    return "works, but wrong status for misuse" if faults else "works, and misuse is not judged"


def _not_working(standing: Shown, results: Sequence[Result], run: Run) -> Cell:
    alike = [result for result in results if result.verdict is standing]
    tried = [r for r in results if not r.is_presence and r.verdict is not Verdict.SKIPPED]
    skipped = [result for result in results if result.verdict is Verdict.SKIPPED]
    is_too_new = all(result.excused_by_version for result in alike or skipped)
    if standing is Standing.OLDER or (standing in ABSENT and is_too_new):
        return Cell(Share.NEWER, f"newer than HIP {run.shim.hip_version or 'of the shim'}")
    if standing in ABSENT:
        return Cell(Share.ABSENT, _what_is_absent(alike, results))
    if standing is Standing.BLOCKS:
        return Cell(Share.WRONG, NOTES[standing])
    if standing is Verdict.BLOCKED:
        return Cell(Share.NOT_MEASURABLE, note_of(alike[0]))
    if standing in FAULTS:
        never_works = not any(r.verdict is Verdict.PASS and r.effect for r in tried)
        if standing is Verdict.UNSUPPORTED and never_works:
            return Cell(Share.STUB, note_of(alike[0]))
        extent = f" in {len(alike)} of {len(tried)} cases" * (len(alike) < len(tried))
        return Cell(Share.WRONG, note_of(alike[0]) + extent + whose(alike[0], run))
    if skipped and standing in (Standing.LINKS, Standing.NOT_MEASURED) and not run.no_device:
        share = Share.NEWER if is_too_new else Share.NOT_MEASURABLE
        return Cell(share, why_skipped(skipped[0]))
    return Cell(Share.NOT_MEASURABLE, NOTES[standing], standing in _UNDECIDED)


def why_skipped(result: Result) -> str:
    if result.excused_by_version:
        return "needs a newer HIP"
    if result.lacks == capabilities.HALVES:
        return "the driver lacks fp16"
    if result.lacks in capabilities.every():
        return f"the device lacks {result.lacks.replace('-', ' ')}"
    return result.reason if 0 < len(result.reason) <= _MOST_IN_A_NOTE else "skipped"


def _what_is_absent(absent: Sequence[Result], results: Sequence[Result]) -> str:
    note = NOTES[absent[0].verdict]
    if any(result.is_presence for result in absent):
        return note
    overloads = [result for result in results if is_an_overload(result)]
    if count := sum(result.verdict is absent[0].verdict for result in overloads):
        return f"{count} of {len(overloads)} overloads {note}" if count < len(overloads) else note
    return f"one form is {note}" if any(r.verdict is Verdict.PASS for r in results) else note


def measured_device_names(run: Run) -> bool:
    """A run with only a few cases of the device API would make a score of nearly nothing."""
    return any(is_an_overload(r) and r.verdict is not Verdict.SKIPPED for r in run.results)


def is_an_overload(result: Result) -> bool:
    return result.id.startswith(f"{result.function}/{RUNS}/")
