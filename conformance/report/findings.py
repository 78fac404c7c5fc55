"""Each run's most serious faults."""

from conformance.report.table import Column, Table
from conformance.results.model import Result
from conformance.verdicts import ABSENT, DEATHS, Verdict

MOST_FINDINGS = 8


def findings(table: Table, column: Column) -> list[Result]:
    """What stops a workload comes first, then deaths, then wrong data. One fault for each cause."""
    index = table.columns.index(column)
    stopping = {
        finding.case
        for _, assessments in table.workloads
        for finding in assessments[index].findings
        if finding.is_blocking
    }

    def rank(result: Result) -> tuple[bool, bool, bool, bool, bool, str]:
        is_wrong = result.verdict in DEATHS or (result.verdict is Verdict.FAIL and result.effect)
        is_absent = result.verdict in ABSENT or result.verdict is Verdict.UNSUPPORTED
        stops = result.id in stopping
        return (
            not stops,
            not is_wrong,
            is_absent,
            result.edge,
            result.verdict not in DEATHS,
            result.id,
        )

    faults = [r for r in column.run.results if r.is_fault and r.verdict is not Verdict.BLOCKED]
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
