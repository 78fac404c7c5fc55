"""Ranks causes by their harm, and then by the real programs that are likely to meet them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from conformance.corpus.model import Case
from conformance.profiles.assess import Outlook, assess
from conformance.profiles.profile import Profile, usage_of
from conformance.records.model import Run
from conformance.records.verdicts import Verdict
from conformance.results.attribution import Elsewhere
from conformance.results.baseline import Baseline
from conformance.results.gate import is_narrowed
from conformance.triage.causes import Cause, causes_of
from conformance.triage.harm import Reach

_WORTH_OF_UNBLOCKING, _WORTH_OF_ONE_BLOCKER = 50, 20
"""Of a workload, in programs. One that waits for several fixes gains less from each."""


def triage(
    run: Run,
    cases: Mapping[str, Case],
    workloads: Sequence[Profile] = (),
    elsewhere: Mapping[str, Elsewhere] | None = None,
    outdated: frozenset[str] = frozenset(),
    baseline: Baseline | None = None,
) -> list[Cause]:
    """Faults that share a reason in the `baseline` have one cause."""
    causes, reach = causes_of(run, cases, baseline, elsewhere, outdated), Reach(run)
    # A part of the suite cannot tell what else a workload would meet.
    for profile in () if is_narrowed(run) else workloads:
        causes = _held_against(profile, causes, run, cases, elsewhere or {})

    def rank(cause: Cause) -> tuple[object, ...]:
        worth = reach.of(cause.faults) + _WORTH_OF_UNBLOCKING * len(cause.unblocks)
        worth += _WORTH_OF_ONE_BLOCKER * len(cause.also_blocks)
        return (
            cause.harm,
            not cause.is_traced,
            -worth,
            -len(cause.frees),
            -len(cause.faults),
            cause.title,
        )

    return sorted(causes, key=rank)


def _held_against(
    profile: Profile,
    causes: list[Cause],
    run: Run,
    cases: Mapping[str, Case],
    elsewhere: Mapping[str, Elsewhere],
) -> list[Cause]:
    usage = usage_of(profile)
    blocking = {f.case for f in assess(usage, run, elsewhere, cases).findings if f.is_blocking}

    def weighed(cause: Cause) -> Cause:
        ids = {fault.id for fault in cause.faults}
        if blocking.isdisjoint(ids):
            return cause
        # A finding stands for the others of its subject, so only a fresh look shows what is left.
        is_last = blocking <= ids and (
            assess(usage, _mended(run, ids), elsewhere, cases).outlook is not Outlook.BLOCKED
        )
        if is_last:
            return replace(cause, unblocks=[*cause.unblocks, profile.name])
        return replace(cause, also_blocks=[*cause.also_blocks, profile.name])

    return [weighed(cause) for cause in causes]


def _mended(run: Run, ids: set[str]) -> Run:
    results = (
        structs.replace(r, verdict=Verdict.PASS, blocked_by="") if r.id in ids else r
        for r in run.results
    )
    return structs.replace(run, results=tuple(results))
