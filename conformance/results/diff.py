"""What changed between two runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.corpus.model import Case
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, FAULTS, UNTRIED, Verdict
from conformance.results import confirmation
from conformance.results.baseline import entry_for
from conformance.results.gate import is_narrowed, was_hidden
from conformance.results.pins import suspects
from conformance.results.privacy import is_same_text
from conformance.results.review import Reviewed
from conformance.results.shares import NOT_RUN, cells

MOVES = {
    "newly conform": [(0, 2), (1, 2)],
    "newly work, but mishandle misuse": [(0, 1)],
    "no longer conform, but still work": [(2, 1)],
    "no longer work": [(2, 0), (1, 0)],
}
"""Each with the levels of a function's cell, before and after."""


@dataclass(frozen=True)
class Change:
    old: Result
    new: Result


@dataclass(frozen=True)
class Diff:
    regressions: list[Change]
    """A new fault, or another one than before."""
    newly_blocked: list[Change]
    """Regressions too, but another function's."""
    fixes: list[Change]
    other: list[Change]
    added: list[Result]
    removed: list[Result]
    exposed: list[Change] = field(default_factory=list)
    """Faults of cases that were blocked or skipped, and so may have been there all along."""
    lost: list[Change] = field(default_factory=list)
    """Regressions too: cases that passed, and were not tried this time."""
    moved: dict[str, list[str]] = field(default_factory=dict)
    """The functions that got better or worse, under the words of `MOVES`."""
    is_old_a_part: bool = False
    is_new_a_part: bool = False
    """The run is of a part of the suite, so a case that it lacks is no news."""

    @property
    def has_regressed(self) -> bool:
        return bool(self.regressions or self.newly_blocked or self.lost)

    @property
    def uncompared(self) -> list[Result]:
        """Faults of cases for which the old run has no verdict on the shim."""
        after_errors = [c.new for c in self.other if c.old.verdict is Verdict.ERROR]
        return [result for result in (*self.added, *after_errors) if result.is_fault]

    @property
    def blamed(self) -> list[str]:
        """The functions that got worse."""
        blockers = (change.new.blocked_by or change.new.function for change in self.newly_blocked)
        return sorted({*(change.new.function for change in self.regressions), *blockers})


def diff(old: Run, new: Run, cases: Mapping[str, Case]) -> Diff:
    before, after = ({result.id: result for result in run.results} for run in (old, new))
    found = Diff(
        [], [], [], [], [], [], is_old_a_part=_is_a_part(old), is_new_a_part=_is_a_part(new)
    )
    is_same_suite = old.suite == new.suite
    for result in new.results:
        if result.id not in before:
            found.added.append(result)
        elif _has_changed(before[result.id], result, is_same_suite):
            _kind(found, before[result.id], result).append(Change(before[result.id], result))
    should_hold_all = is_same_suite and not found.is_new_a_part
    for result in (result for result in old.results if result.id not in after):
        if should_hold_all and result.verdict is Verdict.PASS:
            missing = Result(result.id, result.function, Verdict.SKIPPED, reason="not in the run")
            found.lost.append(Change(result, missing))
        else:
            found.removed.append(result)
    if not found.is_old_a_part:
        now = (before | after) if found.is_new_a_part else after
        found.moved.update(_moved(old, replace(new, results=tuple(now.values())), cases))
    return found


def _is_a_part(run: Run) -> bool:
    return is_narrowed(run) or not run.complete


def _moved(old: Run, new: Run, cases: Mapping[str, Case]) -> dict[str, list[str]]:
    """Without a device that executes, no function can be seen to work."""
    if any(run.no_device or run.no_execution for run in (old, new)):
        return {}
    was, now = (cells(Reviewed(run), {}, cases) for run in (old, new))
    steps = {name: (was[name].level, now.get(name, NOT_RUN).level) for name in sorted(was)}
    found = {words: [n for n in steps if steps[n] in own] for words, own in MOVES.items()}
    return {words: names for words, names in found.items() if names}


def _has_changed(old: Result, new: Result, is_same_suite: bool) -> bool:
    if old.verdict is not new.verdict or new.verdict is Verdict.FLAKY:
        return old.verdict is not new.verdict
    if old.blocked_by != new.blocked_by or not is_same_text(old.steady_got, new.steady_got):
        return True
    if old.observation and new.observation:
        return old.observation != new.observation
    if new.verdict is not Verdict.FAIL:
        return False
    # Release 0.1.0 named no observations, and another suite may word the same call differently.
    if is_same_suite and old.call and new.call and old.call != new.call:
        return True
    return _first_suspect(old, new) != _first_suspect(new, old)


def _first_suspect(result: Result, other: Result) -> str:
    """Goes by the values that both observed, so that both are read in the same way."""
    names = suspects(replace(result, observation=""))
    return next((name for name in names if name in other.observed), "")


def _may_be_chance(old: Result, new: Result) -> bool:
    """The case still does what it did, though its attempts gave another verdict."""
    if not new.is_fault:
        return not confirmation.is_steady(new)
    before = entry_for(old)
    is_same_fault = new.verdict is not old.verdict and before.matches(new)
    return is_same_fault or not confirmation.has_regressed(new, before)


def _kind(found: Diff, old: Result, new: Result) -> list[Change]:
    if old.verdict is Verdict.FLAKY or _may_be_chance(old, new):
        return found.other  # One more sample of a race shows neither harm nor cure.
    if old.verdict in ABSENT and new.verdict in ABSENT:
        return found.other
    if old.verdict is Verdict.PASS and new.verdict is Verdict.SKIPPED:
        return found.lost
    if was_hidden(new, entry_for(old)) or (new.is_fault and old.verdict is Verdict.SKIPPED):
        return found.exposed
    # Losing a function is a regression even where the shim does not owe it.
    was_lost = old.verdict is Verdict.PASS and new.verdict in FAULTS
    if was_lost or (new.is_fault and old.verdict not in UNTRIED):
        return found.newly_blocked if new.verdict is Verdict.BLOCKED else found.regressions
    return found.fixes if old.verdict in FAULTS and new.verdict is Verdict.PASS else found.other
