"""Holds a run against a baseline, and gives the exit status."""

from collections import defaultdict

from msgspec import Struct

from conformance.errors import UserError
from conformance.results.baseline import Baseline, Entry
from conformance.results.listing import has_every_id
from conformance.results.model import EXECUTION, Result, Run
from conformance.verdicts import ABSENT, FAULTS, Verdict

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
    exposed: tuple[Result, ...] = ()
    """Faults that another function's fault had hidden."""
    lost: tuple[Result, ...] = ()
    """Cases that passed, and are now skipped or lack something that is not owed."""


def gate(run: Run, baseline: Baseline, strict: bool = False) -> Gate:
    """With `strict`, whatever else calls for an update of the baseline fails too."""
    faults = [result for result in run.results if result.is_fault]
    known = tuple(result for result in faults if baseline.knows(result))
    unknown = [result for result in faults if not baseline.knows(result)]
    exposed = tuple(result for result in unknown if is_exposed(result, baseline))
    regressions = tuple(result for result in unknown if not is_exposed(result, baseline))
    lost = tuple(result for result in run.results if is_lost(result, baseline, run.no_device))
    fixed, stale = _needless_entries(run, baseline)
    is_outdated = bool(fixed or stale or exposed or lost)
    if why_inconclusive(run):
        status = NOTHING_CONCLUDED
    else:
        status = FAILED if regressions or (strict and is_outdated) else PASSED
    return Gate(status, regressions, known, fixed, stale, exposed, lost)


def is_exposed(result: Result, baseline: Baseline) -> bool:
    entry = baseline.entry(result)
    return entry is not None and was_hidden(result, entry)


def was_hidden(result: Result, before: Entry) -> bool:
    """The case was blocked, and now gets far enough to show another fault."""
    if before.verdict is not Verdict.BLOCKED or not result.is_fault or result.verdict in ABSENT:
        return False
    if result.verdict is Verdict.BLOCKED:
        return before.blocked_by not in ("", result.blocked_by)
    # A case that got something did compile.
    return result.verdict is not Verdict.BUILD_ERROR or not before.got


def is_lost(result: Result, baseline: Baseline, no_device: bool) -> bool:
    """The case passed, and now shows nothing, though it is no fault."""
    is_silent = result.verdict is Verdict.SKIPPED or (result.verdict in FAULTS and not result.owed)
    is_excused = is_left_out(result, no_device) or baseline.knows(result)
    return is_silent and result.id in baseline.passing and not is_excused


def is_left_out(result: Result, no_device: bool) -> bool:
    """Skipped because the user asked for a run without a device, or without execution."""
    return result.verdict is Verdict.SKIPPED and (no_device or result.lacks == EXECUTION)


def why_inconclusive(run: Run) -> str:
    """Empty for a run from which something can be concluded."""
    if not run.complete:
        return "the run is incomplete"
    if errors := sum(result.verdict is Verdict.ERROR for result in run.results):
        return f"the harness or the machine failed in {errors} of the cases"
    if all(result.verdict is Verdict.SKIPPED for result in run.results):
        return "no case ran"
    return ""


def verdict_on_the_shim(result: Result) -> Verdict:
    """For a measurement that cannot go on without one."""
    if result.verdict is Verdict.ERROR:
        cause = f"the harness or the machine failed in {result.id}: {result.reason}"
        raise UserError(cause, "mend that, and repeat the command")
    return result.verdict


def is_narrowed(run: Run) -> bool:
    """Part of the suite was left out on purpose."""
    return bool(run.selection) or (run.shard is not None and run.shard[1] > 1)


def is_whole(run: Run) -> bool:
    """A case that it does not hold is gone from the suite."""
    return run.complete and not run.no_device and not is_narrowed(run) and has_every_id(run)


def _needless_entries(run: Run, baseline: Baseline) -> tuple[tuple[Entry, ...], tuple[Entry, ...]]:
    covered = defaultdict(list)
    for result in run.results:
        if entry := baseline.entry(result):
            covered[entry.key].append(result)
    fixed, stale = [], []
    for entry in baseline.entries.values():
        results = covered[entry.key]
        tried = [result for result in results if result.verdict not in UNTRIED]
        if not results:
            if is_whole(run):
                stale.append(entry)
        elif not tried or entry.verdict is Verdict.FLAKY or any(r.is_fault for r in tried):
            continue
        elif any(result.verdict is Verdict.PASS for result in tried):
            fixed.append(entry)
        elif is_whole(run) or entry.key == tried[0].id:
            stale.append(entry)
    return tuple(fixed), tuple(stale)
