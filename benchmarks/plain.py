"""The plain way, on a fixed random sample of the cases."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from conformance.build.builder import Builder
from conformance.run.options import Options
from conformance.run.session import open_session

_SEED = 7


@dataclass(frozen=True)
class Plain:
    """Scaled up from the sample to all the cases that run."""

    compile_seconds: float
    run_seconds: float
    sample: int

    @property
    def seconds(self) -> float:
        return self.compile_seconds + self.run_seconds


def plain_way(options: Options, case_ids: list[str], sample_size: int) -> Plain:
    """It is spared the survey, the set-up and any second attempt."""
    sample = random.Random(_SEED).sample(sorted(case_ids), min(sample_size, len(case_ids)))
    scale = len(case_ids) / len(sample)
    with open_session(options) as session, ThreadPoolExecutor(options.jobs) as pool:
        builder, cases = session.programs, [session.corpus.cases[i] for i in sample]
        assert isinstance(builder, Builder)
        start = time.perf_counter()
        programs = list(pool.map(lambda case: builder.build([case]).programs[0], cases))
        compiled = time.perf_counter()
        list(pool.map(session.station.alone, programs, cases))
        ran = time.perf_counter()
    return Plain((compiled - start) * scale, (ran - compiled) * scale, len(sample))
