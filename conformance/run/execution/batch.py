"""Runs many cases in few processes, and trusts only what a process that ended well has said."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from conformance.build.model import Program
from conformance.corpus.model import Case
from conformance.judge.judge import Judged, result_of
from conformance.judge.trace import Trace
from conformance.records.verdicts import Verdict
from conformance.run.execution.attempts import is_surprising
from conformance.run.execution.station import Station
from conformance.run.execution.suspension import undisturbed


@dataclass(frozen=True)
class Outcome:
    case: Case
    judged: Judged
    was_tainted: bool = False
    """An earlier case of its process stopped halfway, so this may not be its own answer."""
    was_abandoned: bool = False
    after: tuple[Case, ...] = ()
    """The cases that ran before it in its process."""

    @property
    def is_surprise(self) -> bool:
        return is_surprise(self.judged)


def is_surprise(judged: Judged) -> bool:
    return is_surprising(judged.result)


def run_batch(
    station: Station, program: Program, cases: Sequence[Case], goes_on: Callable[[], bool]
) -> Iterator[Outcome]:
    """One outcome for each case, in any order, while `goes_on`."""
    waiting = [list(cases)]
    while waiting and goes_on():
        if not (batch := waiting.pop()):
            continue
        outcomes, ended_well = _one_process(station, program, batch)
        done, last = batch[: len(outcomes)], outcomes[-1]
        waiting.append(batch[len(outcomes) :])
        if ended_well or len(done) == 1:
            yield from outcomes
        elif last.is_surprise or last.was_abandoned:
            yield last
            waiting.append(done[:-1])
        else:
            # It died at exit, and any of its cases may be why.
            waiting += [done[: len(done) // 2], done[len(done) // 2 :]]


def replay(station: Station, program: Program, outcome: Outcome) -> Judged:
    """Tries a case again after the same cases. It is skipped if one of those now surprises."""
    last = _one_process(station, program, [*outcome.after, outcome.case])[0][-1]
    if last.case is outcome.case:
        return last.judged
    return Judged(result_of(outcome.case, Verdict.SKIPPED, reason=f"{last.case.id} went wrong"))


def _one_process(
    station: Station, program: Program, cases: Sequence[Case]
) -> tuple[list[Outcome], bool]:
    """Goes as far as the first surprise, and tells whether the process then ended well."""

    def went_well(made: tuple[list[Outcome], bool]) -> bool:
        outcomes, ended_well = made
        return ended_well and all(o.judged.result.verdict is Verdict.PASS for o in outcomes)

    return undisturbed(lambda: _ask_in_turn(station, program, cases), went_well)


def _ask_in_turn(
    station: Station, program: Program, cases: Sequence[Case]
) -> tuple[list[Outcome], bool]:
    outcomes: list[Outcome] = []
    judge, is_tainted, trace = station.judged, False, Trace()
    with station.probe(program, cases) as probe:
        for case in cases:
            trace = probe.ask(case.id, station.seconds(case))
            after = tuple(cases[: len(outcomes)])
            outcomes.append(Outcome(case, judge(case, trace), is_tainted, trace.abandoned, after))
            if outcomes[-1].is_surprise or not probe.is_alive:
                break
            is_tainted |= outcomes[-1].judged.result.verdict is not Verdict.PASS
        events = len(trace.events)
        was_alive = probe.is_alive
        probe.close(station.seconds(outcomes[-1].case))
    if len(outcomes) == 1:
        return [Outcome(cases[0], judge(cases[0], trace))], True
    return outcomes, was_alive and len(trace.events) == events
