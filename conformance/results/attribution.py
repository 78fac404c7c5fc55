"""Whose fault a fault is. A result is a fact about the whole stack, not about the shim alone."""

from enum import StrEnum

from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, Verdict
from conformance.results.baseline import Baseline, read_baseline
from conformance.results.load import published_name
from conformance.support.data_files import BASELINES

_OF_THE_HEADERS_OR_LIBRARY = ABSENT | {Verdict.BUILD_ERROR}


class Elsewhere(StrEnum):
    """Where a fault lies that is not charged to the shim."""

    EMULATOR = "emulator"
    DRIVER = "driver"
    BUILD = "build"
    UNTRACED = "untraced"


def not_the_shims(run: Run, baseline: Baseline) -> dict[str, Elsewhere]:
    """The faults that are not charged to the shim, by case id."""
    found = {r.id: _elsewhere(r, run, baseline) for r in run.results if r.is_fault}
    return {case_id: where for case_id, where in found.items() if where}


def our_baselines(runs: list[Run]) -> list[Baseline]:
    """Our triage speaks of our own measurements, and of no one else's."""
    return [baseline_of(published_name(run)) for run in runs]


def baseline_of(published: str) -> Baseline:
    """A published run need not have been triaged."""
    path = BASELINES / f"{published}.toml"
    return read_baseline(path) if published and path.exists() else Baseline()


def _elsewhere(result: Result, run: Run, baseline: Baseline) -> Elsewhere | None:
    entry = baseline.entry(result)
    if entry and entry.traced_to and entry.matches(result):
        return None if entry.traced_to == "shim" else Elsewhere(entry.traced_to)
    if run.shim.substituted:
        return Elsewhere.UNTRACED
    never_ran = result.verdict in _OF_THE_HEADERS_OR_LIBRARY or (result.reason and not result.got)
    is_real = not (run.shim.emulated or run.no_execution)
    return None if is_real or never_ran else Elsewhere.UNTRACED
