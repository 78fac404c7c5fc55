"""Plants a wrong result in each device name, and sees whether its cases notice."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

from conformance.api.device.model import is_device_area
from conformance.build.builder import Builder
from conformance.build.model import Program
from conformance.corpus.model import Case
from conformance.probes.planting import with_wrong_result
from conformance.records.verdicts import Verdict
from conformance.results.gate import verdict_on_the_shim
from conformance.run.execution.runner import Runner
from conformance.run.execution.station import Station
from conformance.run.session import Session
from conformance.support.errors import UserError
from conformance.support.progress import Progress


class Planted(StrEnum):
    NOTICED = "noticed"
    SURVIVED = "its case did not fail on a value"
    NOWHERE = "it has no call in which to plant one"
    UNBUILT = "it does not compile with one"


def plant(session: Session, case_ids: Collection[str], progress: Progress) -> dict[str, Planted]:
    """For each effect case of the device API that passes here."""
    if not isinstance(session.programs, Builder):
        raise UserError("--planted builds probes of its own", "give --shim in place of --bundle")
    passing = _passing(session, case_ids)
    wanted = {case.id: case for case in passing if with_wrong_result(case) != case.globals}
    builder = session.programs.planting()

    def of_unit(name: str) -> dict[str, Planted]:
        own = [case for case in wanted.values() if case.unit == name]
        batches = [[case for case in own if not case.builds_alone]]
        batches += ([case] for case in own if case.builds_alone)
        programs = [program for batch in batches for program in builder.build(batch).programs]
        return {
            case_id: outcome
            for program in programs
            for case_id, outcome in _tried(session.station, program, own)
        }

    outcomes = {c.id: Planted.UNBUILT if c.id in wanted else Planted.NOWHERE for c in passing}
    with ThreadPoolExecutor(session.station.options.jobs) as pool:
        units = {case.unit for case in wanted.values()}
        for found in progress.over(pool.map(of_unit, units), units, "units"):
            outcomes |= found
    return outcomes


def _passing(session: Session, case_ids: Collection[str]) -> list[Case]:
    cases = [case for case in session.corpus.cases.values() if case.id in case_ids]
    cases = [case for case in cases if case.effects and is_device_area(case.area)]
    runner = Runner(session.corpus, session.programs, session.station)
    try:
        runner.start(case.id for case in cases)
        return [case for case in cases if runner.result(case.id).verdict is Verdict.PASS]
    finally:
        runner.close()


def _tried(
    station: Station, program: Program, cases: Sequence[Case]
) -> Iterator[tuple[str, Planted]]:
    """A wrong value leaves its process sound, so the cases go on in the same one."""
    waiting = [case for case in cases if case.id in program.case_ids]
    while waiting:
        with station.probe(program, waiting) as probe:
            while waiting and probe.is_alive:
                case = waiting.pop(0)
                judged = station.judged(case, probe.ask(case.id, station.seconds(case)))
                verdict = verdict_on_the_shim(judged.result)
                is_noticed = verdict is Verdict.FAIL and judged.is_about_effect
                yield case.id, Planted.NOTICED if is_noticed else Planted.SURVIVED
                if case.must_be_first or verdict not in (Verdict.PASS, Verdict.FAIL):
                    break
