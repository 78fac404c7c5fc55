"""What the terminal says before and after a run."""

import shlex
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from conformance.corpus.model import Case
from conformance.records.labels import described
from conformance.records.model import EXECUTION, Result, Run
from conformance.records.verdicts import Verdict
from conformance.results.attribution import not_the_shims
from conformance.results.baseline import Baseline
from conformance.results.gate import Change, Gate, Outcome, is_narrowed, why_inconclusive
from conformance.results.review import Reviewed
from conformance.results.score import scored_device_names, scored_functions, why_unscored
from conformance.results.shares import cells, measured_device_names, score_of
from conformance.support.text import counted

MOST_FAILURES_IN_FULL = 10
_NOT_OWED = "not owed"
_MOST_LISTED = 20
_MOST_CAUSES = 5
_AFTER_THE_MODEL = (
    "This run shows that the harness works, and says nothing about any real HIP.",
    "Next: `hip-conformance doctor` says what each shim needs on this machine, and",
    "`hip-conformance check PATH` holds your code against the published runs, with no shim.",
)


def header(run: Run) -> str:
    shim, line = run.shim, f"Testing {described(run)}"
    if shim.device_count > 1 and not (run.no_device or shim.model):
        return f"{line}. It is device {shim.device_index} of {shim.device_count}; see --device."
    return f"{line}."


def closing(
    run: Run, outcome: Outcome, gate: Gate, cases: Mapping[str, Case], by_area: bool
) -> list[str]:
    lines = [described(run), *(_by_area(run.results) if by_area else _totals(run.results))]
    lines += [] if why_unscored(run) else _scores(run, gate.baseline, cases)
    if run.no_execution:
        unjudged = counted(sum(result.lacks == EXECUTION for result in run.results), "case")
        lines.append(f"no score: only the device's answers were judged; {unjudged} need execution")
    if run.shim.lacking:
        lines.append(f"the device says that it lacks: {', '.join(sorted(run.shim.lacking))}")
    lines += _against_the_baseline(outcome, gate)
    errors = Counter(result.reason for result in run.results if result.verdict is Verdict.ERROR)
    lines += [f"error in {counted(n, 'case')}: {reason}" for reason, n in errors.most_common(3)]
    if why := why_inconclusive(run):
        lines.append(f"not a conclusive run: {why if run.results else 'no case ran'}")
    return lines


def _scores(run: Run, baseline: Baseline, cases: Mapping[str, Case]) -> list[str]:
    found = cells(Reviewed(run), not_the_shims(run, baseline), cases)
    scored = {"functions": scored_functions([run])}
    scored |= {"device names": scored_device_names([run])} if measured_device_names(run) else {}
    lines = []
    for what, score in ((what, score_of(found, own)) for what, own in scored.items() if own):
        lines += [
            f"{score.working} of {score.total} {what} work for a correct program,"
            f" and {score.conforming} conform",
            f"  [{score.bar}] {score.split}",
        ]
    return lines


def failure(result: Result, line: str, given: Namespace, shim: str) -> str:
    """One failure in full. `shim` is the one that was found, if the user named none."""
    command = ["hip-conformance", "run", *_same_meaning(given, shim), f"--case={result.id}"]
    facts = {
        "at": result.location,
        "claim": result.claim,
        "source": result.source and f"{result.source} ({result.basis})",
        "output": result.output.replace("\n", "\n    "),
        "rerun": shlex.join(command),
    }
    return "\n".join([line, *(f"  {name}: {text}" for name, text in facts.items() if text)])


def _same_meaning(given: Namespace, shim: str) -> list[str]:
    """The arguments that make the same case mean the same thing."""
    values = {
        "--shim": [] if given.bundle else [given.shim or shim],
        "--shim-root": [given.shim_root],
        "--bundle": [given.bundle],
        "--offload-arch": given.architectures,
        "--optimise": [] if given.optimise is None else [str(given.optimise)],
        "--device": [given.device],
        "--launcher": [given.launcher],
        "--cases": given.case_folders,
    }
    arguments = [f"{option}={v}" for option, found in values.items() for v in found if v]
    flags = {"--no-device": given.no_device, "--no-execution": given.no_execution}
    return [*arguments, *(flag for flag, is_given in flags.items() if is_given)]


def _against_the_baseline(outcome: Outcome, gate: Gate) -> list[str]:
    changes, lines = outcome.changes, []
    told = (Change.EXPOSED, Change.NEW, Change.UNCONFIRMED, Change.LOST)
    if gate.has_baseline and any(changes[change] for change in (Change.KNOWN, *told)):
        known = counted(len(changes[Change.KNOWN]), "known fault")
        lines.append(f"{known}, {counted(len(changes[Change.REGRESSION]), 'regression')}")
    listed = {
        "fixed in the baseline": [entry.key for entry in outcome.fixed],
        "stale in the baseline": [entry.key for entry in outcome.stale],
        **{kind.value: [f"{r.id} ({r.verdict})" for r in changes[kind]] for kind in told},
    }
    for kind, names in listed.items():
        lines += [f"{kind}: {name}" for name in names[:_MOST_LISTED]]
        if len(names) > _MOST_LISTED:
            lines.append(f"{kind}: {len(names) - _MOST_LISTED} more")
    is_outdated = outcome.fixed or outcome.stale or changes[Change.EXPOSED] or changes[Change.NEW]
    if gate.is_strict and is_outdated:
        lines.append("--strict-baseline fails on these; `hip-conformance baseline` accepts them")
    elif changes[Change.LOST]:
        lines.append("lost coverage fails the run; `hip-conformance baseline` accepts it")
    return lines


def advice(run: Run, outcome: Outcome, cases: Mapping[str, Case], path: Path | None) -> list[str]:
    """What to do next."""
    if len(outcome.changes[Change.REGRESSION]) > MOST_FAILURES_IN_FULL:
        return _what_to_fix_first(run, outcome, cases, path)
    return list(_AFTER_THE_MODEL) if run.shim.model and not is_narrowed(run) else []


def _what_to_fix_first(
    run: Run, outcome: Outcome, cases: Mapping[str, Case], path: Path | None
) -> list[str]:
    # Imported here, because a run that its baseline knows has no need of them.
    from conformance.profiles.profile import shipped_profiles
    from conformance.triage.output import in_brief
    from conformance.triage.ranking import triage

    new = {result.id for result in outcome.changes[Change.REGRESSION]}
    causes = triage(run, cases, shipped_profiles())
    causes = [cause for cause in causes if any(fault.id in new for fault in cause.faults)]
    command = shlex.join(["hip-conformance", "triage", str(path)])
    more = f"`{command}` lists more" if path else "with --results=FILE, `triage FILE` lists more"
    return ["", "what to fix first:", *in_brief(causes[:_MOST_CAUSES]), more]


def _totals(results: tuple[Result, ...]) -> list[str]:
    counts = Counter(r.verdict for r in results if r.owed)
    del counts[Verdict.SKIPPED]
    each = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    applies = f"cases that apply to this shim and device: {counts.total()} of {len(results)}"
    return [f"{applies} ({each})" if each else applies] if results else []


def _by_area(results: tuple[Result, ...]) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for row in (result.area, "total"):
            counts[row][result.verdict if result.owed else _NOT_OWED] += 1
    columns = [name for name in (*Verdict, _NOT_OWED) if counts["total"][name]]
    rows = [*sorted(counts.keys() - {"total"}), "total"] if results else []
    width = max(map(len, rows), default=0)
    table = [["area", *columns], *([r, *(str(counts[r][c] or ".") for c in columns)] for r in rows)]
    return [
        "  ".join([name.ljust(width), *map(str.rjust, cells, (max(len(c), 5) for c in columns))])
        for name, *cells in (table if rows else [])
    ]
