"""Hypothesis draws the wishes, and takes away those that a fault does not need."""

import contextlib
from collections.abc import Callable
from random import Random

import hypothesis
from hypothesis import Phase, strategies
from hypothesis.errors import NoSuchExample

from conformance.tools.explore.wishes import WISH_BYTES

Wishes = tuple[bytes, ...]

_WISH = strategies.binary(min_size=WISH_BYTES, max_size=WISH_BYTES)
# A wish of zeros asks for nothing, so the least size does not hinder shrinking.
_WISHES = strategies.lists(_WISH, min_size=6, max_size=24).map(tuple)
_ROUND = hypothesis.settings(
    max_examples=100,
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class Enough(BaseException):
    """Ends a round. Hypothesis would take a plain exception for a fault, and shrink it."""


def draw(seed: str, use: Callable[[Wishes], object]) -> None:
    """One round. The same seed gives the same wishes."""

    def is_wanted(wishes: Wishes) -> bool:
        use(wishes)
        return False

    with contextlib.suppress(NoSuchExample, Enough):
        hypothesis.find(_WISHES, is_wanted, settings=_ROUND, random=Random(seed))


def shrink(seed: str, start: Wishes, fails: Callable[[Wishes], bool]) -> None:
    """Draws the round again as far as `start`, and then offers `fails` ever simpler wishes."""
    answers: dict[Wishes, bool] = {}

    def is_wanted(wishes: Wishes) -> bool:
        if wishes == start:
            answers[wishes] = True
        elif answers and wishes not in answers:
            answers[wishes] = fails(wishes)
        return answers.get(wishes, False)

    with contextlib.suppress(NoSuchExample, Enough):
        hypothesis.find(_WISHES, is_wanted, settings=_ROUND, random=Random(seed))
