"""The cases to which the two references give different answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from conformance.corpus.expectations import STATUS_NAME
from conformance.corpus.model import SWEEP
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.report.table import Column


@dataclass(frozen=True)
class Difference:
    result: Result
    """Of either reference, for the case's own words."""
    answers: list[str]
    is_doubtful: bool
    """Its function also has faults that are not the shim's, so the answer may not be either."""


def differences(references: Sequence[Column], verdict: Verdict) -> dict[str, list[Difference]]:
    """By area, among the cases whose current result is `verdict` on both."""
    doubted = {column.results[i].function for column in references for i in column.elsewhere}
    found = defaultdict(list)
    for case_id, result in sorted(references[0].results.items()):
        if all(column.mark(case_id) is verdict for column in references):
            answers = [_answer(column.results[case_id]) for column in references]
            if all(answers) and len(set(answers)) > 1:
                found[result.area].append(Difference(result, answers, result.function in doubted))
    return dict(sorted(found.items()))


def _answer(result: Result) -> str:
    """Passes differ in sizes and times as a matter of course, so only their statuses count.

    So does a generated case's, since what follows its bad call is the control's own business.
    """
    is_answered_sweep = result.id.split("/")[1:2] == [SWEEP] and result.observed
    if result.verdict is Verdict.OBSERVED and not is_answered_sweep:
        return result.got.removeprefix("status = ")
    statuses = {k: v for k, v in result.observed.items() if STATUS_NAME.fullmatch(str(v))}
    return ", ".join(f"{k} = {v}" for k, v in statuses.items()).removeprefix("status = ")
