"""Each run's most serious faults."""

from collections import Counter, defaultdict

from conformance.check.profile import covers
from conformance.report.table import Column, Table
from conformance.results.model import Result
from conformance.results.triage import Elsewhere
from conformance.verdicts import ABSENT, DEATHS, Verdict

MOST_FINDINGS = 8


def findings(table: Table, column: Column) -> list[Result]:
    """What stops the most workloads comes first, then deaths and wrong data. One for each cause."""
    index = table.columns.index(column)
    stopped = Counter(
        finding.case
        for _, assessments in table.workloads
        for finding in assessments[index].findings
        if finding.is_blocking
    )
    relied_on = [name for profile, _ in table.workloads for name in profile.behaviours]

    def rank(result: Result) -> tuple[int, bool, bool, bool, str]:
        weight = stopped[result.id] + sum(covers(name, result.id) for name in relied_on)
        is_wrong = result.verdict in DEATHS or (result.verdict is Verdict.FAIL and result.effect)
        return -weight, not is_wrong, result.verdict in ABSENT, result.edge, result.id

    faults = [r for r in column.run.results if r.is_fault and r.verdict is not Verdict.BLOCKED]
    faults = [result for result in faults if column.mark(result.id) is result.verdict]
    chosen: list[Result] = []
    for result in sorted(faults, key=rank):
        reason = column.baseline.reason(result)
        if not any(
            other.function == result.function
            or (reason and result.verdict not in ABSENT and column.baseline.reason(other) == reason)
            for other in chosen
        ):
            chosen.append(result)
    return chosen[:MOST_FINDINGS]


def uncharged(column: Column) -> dict[tuple[Elsewhere, str], list[str]]:
    """The cases that went wrong through no known fault of the shim, by where and why."""
    groups = defaultdict(list)
    for case_id, where in column.elsewhere.items():
        if case_id not in column.outdated:
            groups[where, column.baseline.reason(column.results[case_id])].append(case_id)
    return dict(sorted(groups.items()))
