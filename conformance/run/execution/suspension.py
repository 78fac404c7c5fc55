"""Makes an attempt again if the job was suspended during it, and it went wrong.

A case's own waits and the probe's alarm go by the wall clock, so a suspension can fail them.
"""

from collections.abc import Callable
from typing import TypeVar

from conformance.support import clock
from conformance.support.errors import UserError

T = TypeVar("T")

_MOST_ATTEMPTS = 5


def undisturbed(attempt: Callable[[], T], went_well: Callable[[T], bool]) -> T:
    for _ in range(_MOST_ATTEMPTS):
        before = clock.suspensions()
        made = attempt()
        if clock.suspensions() == before or went_well(made):
            return made
    raise UserError(
        f"the job was suspended during each of {_MOST_ATTEMPTS} attempts",
        "run it where it is not preempted, or on a less busy machine",
    )
