"""A result in words, for a reader who has not seen its case's code."""

import re

from conformance.records.model import Result
from conformance.records.verdicts import Verdict

_STATUS = re.compile(r"hipSuccess|hipError\w+|HIPRTC_\w+|status -?\d+")
_NO_MISS = "none"
"""What a case expects of an observation that would say, in words, what went wrong first."""


def is_wrong_status(result: Result) -> bool:
    return bool(_STATUS.fullmatch(result.steady_got))


def in_words(result: Result) -> str:
    """`Result.summary` is the same with the probe's own expression and values."""
    if result.verdict is Verdict.OBSERVED or not result.got:
        return result.summary
    call = result.call if result.call.isidentifier() else result.function
    if is_wrong_status(result):
        said = f"{call} gave {result.got}"
        said += f", where {result.expected} is expected" if result.expected else ""
    elif result.observation or result.expected:
        said = _of_wrong_data(result)
    else:
        said = f"{call} ended in {result.got}"
    return " ".join("; ".join(filter(None, [result.reason, said])).split())


def _of_wrong_data(result: Result) -> str:
    """Values mean something alone only if they come with their input."""
    broken = f'it does not hold that "{result.claim}"' if result.claim else "its result is wrong"
    if result.expected == _NO_MISS:
        return f"{broken}: {result.got}"
    if " for input " in result.got or not result.claim:
        got = re.sub(r" at index \d+(?= for input )", "", result.got)
        return f"{broken}: got {got}" + f", expected {result.expected}" * bool(result.expected)
    return broken
