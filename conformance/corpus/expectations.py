"""What an expectation accepts, and how it reads."""

import re
from collections.abc import Callable, Collection

from conformance.api.model import Version, parse_version
from conformance.corpus.model import Bounds, Expectation, Written
from conformance.records.model import Value
from conformance.records.model import show as show

STATUS_NAME = re.compile(r"hipSuccess|hipError[A-Z]\w*|HIPRTC_SUCCESS|HIPRTC_ERROR_\w+")
_NOT_FAILURES = {"hipSuccess", "HIPRTC_SUCCESS", "hipErrorNotReady"}
_ANY_BAD_ARGUMENT = "hipErrorInvalidValue"
_OF_CORRECT_PROGRAMS = {
    *("hipErrorOutOfMemory", "hipErrorNoDevice", "hipErrorGraphExecUpdateFailure"),
    *("hipErrorNotFound", "hipErrorFileNotFound", "hipErrorOperatingSystem"),
}
"""Refusals that a program cannot rule out beforehand."""


def accepted(case: Written, name: str, version: Version) -> list[Expectation]:
    """The latest behaviour, which is never a fault, and any that this HIP version still had."""
    earlier = [
        old[name]
        for changed_in, old in case.before.items()
        if name in old and version < parse_version(changed_in)
    ]
    return [case.expect[name], *earlier]


def holds(expectation: Expectation, value: Value, equals: Callable[[Value], bool]) -> bool:
    """`equals` compares with `value`: a status equals each name that the shim has for it."""
    if isinstance(expectation, tuple):
        return any(equals(choice) for choice in expectation)
    if not isinstance(expectation, Bounds):
        return equals(expectation)
    if expectation.other_than is not None and equals(expectation.other_than):
        return False
    if isinstance(value, str):
        return expectation.min is None and expectation.max is None
    # Written so that NaN fails.
    return (expectation.min is None or value >= expectation.min) and (
        expectation.max is None or value <= expectation.max
    )


def describe(expectation: Expectation) -> str:
    if isinstance(expectation, tuple):
        return " or ".join(map(show, expectation))
    if not isinstance(expectation, Bounds):
        return show(expectation)
    limits = {
        "at least": expectation.min,
        "at most": expectation.max,
        "anything but": expectation.other_than,
    }
    return " and ".join(f"{words} {show(v)}" for words, v in limits.items() if v is not None)


def statuses(expectation: Expectation) -> list[str]:
    """The status codes that it names."""
    if isinstance(expectation, Bounds):
        expectation = expectation.other_than or ""
    choices = expectation if isinstance(expectation, tuple) else (expectation,)
    return [c for c in choices if isinstance(c, str) and STATUS_NAME.fullmatch(c)]


def allows_failure(expectation: Expectation) -> bool:
    if isinstance(expectation, Bounds):
        return demands_failure(expectation)
    return not _NOT_FAILURES.issuperset(statuses(expectation))


def or_as_listed(expectation: Expectation, listed: Collection[str]) -> Expectation:
    """`listed` has the codes in a function's header comment. If that lacks every expected one, the
    code that it gives for any bad argument is right too."""
    codes = [] if isinstance(expectation, Bounds) else statuses(expectation)
    is_unlisted = demands_failure(expectation) and codes and set(codes).isdisjoint(listed)
    return (
        (*codes, _ANY_BAD_ARGUMENT) if is_unlisted and _ANY_BAD_ARGUMENT in listed else expectation
    )


def demands_refusal_of_misuse(expectation: Expectation) -> bool:
    return demands_failure(expectation) and _OF_CORRECT_PROGRAMS.isdisjoint(statuses(expectation))


def demands_failure(expectation: Expectation) -> bool:
    named = statuses(expectation)
    if isinstance(expectation, Bounds):
        return bool(named) and named[0] in _NOT_FAILURES
    return bool(named) and _NOT_FAILURES.isdisjoint(named)
