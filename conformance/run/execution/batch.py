"""Runs many cases in few processes, and trusts only what a process that ended well has said."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from conformance.api.device.model import is_device_area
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
    """An earlier case of its process did not pass, so this may not be its own answer."""
    was_abandoned: bool = False
    after: tuple[Case, ...] = ()
    """The cases that ran before it in its process."""
    may_have_harmed: bool = False
    """It may have left the process in a state that would mislead the next case."""

    @property
    def is_surprise(self) -> bool:
        return is_surprise(self.judged)


def is_surprise(judged: Judged) -> bool:
    return is_surprising(judged.result)


def in_batches(cases: Sequence[Case], isolate: bool) -> list[list[Case]]:
    """Groups the cases of one program that may share a process."""
    batches = defaultdict(list)
    for case in cases:
        batches[case.id if isolate else _company(case)].append(case)
    return list(batches.values())


def _company(case: Case) -> str:
    if case.runs_alone:
        return case.id
    # Undefined input is kept from every scored case.
    kind = "unspecified" if case.basis == "unspecified" else "scored"
    if case.must_be_first:
        # Those that start from one case make the same calls, so none of them helps another.
        return f"{kind} {case.function}/{case.made_from or case.name}"
    # Each fault costs a new process, and with a batch for each folder those overlap.
    return kind if case.basis == "unspecified" else case.file.split("/")[0]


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
        rest = batch[len(outcomes) :]
        # What must be repeated comes last, so that the next death does not cost it again.
        if ended_well or len(done) == 1:
            yield from outcomes
            waiting.append(rest)
        elif (last.is_surprise and last.may_have_harmed) or last.was_abandoned:
            yield last
            waiting.append(rest + done[:-1])
        elif last.may_have_harmed:
            waiting += [rest + done[:-1], [last.case]]
        else:
            # It died at exit, and any of its cases may be why.
            waiting += [rest, done[: len(done) // 2], done[len(done) // 2 :]]


def replay(station: Station, program: Program, outcome: Outcome) -> Judged:
    """Tries a case again after the same cases. It is skipped if one of those now surprises."""
    last = _one_process(station, program, [*outcome.after, outcome.case])[0][-1]
    if last.case is outcome.case:
        return last.judged
    return Judged(result_of(outcome.case, Verdict.SKIPPED, reason=f"{last.case.id} went wrong"))


def _one_process(
    station: Station, program: Program, cases: Sequence[Case]
) -> tuple[list[Outcome], bool]:
    """Goes as far as the first case that may harm the next. Tells if the process ended well."""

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
            judged = judge(case, trace)
            harmed = _may_have_harmed(case, trace, judged)
            outcomes.append(Outcome(case, judged, is_tainted, trace.abandoned, after, harmed))
            if harmed or not probe.is_alive:
                break
            is_tainted |= judged.result.verdict not in (Verdict.PASS, Verdict.OBSERVED)
        events = len(trace.events)
        was_alive = probe.is_alive
        probe.close(station.seconds(outcomes[-1].case))
    if len(outcomes) == 1:
        return [Outcome(cases[0], judge(cases[0], trace))], True
    return outcomes, was_alive and len(trace.events) == events


def _may_have_harmed(case: Case, trace: Trace, judged: Judged) -> bool:
    is_cut_short = not trace.ended or any(event.kind != "observe" for event in trace.events)
    was_refused = any(event.is_status and event.value != 0 for event in trace.events)
    if is_surprise(judged):
        # A kernel that only computes a wrong value leaves the runtime as it was.
        return is_cut_short or was_refused or case.misuse or not is_device_area(case.area)
    if case.basis == "unspecified":
        return is_cut_short or ((case.edge or case.misuse) and not was_refused)
    return False
