"""Each function's standing in a run, and which runs and functions are scored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.corpus.capabilities import HALVES
from conformance.records.listing import has_every_id
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, HARMLESS, Verdict
from conformance.results.gate import is_narrowed, why_inconclusive

WORST_FIRST = (
    Verdict.CRASH, Verdict.TIMEOUT, Verdict.FAIL, Verdict.UNSUPPORTED, Verdict.UNDECLARED,
    Verdict.UNLINKED, Verdict.BUILD_ERROR, Verdict.FLAKY, Verdict.BLOCKED, Verdict.ERROR,
)  # fmt: skip


class Standing(StrEnum):
    """What a function's row shows, where no verdict of one of its cases says it."""

    CONFORMS = "conforms"
    OLDER = "older"
    BLOCKS = "blocks"
    LINKS = "links"
    ANSWERS = "answers"
    UNTESTED = "untested"
    OUTDATED = "outdated"
    PARTIAL = "partial"
    NOT_MEASURED = "not-measured"


def standings(run: Run, spared: Collection[str] = ()) -> dict[str, Standing | Verdict]:
    """A case in `spared` counts only against the function that blocks it."""
    by_function = defaultdict(list)
    for result in (result for result in run.results if result.id not in spared):
        by_function[result.function].append(result)
    blockers = {r.charged_blocker for r in run.results if r.verdict is Verdict.BLOCKED} - {""}
    return {
        function: _standing(by_function[function], function in blockers, run)
        for function in [*by_function, *sorted(blockers - by_function.keys())]
    }


def scored_functions(runs: Sequence[Run]) -> frozenset[str]:
    api = snapshots.functions()
    results = (result for run in runs for result in run.results)
    return frozenset(r.function for r in results if r.effect and r.function in api)


def scored_device_names(runs: Sequence[Run]) -> frozenset[str]:
    """These have a score of their own. Features of the language, such as lambdas, count too."""
    results = (result for run in runs for result in run.results)
    return frozenset(r.function for r in results if r.effect and is_device_area(r.area))


def why_unscored(run: Run) -> str:
    if run.no_device:
        return "no device"
    if run.no_execution:
        return "nothing was executed"
    is_part = is_narrowed(run) or not has_every_id(run)
    return why_inconclusive(run) or ("part of the suite" if is_part else "")


def confirmed_cases(runs: Iterable[Run]) -> frozenset[str]:
    """A case is confirmed once a real shim has passed it. Give only current results."""
    results = (result for run in runs if not run.shim.model for result in run.results)
    return frozenset(result.id for result in results if result.verdict is Verdict.PASS)


def _standing(results: list[Result], blocks: bool, run: Run) -> Standing | Verdict:
    scored = [result for result in results if result.basis != "unspecified"]
    for result in scored:
        if result.is_presence and result.verdict in ABSENT:
            return result.verdict
    faults = {result.verdict for result in scored} - HARMLESS
    worst = next((verdict for verdict in WORST_FIRST if verdict in faults), None)
    if blocks and worst in (None, Verdict.BLOCKED):
        return Standing.BLOCKS
    if worst:
        return worst
    passed = [result for result in scored if result.verdict is Verdict.PASS]
    if run.no_device and any(result.is_presence for result in passed):
        return Standing.LINKS
    if run.no_execution and any(not result.is_presence for result in passed):
        return Standing.ANSWERS
    if any(result.effect and result.lacks == HALVES for result in scored):
        return Standing.LINKS  # Its other overloads say nothing of the one for fp16.
    if any(result.effect for result in passed):
        return Standing.OLDER if any(r.excused_by_version for r in scored) else Standing.CONFORMS
    if any(r.verdict is not Verdict.SKIPPED for r in results if not r.is_presence):
        return Standing.UNTESTED
    return Standing.LINKS if passed else Standing.NOT_MEASURED
