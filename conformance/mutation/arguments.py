"""Reruns each function's passing cases with one of its arguments altered."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

from conformance.api import snapshots
from conformance.api.model import Parameter
from conformance.api.parameters import plain_type
from conformance.build.builder import Builder
from conformance.corpus.model import SWEEP, Case
from conformance.mutation.values import reached
from conformance.probes.alterations import alterations
from conformance.records.verdicts import Verdict
from conformance.results.depth import Coverage, Depth, Tried
from conformance.results.gate import verdict_on_the_shim
from conformance.run.execution.runner import Runner
from conformance.run.session import Session
from conformance.support.errors import UserError
from conformance.support.progress import Progress
from conformance.support.text import counted

_NOTICED = {Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT, Verdict.UNSUPPORTED}
"""A case that is `blocked` would send its reader to another function."""
MOST_CASES = 8
"""For each parameter. Every attempt takes a process, so the likeliest cases are tried."""


def measure(
    session: Session, case_ids: Collection[str], known: Coverage, progress: Progress
) -> Depth:
    """For the functions with an effect case that passes here, less the parameters in `known`."""
    if not isinstance(session.programs, Builder):
        raise UserError("--arguments builds probes of its own", "give --shim in place of --bundle")
    api, by_function = snapshots.functions(), defaultdict(list)
    for case in session.corpus.cases.values():
        is_scored = case.basis != "unspecified" and not case.standalone
        if is_scored and case.id in case_ids and case.function in api:
            by_function[case.function].append(case)
    runner = Runner(session.corpus, session.programs.altering(), session.station)
    pool = ThreadPoolExecutor(session.station.options.processes)
    try:
        values = reached(runner, list(chain(*by_function.values())), progress)
        tried = pool.map(
            lambda name: _Trials(runner, by_function[name]).of_all_but(known.get(name, {})),
            by_function,
        )
        parameters = tuple(chain(*progress.over(tried, by_function, "functions")))
        return Depth(shim=session.station.machine.shim, parameters=parameters, values=values)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        runner.close()


class _Trials:
    """Those of one function."""

    def __init__(self, runner: Runner, cases: list[Case]) -> None:
        self._runner, self._cases = runner, cases
        self._function = snapshots.functions()[cases[0].function]
        self._passing: dict[str, bool] = {}

    def of_all_but(self, covered: Mapping[str, bool]) -> list[Tried]:
        wanted = [p for p in self._function.parameters if not covered.get(p.name)]
        with_effects = (case for case in _likeliest_first(self._cases) if case.effects)
        if not wanted or not any(map(self._passes, with_effects)):
            return []
        return [self._of(parameter) for parameter in wanted]

    def _of(self, parameter: Parameter) -> Tried:
        name, position = self._function.name, self._function.parameters.index(parameter)
        ways = {n: w for n, w in enumerate(alterations(self._function)) if w.position == position}
        count = 0
        for case in islice(filter(self._passes, _candidates(self._cases, parameter)), MOST_CASES):
            count += 1
            for number, way in ways.items():
                if self._notices(case, f"alter {name}#{number}"):
                    return Tried(name, parameter.name, case.id, case.fingerprint, way.words)
        words = ", ".join(way.words for way in ways.values())
        return Tried(name, parameter.name, how=f"unnoticed by {counted(count, 'case')}: {words}")

    def _passes(self, case: Case) -> bool:
        """Alone and unaltered, or else it would seem to notice every alteration."""
        if case.id not in self._passing:
            self._passing[case.id] = self._verdict(case, "") is Verdict.PASS
        return self._passing[case.id]

    def _notices(self, case: Case, alteration: str) -> bool:
        verdict = self._verdict(case, alteration)
        if verdict is Verdict.TIMEOUT:  # A busy machine or an emulator may have stalled.
            verdict = self._verdict(case, alteration)
        return verdict in _NOTICED

    def _verdict(self, case: Case, alteration: str) -> Verdict:
        return verdict_on_the_shim(self._runner.try_alone(case, alteration).result)


def _candidates(cases: list[Case], parameter: Parameter) -> list[Case]:
    """Of the generated cases, only one that gives this parameter a bad value can add anything."""
    bad_values = {f"{SWEEP}/{kind}-{parameter.name}" for kind in ("bad", "unknown")}
    written = _likeliest_first(cases, is_stream=plain_type(parameter) == "hipStream_t")
    return [*written[:2], *(case for case in cases if case.name in bad_values), *written[2:]]


def _likeliest_first(cases: list[Case], is_stream: bool = False) -> list[Case]:
    """The written cases, with one member of each family before a second of any.

    Only a held stream shows its order. For any other parameter, the quickest cases come first.
    """
    families = defaultdict(list)
    for case in (case for case in cases if not case.made_from):
        families[case.name.partition("/")[0]].append(case)
    ranks = {
        case.id: (
            turn,
            is_stream != case.is_all_work,
            case.edge,
            not case.effects,
            len(case.helpers),
        )
        for members in families.values()
        for turn, case in enumerate(members)
    }
    return sorted(chain(*families.values()), key=lambda case: (ranks[case.id], case.id))
