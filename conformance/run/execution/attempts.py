"""The policy of attempts: how often to try a case, and what its attempts together mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from msgspec.structs import replace

from conformance.records.model import Attempt, Result
from conformance.records.verdicts import HARMLESS, UNTRIED, Verdict

_NOT_ITS_FAULT = {Verdict.PASS, Verdict.OBSERVED, Verdict.BLOCKED}
_TRIALS_OF_A_VICTIM = 3
"""In each place. A flaky case seldom gives so many answers that follow the place by chance."""
_PASSES_OF_A_RACE = 10
"""A baseline from a run in which such a case passed by luck would fail the next run."""


class Place(Enum):
    ALONE = auto()
    """The case was the first of its process."""
    AFTER_OTHERS = auto()


@dataclass(frozen=True)
class Tried:
    result: Result
    place: Place


def is_surprising(result: Result) -> bool:
    """A plain refusal is not: it leaves the process as it was."""
    return result.verdict not in HARMLESS and result.steady_got != "hipErrorNotSupported"


def fewest_attempts(results: Sequence[Result], repeat: int, may_be_luck: bool = False) -> int:
    """A case may skip itself by chance, as when it cannot hold a stream, and so hide a fault."""
    if may_be_luck and all(one.verdict is Verdict.PASS for one in results):
        return max(repeat, _PASSES_OF_A_RACE)
    has_only_skipped = all(one.verdict is Verdict.SKIPPED and not one.lacks for one in results)
    return repeat + 1 if has_only_skipped else repeat


def next_place(tried: Sequence[Tried], repeat: int) -> Place | None:
    """Where to make the next attempt. None once there are enough."""
    surprises = [is_surprising(one.result) for one in tried]
    fewest = fewest_attempts([one.result for one in tried], repeat)
    if len(tried) < fewest or (surprises[-1] and not any(surprises[:-1])):
        return Place.ALONE
    if tried[-1].result.verdict is not Verdict.ERROR and _follows_the_place(tried):
        if len(_alone(tried)) < _TRIALS_OF_A_VICTIM:
            return Place.ALONE
        if len(_after_others(tried)) < _TRIALS_OF_A_VICTIM:
            return Place.AFTER_OTHERS
    return None


def conclusion(tried: Sequence[Tried]) -> Result:
    if tried[-1].result.verdict is Verdict.ERROR:
        return tried[-1].result
    # The victim of what another case left in the process is judged by what it does alone.
    results = _telling(_alone(tried) if _follows_the_place(tried) else [t.result for t in tried])
    answers = _answers(results)
    if len(set(answers)) == 1:
        return results[-1]
    worst = next((r for r in results if r.verdict is not Verdict.PASS), results[-1])
    # Where only another function failed now and then, this one is not the flaky one.
    if all(result.verdict in _NOT_ITS_FAULT for result in results):
        return replace(worst, attempts=answers)
    reason = "attempts disagree: " + ", ".join(dict.fromkeys(a.verdict for a in answers))
    return replace(worst, verdict=Verdict.FLAKY, attempts=answers, reason=reason, blocked_by="")


def _follows_the_place(tried: Sequence[Tried]) -> bool:
    """The case always gave one answer alone, and always another after the same cases."""
    alone = set(_answers(_telling(_alone(tried))))
    after = {a for a in _answers(_after_others(tried)) if a.verdict not in UNTRIED}
    return len(alone) == len(after) == 1 and alone != after


def _alone(tried: Sequence[Tried]) -> list[Result]:
    return [one.result for one in tried if one.place is Place.ALONE]


def _after_others(tried: Sequence[Tried]) -> list[Result]:
    """From the first surprise on, since the rounds before it may have had other company."""
    results = [one.result for one in tried if one.place is Place.AFTER_OTHERS]
    return next((results[n:] for n, result in enumerate(results) if is_surprising(result)), [])


def _telling(results: Sequence[Result]) -> Sequence[Result]:
    """Those that say something about the shim, or else the last."""
    return [result for result in results if result.verdict not in UNTRIED] or results[-1:]


def _answers(results: Sequence[Result]) -> tuple[Attempt, ...]:
    return tuple(result.outcome for result in results)
