"""What the terminal says before and after a run."""

from collections import Counter, defaultdict

from conformance.api.device.model import is_device_area
from conformance.results.gate import Gate, why_inconclusive
from conformance.results.labels import described
from conformance.results.model import EXECUTION, Result, Run
from conformance.results.score import score, scored_device_names
from conformance.text import counted
from conformance.verdicts import Verdict

_NOT_OWED = "not owed"
_MOST_LISTED = 20


def header(run: Run) -> list[str]:
    lines = [f"shim: {described(run)}"]
    if run.shim.device_count > 1 and not run.no_device:
        count = run.shim.device_count
        lines.append(f"measuring device {run.shim.device_index} of {count}; --device picks another")
    return lines


def closing(run: Run, outcome: Gate, is_strict: bool) -> list[str]:
    lines = [described(run), *_by_area(run.results)]
    if found := score(run):
        lines.append(f"{found.conforming} of {found.total} functions conform")
    if (found := score(run, scored_device_names([run]))) and _ran_a_kernel(run):
        lines.append(f"{found.conforming} of {found.total} device names conform")
    if run.no_execution:
        unjudged = counted(sum(result.lacks == EXECUTION for result in run.results), "case")
        lines.append(f"no score: only the device's answers were judged; {unjudged} need execution")
    if run.shim.lacking:
        lines.append(f"the device says that it lacks: {', '.join(sorted(run.shim.lacking))}")
    if outcome.known or outcome.exposed:
        known = counted(len(outcome.known), "known fault")
        lines.append(f"{known}, {counted(len(outcome.regressions), 'regression')}")
    outdated = {
        "fixed in the baseline": [entry.key for entry in outcome.fixed],
        "stale in the baseline": [entry.key for entry in outcome.stale],
        "newly exposed": [f"{result.id} ({result.verdict})" for result in outcome.exposed],
        "lost coverage": [f"{result.id} ({result.verdict})" for result in outcome.lost],
    }
    for kind, names in outdated.items():
        lines += [f"{kind}: {name}" for name in names[:_MOST_LISTED]]
        if len(names) > _MOST_LISTED:
            lines.append(f"{kind}: {len(names) - _MOST_LISTED} more")
    if is_strict and any(outdated.values()):
        lines.append("--strict-baseline fails on these; `hip-conformance baseline` accepts them")
    errors = Counter(result.reason for result in run.results if result.verdict is Verdict.ERROR)
    lines += [f"error in {counted(n, 'case')}: {reason}" for reason, n in errors.most_common(3)]
    if why := why_inconclusive(run):
        lines.append(f"not a conclusive run: {why if run.results else 'no case ran'}")
    return lines


def _ran_a_kernel(run: Run) -> bool:
    return any(is_device_area(r.area) and r.verdict is not Verdict.SKIPPED for r in run.results)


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
