"""What changed between two runs."""

from dataclasses import dataclass

from conformance.results.gate import UNTRIED
from conformance.results.model import Result, Run
from conformance.verdicts import FAULTS, Verdict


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

    @property
    def has_regressed(self) -> bool:
        return bool(self.regressions or self.newly_blocked)

    @property
    def blamed(self) -> list[str]:
        """The functions that got worse."""
        blockers = (change.new.blocked_by or change.new.function for change in self.newly_blocked)
        return sorted({*(change.new.function for change in self.regressions), *blockers})


def diff(old: Run, new: Run) -> Diff:
    before, after = ({result.id: result for result in run.results} for run in (old, new))
    found = Diff([], [], [], [], [], [result for result in old.results if result.id not in after])
    for result in new.results:
        if result.id not in before:
            found.added.append(result)
        elif _outcome(before[result.id]) != _outcome(result):
            _kind(found, before[result.id], result).append(Change(before[result.id], result))
    return found


def _outcome(result: Result) -> tuple[Verdict, str]:
    return result.verdict, "" if result.verdict is Verdict.FLAKY else result.got


def _kind(found: Diff, old: Result, new: Result) -> list[Change]:
    if old.verdict is Verdict.FLAKY:
        return found.other  # One more sample of a race shows neither harm nor cure.
    # Losing a function is a regression even where the shim does not owe it.
    was_lost = old.verdict is Verdict.PASS and new.verdict in FAULTS
    if was_lost or (new.is_fault and old.verdict not in UNTRIED):
        return found.newly_blocked if new.verdict is Verdict.BLOCKED else found.regressions
    return found.fixes if old.verdict in FAULTS and new.verdict is Verdict.PASS else found.other
