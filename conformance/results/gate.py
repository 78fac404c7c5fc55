"""Holds a run against a baseline, and gives the exit status."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct, field

from conformance.records.listing import has_every_id
from conformance.records.model import EXECUTION, Result, Run
from conformance.records.verdicts import ABSENT, FAULTS, UNTRIED, Verdict
from conformance.results import confirmation
from conformance.results.baseline import Baseline, Entry
from conformance.support.errors import FAILED, NOTHING_CONCLUDED, PASSED, UserError


class Change(StrEnum):
    """How a result stands to the baseline."""

    NONE = ""
    KNOWN = "known"
    REGRESSION = "regression"
    LOST = "lost coverage"
    """The case passed, and is now skipped or lacks something that is not owed."""
    EXPOSED = "newly exposed"
    """A fault that another function's fault had hidden."""
    NEW = "new case"
    """A fault in a case that is newer than the baseline."""
    UNCONFIRMED = "not confirmed"
    """It looked like a regression or a loss, and its reruns did not."""


class Outcome(Struct, frozen=True):
    status: int
    changes: dict[Change, list[Result]]
    fixed: list[Entry]
    """Entries whose cases pass now."""
    stale: list[Entry]
    """Entries whose cases are gone, no longer scored, or not owed."""


class Gate(Struct, frozen=True):
    baseline: Baseline = field(default_factory=Baseline)
    is_strict: bool = False
    """Whatever else calls for an update of the baseline fails too."""
    ids: frozenset[str] = frozenset()
    """Those of the whole suite, which tell whether a part of it has all cases of a function."""
    newer: frozenset[str] = frozenset()
    """The ids that the baseline never saw."""

    @property
    def has_baseline(self) -> bool:
        return bool(self.baseline.entries or self.baseline.passing)

    def change(self, result: Result, no_device: bool) -> Change:
        entry = self.baseline.entry(result)
        if entry and entry.matches(result):
            return Change.KNOWN if result.is_fault else Change.NONE
        if result.is_fault:
            if result.id in self.newer:
                return Change.NEW
            if not confirmation.has_regressed(result, entry):
                return Change.UNCONFIRMED
            return Change.EXPOSED if entry and was_hidden(result, entry) else Change.REGRESSION
        is_silent = result.verdict in FAULTS | {Verdict.SKIPPED}
        if is_silent and result.id in self.baseline.passing and not is_left_out(result, no_device):
            return Change.LOST if confirmation.is_steady(result) else Change.UNCONFIRMED
        return Change.NONE

    def fails_on(self, change: Change) -> bool:
        is_outdated = change in (Change.EXPOSED, Change.NEW)
        return change in (Change.REGRESSION, Change.LOST) or (self.is_strict and is_outdated)

    def described(self, result: Result, change: Change) -> str:
        """On one line, for pytest and JUnit."""
        line = ": ".join(filter(None, [result.verdict, result.summary]))
        entry = self.baseline.entry(result)
        if change is Change.REGRESSION:
            return f"{line} (the baseline has {entry.pin})" if entry else line
        if change is Change.KNOWN:
            return f"known {line} ({self.baseline.reason(result)})"
        label = change or ("" if result.owed else "not owed")
        return f"{label}, {line}" if label else line

    def wants_rerun(self, result: Result) -> bool:
        """The result is flaky, or differs from the baseline, perhaps by chance."""
        if confirmation.may_have_more_outcomes(result):
            return True
        if not self.has_baseline or result.lacks:
            return False
        entry, change = self.baseline.entry(result), self.change(result, no_device=False)
        if result.is_fault:
            is_news = change not in (Change.KNOWN, Change.NEW)
            return is_news and confirmation.may_have_regressed(result, entry)
        is_mended = result.verdict is Verdict.PASS and result.id in self.baseline.entries
        is_news = change is Change.LOST or bool(is_mended and entry and not entry.is_flaky)
        return is_news and confirmation.may_be_unsteady(result)

    def outcome(self, run: Run) -> Outcome:
        changes: dict[Change, list[Result]] = {change: [] for change in Change}
        for result in run.results:
            changes[self.change(result, run.no_device)].append(result)
        fixed, stale = self.needless_entries(run)
        has_failed = any(self.fails_on(change) for change in Change if changes[change])
        status = FAILED if has_failed or (self.is_strict and (fixed or stale)) else PASSED
        return Outcome(
            NOTHING_CONCLUDED if why_inconclusive(run) else status, changes, fixed, stale
        )

    def needless_entries(self, run: Run) -> tuple[list[Entry], list[Entry]]:
        """Those that are fixed, and those that are stale."""
        covered = defaultdict(list)
        for result in run.results:
            if entry := self.baseline.entry(result):
                covered[entry.key].append(result)
        was_whole, ran = is_whole(run), {result.id for result in run.results}
        left_out = {case_id.partition("/")[0] for case_id in self.ids - ran}
        fixed, stale = [], []
        for entry in self.baseline.entries.values():
            results, function = covered[entry.key], entry.key.partition("/")[0]
            has_all = was_whole or entry.key in ran or (self.ids and function not in left_out)
            if _has_arrived(entry, results):
                fixed.append(entry)
            elif not results:
                stale += [entry] * was_whole
            elif has_all and not entry.is_flaky and all(map(_shows_no_fault, results)):
                has_passed = any(result.verdict is Verdict.PASS for result in results)
                (fixed if has_passed else stale).append(entry)
        return fixed, stale


def was_hidden(result: Result, before: Entry) -> bool:
    """The case was blocked, and now gets far enough to show another fault."""
    pins = [pin for pin in before.pins if pin.verdict in FAULTS]
    if {pin.verdict for pin in pins} != {Verdict.BLOCKED}:
        return False
    if result.verdict is Verdict.BLOCKED:
        return all(pin.blocked_by not in ("", result.blocked_by) for pin in pins)
    if result.verdict is Verdict.BUILD_ERROR:
        return not any(pin.got for pin in pins)  # A case that got something did compile.
    return result.is_fault and result.verdict not in ABSENT


def is_left_out(result: Result, no_device: bool) -> bool:
    """Skipped because the user asked for a run without a device, or without execution."""
    return result.verdict is Verdict.SKIPPED and (no_device or result.lacks == EXECUTION)


def why_inconclusive(run: Run) -> str:
    """Empty for a run from which something can be concluded."""
    if not run.complete:
        return "the run is incomplete"
    if errors := sum(result.verdict is Verdict.ERROR for result in run.results):
        return f"the harness or the machine failed in {errors} of the cases"
    if all(result.verdict is Verdict.SKIPPED for result in run.results):
        return "no case ran"
    return ""


def verdict_on_the_shim(result: Result) -> Verdict:
    """For a measurement that cannot go on without one."""
    if result.verdict is Verdict.ERROR:
        cause = f"the harness or the machine failed in {result.id}: {result.reason}"
        raise UserError(cause, "mend that, and repeat the command")
    return result.verdict


def is_narrowed(run: Run) -> bool:
    """Part of the suite was left out on purpose."""
    return bool(run.selection) or (run.shard is not None and run.shard[1] > 1)


def is_whole(run: Run) -> bool:
    """A case that it does not hold is gone from the suite."""
    return run.complete and not run.no_device and not is_narrowed(run) and has_every_id(run)


def _has_arrived(entry: Entry, results: Sequence[Result]) -> bool:
    """The entry says that a function is missing, which its `links` result alone can refute."""
    says_missing = all(pin.verdict in ABSENT for pin in entry.pins)
    links = any(result.is_presence and result.verdict is Verdict.PASS for result in results)
    return says_missing and links and not any(map(entry.matches, results))


def _shows_no_fault(result: Result) -> bool:
    return result.verdict not in UNTRIED and not result.is_fault and confirmation.is_steady(result)
