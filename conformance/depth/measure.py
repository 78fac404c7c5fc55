"""Reruns each function's passing cases with one of its arguments altered."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from conformance.api import snapshots
from conformance.build.builder import Builder
from conformance.corpus.model import Case
from conformance.depth.record import Coverage, Depth, Tried
from conformance.errors import UserError
from conformance.probes.alterations import alterations
from conformance.results.baseline import Baseline
from conformance.run.runner import Runner
from conformance.session import Session
from conformance.verdicts import Verdict

_NOTICED = {Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT, Verdict.UNSUPPORTED}
"""A case that is `blocked` would send its reader to another function."""
MOST_CASES = 8
"""For each parameter. Every attempt takes a process, so the likeliest cases are tried."""


def measure(session: Session, case_ids: Collection[str], known: Coverage) -> Depth:
    """For the functions with an effect case that passes here, less the parameters in `known`."""
    if not isinstance(session.programs, Builder):
        raise UserError("--arguments builds probes of its own", "give --shim in place of --bundle")
    api, corpus = snapshots.functions(), session.corpus
    positions = {
        name: [n for n, p in enumerate(f.parameters) if not known.get(name, {}).get(p.name)]
        for name, f in api.items()
    }
    scored = (case for case in corpus.cases.values() if case.basis != "unspecified")
    cases = [case for case in scored if case.id in case_ids and positions.get(case.function)]
    runner = Runner(corpus, session.programs.altering(), session.station, Baseline())
    pool = ThreadPoolExecutor(session.station.options.processes)
    try:
        runner.start(case.id for case in cases)
        passing = defaultdict(list)
        for case in cases:
            if runner.result(case.id).verdict is Verdict.PASS and not case.standalone:
                passing[case.function].append(case)
        tasks = [
            (own, position)
            for function, own in passing.items()
            if any(case.effects for case in own)
            for position in positions[function]
        ]
        tried = tuple(pool.map(lambda task: _try(runner, *task), tasks))
        return Depth(shim=session.station.machine.shim, parameters=tried)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        runner.close()


def _try(runner: Runner, cases: list[Case], position: int) -> Tried:
    function = snapshots.functions()[cases[0].function]
    parameter = function.parameters[position]
    ways = [(n, way) for n, way in enumerate(alterations(function)) if way.position == position]
    chosen = list(_likeliest_first(cases, "Stream_t" in parameter.declaration))[:MOST_CASES]
    for case in chosen:
        for number, way in ways:
            result = runner.try_alone(case, f"alter {function.name}#{number}").result
            if result.verdict is Verdict.ERROR:
                raise UserError(f"the harness or the machine failed in {case.id}: {result.reason}")
            if result.verdict in _NOTICED:
                return Tried(function.name, parameter.name, case.id, case.fingerprint, way.words)
    tried = ", ".join(way.words for _, way in ways)
    return Tried(function.name, parameter.name, how=f"unnoticed by {len(chosen)} cases: {tried}")


def _likeliest_first(cases: list[Case], is_stream: bool) -> Iterator[Case]:
    """One member of each family before a second of any. Only a held stream shows its order."""
    families = defaultdict(list)
    for case in cases:
        families[case.name.partition("/")[0]].append(case)
    ranked = [
        (turn, is_stream and not case.is_all_work, case.edge, not case.effects, case.id)
        for members in families.values()
        for turn, case in enumerate(members)
    ]
    by_id = {case.id: case for case in cases}
    return (by_id[rank[-1]] for rank in sorted(ranked))
