"""Ranks causes by what mending each would gain."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from conformance.corpus.model import Case
from conformance.profiles.assess import Outlook, assess
from conformance.profiles.profile import Profile, usage_of
from conformance.records.model import Run
from conformance.records.verdicts import Verdict
from conformance.results.attribution import Elsewhere
from conformance.results.gate import is_narrowed
from conformance.triage.causes import Cause, causes_of

_WORTH_OF_UNBLOCKING, _WORTH_OF_ONE_BLOCKER = 5, 2
"""Of a workload, in functions. One that waits for several fixes gains less from each."""


def triage(
    run: Run,
    cases: Mapping[str, Case],
    workloads: Sequence[Profile] = (),
    elsewhere: Mapping[str, Elsewhere] | None = None,
    outdated: Collection[str] = (),
) -> list[Cause]:
    """The greatest gain comes first. Faults that are `outdated` or another's get no cause."""
    elsewhere = elsewhere or {}
    others = {case_id for case_id, where in elsewhere.items() if where is not Elsewhere.UNTRACED}
    causes = causes_of(run, cases, {*others, *outdated})
    # A part of the suite cannot tell what else a workload would meet.
    for profile in () if is_narrowed(run) else workloads:
        causes = _held_against(profile, causes, run, cases, elsewhere)
    return sorted(causes, key=_rank)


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


def _rank(cause: Cause) -> tuple[int, bool, int, str]:
    worth = len(cause.frees) + _WORTH_OF_UNBLOCKING * len(cause.unblocks)
    worth += _WORTH_OF_ONE_BLOCKER * len(cause.also_blocks)
    return -worth, not cause.spoils_ordinary_use, -len(cause.faults), cause.title
