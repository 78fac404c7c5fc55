"""Finds which hard values each size, count and offset gets from the cases that pass."""

from collections import defaultdict
from collections.abc import Sequence

from conformance.api import snapshots
from conformance.api.hard_values import hard_values
from conformance.corpus.model import Case
from conformance.records.verdicts import Verdict
from conformance.results.depth import Reached
from conformance.run.execution.runner import Runner
from conformance.support.progress import Progress


def reached(runner: Runner, cases: Sequence[Case], progress: Progress) -> tuple[Reached, ...]:
    """The runner's probes observe `function:parameter:kind` for each hard value of a call.

    A value counts only where its effect is checked. Zero has none, so there a status is enough.
    """
    api = snapshots.functions()
    sized = [case for case in cases if any(map(hard_values, api[case.function].parameters))]
    runner.start(case.id for case in sized)
    results = progress.over((runner.result(case.id) for case in sized), sized, "cases")
    seen: dict[str, set[str]] = defaultdict(set)
    for case, result in zip(sized, results, strict=True):
        if result.verdict is Verdict.PASS:
            noted = (name for name in result.observed if name.startswith(f"{case.function}:"))
            seen[case.function].update(n for n in noted if case.effects or n.endswith(":zero"))
    return tuple(
        Reached(function, one.name, tuple(k for k in kinds if f"{function}:{one.name}:{k}" in own))
        for function, own in seen.items()
        for one in api[function].parameters
        if (kinds := hard_values(one))
    )
