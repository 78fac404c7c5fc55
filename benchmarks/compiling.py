"""Where the time of a cold build goes."""

import time
from concurrent.futures import ThreadPoolExecutor

from conformance.build.builder import Builder
from conformance.corpus.model import LANGUAGE


def seconds_by_unit(builder: Builder, jobs: int) -> dict[str, float]:
    """With all that a unit's errors make it compile again."""

    def timed(name: str) -> tuple[str, float]:
        start = time.perf_counter()
        builder.unit(name)
        return name, time.perf_counter() - start

    # Other units ask these which overloads there are, and must not be charged for building them.
    asked = [name for name in builder.units if name.startswith(f"{LANGUAGE}-names-")]
    with ThreadPoolExecutor(jobs) as pool:
        first = dict(pool.map(timed, asked))
        return first | dict(pool.map(timed, sorted(builder.units.keys() - first.keys())))
