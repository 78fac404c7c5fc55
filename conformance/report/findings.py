"""Each run's most serious faults."""

from collections import defaultdict

from conformance.records.model import Result
from conformance.report.table import Column
from conformance.results.attribution import Elsewhere
from conformance.triage.causes import Cause

MOST_FINDINGS = 8


def leading_causes(column: Column) -> list[Cause]:
    """Those that were traced to the shim: the worst, and then any that block a workload."""
    traced = [cause for cause in column.causes if cause.is_traced]
    blockers = [cause for cause in traced[MOST_FINDINGS:] if cause.unblocks or cause.also_blocks]
    return [*traced[:MOST_FINDINGS], *blockers[:MOST_FINDINGS]]


def explored(column: Column) -> list[Result]:
    """The faults of cases that began as generated programs."""
    own = (r for r in column.results.values() if r.is_fault and r.id not in column.elsewhere)
    return [result for result in own if "`explore`" in result.source]


def uncharged(column: Column) -> dict[tuple[Elsewhere, str], list[str]]:
    """The cases that went wrong through no known fault of the shim, by where and why."""
    groups = defaultdict(list)
    for case_id, where in column.elsewhere.items():
        if case_id not in column.outdated:
            groups[where, column.baseline.reason(column.results[case_id])].append(case_id)
    return dict(sorted(groups.items()))
