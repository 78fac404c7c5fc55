"""Run generated programs, and hold their results against a model. Exits 1 on a finding."""

import importlib.util
import secrets
from argparse import Namespace
from pathlib import Path

from conformance.run.flags import OF_A_SESSION, Flags, options_of, switch, value, within
from conformance.run.session import open_session
from conformance.support import files
from conformance.support.errors import FAILED, PASSED, UserError
from conformance.support.progress import Progress
from conformance.tools.explore.logbook import JUNIT, Budget, Logbook
from conformance.tools.explore.steering import known_faults
from conformance.tools.kernels.search import KernelSearch

_USUAL_PROGRAMS = 1000
_OF_THE_SUITE_ALONE = ("--fallback", "--no-device", "--no-execution", "--isolate", "--repeat")

FLAGS: Flags = {
    **{flag: how for flag, how in OF_A_SESSION.items() if flag not in _OF_THE_SUITE_ALONE},
    "--kernels": switch("generate kernels, and not programs of the runtime's calls"),
    "--seed": value("N", "gives the same programs again; default: any", int),
    "--programs": value("N", f"stop after so many; default: {_USUAL_PROGRAMS}", within(int, 1)),
    "--seconds": value("N", "start no program after this time", within(int, 1)),
    "--known": value("RUN|BASELINE", "leave out what is broken according to this", Path),
    "--out": value("DIR", "for the findings; default: %(default)s", Path, Path("explored")),
}


def command(given: Namespace) -> int:
    options = options_of(given)
    if given.kernels and given.known:
        raise UserError("--known is about the runtime's functions", "drop it, or drop --kernels")
    if not given.kernels and not importlib.util.find_spec("hypothesis"):
        raise UserError("explore needs Hypothesis", "pip install 'hip-conformance[explore]'")
    faults = known_faults(given.known) if given.known else []
    files.check_apart(given.out / JUNIT, filter(None, [given.known]))
    files.check_writable(given.out / JUNIT)
    budget = Budget(given.programs or (None if given.seconds else _USUAL_PROGRAMS), given.seconds)
    seed = secrets.randbelow(1_000_000) if given.seed is None else given.seed
    progress = Progress()
    with open_session(options, (lambda _: None) if given.kernels else progress) as session:
        logbook = Logbook(session, seed, budget, given.out, progress)
        if given.kernels:
            KernelSearch(session, seed, logbook).run(budget)
        else:
            from conformance.tools.explore.expedition import Expedition  # It needs Hypothesis.

            Expedition(session, seed, logbook).run(faults, budget)
    return FAILED if logbook.found else PASSED
