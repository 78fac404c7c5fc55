"""Shows that cases can fail: runs each function's cases with that function broken."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.api.owed import listed_reason
from conformance.corpus.model import LAUNCH, Case
from conformance.judge.judge import Judged
from conformance.records.verdicts import Verdict
from conformance.results.gate import verdict_on_the_shim
from conformance.run.execution.runner import Runner
from conformance.run.session import Session
from conformance.support.progress import Progress


class Sabotaged(Struct, frozen=True):
    function: str
    hollow_caught_by: str
    """The case that turned to `fail` on an effect when the call did nothing. Empty if none did."""
    falsified_caught_by: str
    survives_because: str = ""


class Outcome(Struct, frozen=True):
    functions: list[Sabotaged]
    """One for each function with an effect case that passes here."""
    kernel_cases: dict[str, bool]
    """Whether each passing case of the kernel language notices a launch that does nothing."""


def sabotage(
    session: Session, case_ids: Collection[str], progress: Progress | None = None
) -> Outcome:
    progress = progress or Progress(-1)
    api, corpus = snapshots.functions(), session.corpus
    cases = [c for c in corpus.cases.values() if c.function in api or _is_in_kernels(c)]
    cases = [c for c in cases if not c.standalone and c.id in case_ids]
    runner = Runner(corpus, session.programs, session.station)
    pool = ThreadPoolExecutor(session.station.options.processes)
    try:
        runner.start(case.id for case in cases)
        passing = defaultdict(list)
        for case in progress.over(cases, cases, "cases"):
            if verdict_on_the_shim(runner.result(case.id)) is Verdict.PASS:
                passing[case.function].append(case)
        victims = [own for f, own in passing.items() if f in api and any(c.effects for c in own)]
        kernels = [case for f, own in passing.items() if f not in api for case in own]
        functions = pool.map(lambda own: _sabotage(runner, own), victims)
        launches = pool.map(lambda case: runner.try_alone(case, f"hollow {LAUNCH}"), kernels)
        records = list(progress.over(functions, victims, "functions"))
        judged = progress.over(launches, kernels, "launches")
        return Outcome(records, {j.result.id: j.result.verdict is Verdict.FAIL for j in judged})
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        runner.close()


def _is_in_kernels(case: Case) -> bool:
    return is_device_area(case.area) and bool(case.effects)


def _sabotage(runner: Runner, cases: list[Case]) -> Sabotaged:
    function = cases[0].function
    with_effects = sorted((case for case in cases if case.effects), key=lambda case: case.edge)
    seen, hollow = set(), ""
    for judged in _attempts(runner, with_effects, f"hollow {function}"):
        seen.add(judged.result.verdict)
        if judged.result.verdict is Verdict.FAIL and judged.is_about_effect:
            hollow = judged.result.id
            break
    attempts = _attempts(runner, cases, f"falsify {function}")
    falsified = next((j.result.id for j in attempts if j.result.verdict is Verdict.FAIL), "")
    why = listed_reason("survivors", function) or f"its cases gave {', '.join(sorted(seen))}"
    return Sabotaged(function, hollow, falsified, "" if hollow else why)


def _attempts(runner: Runner, cases: list[Case], how: str) -> Iterator[Judged]:
    for case in cases:
        judged = runner.try_alone(case, how)
        verdict_on_the_shim(judged.result)
        yield judged
