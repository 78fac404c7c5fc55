"""Tells a change from a race that the baseline's run happened not to show, by rerunning the case.

A regression must come in a third of the reruns, so that a fault in every other call is one, and a
rare race is none. A fix or a loss of coverage must come in them all.
"""

from conformance.records.model import Result
from conformance.records.verdicts import FAULTS, UNTRIED
from conformance.results.baseline import Entry

_ONE_IN = 3
_CLEAR_LEAD = 6
"""A steady fault gets there in three reruns, and a case that is as it was in six."""
_MOST_RERUNS = 30
_SAMPLES = 8


def has_regressed(result: Result, before: Entry | None) -> bool:
    """For a fault that `before` does not know. One that was not rerun stands."""
    return _lead(result, before) >= 0


def may_have_regressed(result: Result, before: Entry | None) -> bool:
    """The reruns so far leave it open."""
    return abs(_lead(result, before)) < _CLEAR_LEAD and len(result.reruns) < _MOST_RERUNS


def may_have_more_outcomes(result: Result) -> bool:
    """A baseline that is made from a flaky result should list all its usual outcomes."""
    return 0 < len(result.attempts) < _SAMPLES - len(result.reruns)


def is_steady(result: Result) -> bool:
    """A rerun that skipped itself says nothing against a result that did not."""
    return all(one.verdict is result.verdict or one.verdict in UNTRIED for one in result.reruns)


def may_be_unsteady(result: Result) -> bool:
    return is_steady(result) and len(result.reruns) < _SAMPLES


def _lead(result: Result, before: Entry | None) -> int:
    telling = [one for one in result.reruns if one.verdict not in UNTRIED]
    new = [one for one in telling if one.verdict in FAULTS and not (before and before.allows(one))]
    return _ONE_IN * len(new) - len(telling)
