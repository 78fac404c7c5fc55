"""Holds a run against a baseline, and gives the exit status."""

from collections import defaultdict

from msgspec import Struct

from conformance.results.baseline import Baseline, Entry
from conformance.results.model import Result, Run
from conformance.verdicts import Verdict

PASSED, FAILED, NOTHING_CONCLUDED = 0, 1, 2

UNTRIED = frozenset({Verdict.SKIPPED, Verdict.ERROR})
"""Say nothing about the shim."""


class Gate(Struct, frozen=True):
    status: int
    regressions: tuple[Result, ...]
    """Faults that the baseline does not know, or knows with another verdict or value."""
    known: tuple[Result, ...]
    fixed: tuple[Entry, ...]
    """Entries whose cases pass now."""
    stale: tuple[Entry, ...]
    """Entries whose cases are gone, no longer scored, or not owed."""


def gate(run: Run, baseline: Baseline, strict: bool = False) -> Gate:
    """With `strict`, a baseline that lists too much fails too."""
    faults = [result for result in run.results if result.is_fault]
    regressions = tuple(result for result in faults if not baseline.knows(result))
    known = tuple(result for result in faults if baseline.knows(result))
    fixed, stale = _needless_entries(run, baseline)
    if why_inconclusive(run):
        status = NOTHING_CONCLUDED
    else:
        status = FAILED if regressions or (strict and (fixed or stale)) else PASSED
    return Gate(status, regressions, known, fixed, stale)


def why_inconclusive(run: Run) -> str:
    """Empty for a run from which something can be concluded."""
    if not run.complete:
        return "the run is incomplete"
    if errors := sum(result.verdict is Verdict.ERROR for result in run.results):
        return f"the harness or the machine failed in {errors} of the cases"
    if all(result.verdict is Verdict.SKIPPED for result in run.results):
        return "no case ran"
    return ""


def is_narrowed(run: Run) -> bool:
    """Part of the suite was left out on purpose."""
    return bool(run.selection) or (run.shard is not None and run.shard[1] > 1)


def _needless_entries(run: Run, baseline: Baseline) -> tuple[tuple[Entry, ...], tuple[Entry, ...]]:
    covered = defaultdict(list)
    for result in run.results:
        if entry := baseline.entry(result):
            covered[entry.key].append(result)
    is_whole = run.complete and not run.no_device and not is_narrowed(run)
    fixed, stale = [], []
    for entry in baseline.entries.values():
        results = covered[entry.key]
        tried = [result for result in results if result.verdict not in UNTRIED]
        if not results:
            if is_whole:
                stale.append(entry)
        elif not tried or entry.verdict is Verdict.FLAKY or any(r.is_fault for r in tried):
            continue
        elif any(result.verdict is Verdict.PASS for result in tried):
            fixed.append(entry)
        elif is_whole or entry.key == tried[0].id:
            stale.append(entry)
    return tuple(fixed), tuple(stale)
