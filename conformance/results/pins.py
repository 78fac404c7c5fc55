"""A pin is one outcome of a case in words: `verdict by blocker: observation = value`."""

import re
from collections.abc import Collection

from conformance.records.model import Attempt, Result, show
from conformance.records.verdicts import FAULTS, Verdict
from conformance.results.privacy import is_same_text
from conformance.support.errors import UserError, suggestion

ANY_OUTCOME = Attempt(Verdict.FLAKY)


def matches(pin: Attempt, seen: Attempt, names: Collection[str] = ()) -> bool:
    """A part that either leaves out stands for any. `names` narrows an unnamed observation."""
    if pin == ANY_OUTCOME:
        return seen.verdict is not Verdict.ERROR
    # The same wrong value is the same fault, also in a run that finds a helper to blame for it.
    is_reblamed = (pin.verdict, seen.verdict) == (Verdict.FAIL, Verdict.BLOCKED) and pin.observation
    if is_reblamed:
        return pin.observation == seen.observation and is_same_text(pin.got, seen.got)
    if pin.verdict is not seen.verdict or not _agree(pin.blocked_by, seen.blocked_by):
        return False
    # A pin without a name may hold a text that merely looks like `name = value`.
    if is_same_text(_named(pin), seen.got):
        return True
    is_named = pin.observation in names if names else _agree(pin.observation, seen.observation)
    return is_named and is_same_text(pin.got, seen.got)


def suspects(result: Result) -> list[str]:
    """The observations that may be the one that went wrong. Release 0.1.0 did not name it."""
    if result.observation:
        return [result.observation]
    if result.steady_got == "nothing":
        return [result.call]
    return [name for name, value in result.observed.items() if show(value) == result.steady_got]


def format_pin(pin: Attempt) -> str:
    if pin.verdict not in FAULTS - {Verdict.FLAKY}:
        return str(pin.verdict)
    head = f"{pin.verdict} by {pin.blocked_by}" if pin.blocked_by else str(pin.verdict)
    return ": ".join(filter(None, [head, _named(pin)]))


def parse_pin(text: str, allowed: Collection[Verdict], place: str) -> Attempt:
    # A blocker may be a C++ name, whose colons come in pairs.
    head, *rest = re.split(r"(?<!:):(?!:)", text, maxsplit=1)
    verdict, got, observation, blocked_by = head.strip(), "".join(rest).removeprefix(" "), "", ""
    if found := re.fullmatch(r"(blocked) by (.+)", verdict):
        verdict, blocked_by = found.groups()
    if found := re.fullmatch(r"(\w+) = (.*)", got, re.DOTALL):
        observation, got = found.groups()
    if verdict not in allowed:
        raise UserError(
            f"{place}: {verdict!r:.40} is no verdict that a baseline can list here",
            "remove it" if verdict in set(Verdict) else suggestion(verdict, allowed),
        )
    if verdict not in FAULTS - {Verdict.FLAKY}:
        return Attempt(Verdict(verdict))
    return Attempt(Verdict(verdict), got, observation, blocked_by)


def _agree(one: str, other: str) -> bool:
    return one == other or not (one and other)


def _named(pin: Attempt) -> str:
    return f"{pin.observation} = {pin.got}" if pin.observation else pin.got
