"""Make each function hollow, then falsify its status, and see whether its cases notice."""

from argparse import Namespace
from pathlib import Path

from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.mutation.arguments import measure
from conformance.mutation.calls import sabotage
from conformance.mutation.planted import Planted, plant
from conformance.records.labels import described
from conformance.results.depth import (
    joined,
    missing_values,
    noticed,
    published_depths,
    read_depth,
    write_depth,
)
from conformance.run import selection
from conformance.run.flags import OF_A_SESSION, Flags, of_a_run, options_of, switch, value, within
from conformance.run.recording import heading_of
from conformance.run.session import Session, open_session
from conformance.support import files
from conformance.support.errors import FAILED, PASSED, UserError
from conformance.support.progress import Progress
from conformance.support.text import counted

_NOTHING_PASSES = "no effect case passes here, so there is nothing to sabotage"

FLAGS: Flags = {
    **OF_A_SESSION,
    **of_a_run("--case"),
    "--at-least": value(
        "PERCENT", "exit 1 below it; default: 95, or 90 with --arguments", within(float, 0, 100)
    ),
    "--arguments": switch("alter one argument at a time instead"),
    "--out": value("FILE", "write what --arguments measured", Path),
    "--uncovered": switch("alter only what no published measurement noticed, and add it to --out"),
    "--planted": switch("plant a wrong result in each device name instead"),
}


def command(given: Namespace) -> int:
    options = options_of(given)
    if (given.out or given.uncovered) and not given.arguments:
        flag = "--out" if given.out else "--uncovered"
        raise UserError(f"{flag} is for what --arguments measures", "add --arguments, or drop it")
    if given.planted and given.arguments:
        raise UserError("--planted and --arguments are two measurements", "give one at a time")
    if given.out:
        files.check_writable(given.out)
    progress = Progress()
    with open_session(options, progress) as session:
        everything = selection.everything(session.corpus)
        chosen = selection.named(everything, given.case) if given.case else everything
        print(described(heading_of(session)))
        ids = {selected.id for selected in chosen}
        if given.arguments:
            percent = _of_arguments(session, ids, given.out, given.uncovered, progress)
        elif given.planted:
            percent = _of_results(session, ids, progress)
        else:
            percent = _of_calls(session, ids, progress)
    usual = 90 if given.arguments else 95
    return PASSED if percent >= (usual if given.at_least is None else given.at_least) else FAILED


def _of_arguments(
    session: Session, ids: set[str], out: Path | None, only_uncovered: bool, progress: Progress
) -> float:
    earlier = read_depth(out) if only_uncovered and out and out.exists() else None
    if earlier and earlier.shim != session.station.machine.shim:
        raise UserError(f"{out} was measured on another shim or device", "give another --out")
    known = noticed(published_depths(), session.corpus) if only_uncovered else {}
    depth = measure(session, ids, known, progress)
    if not (depth.parameters or depth.values):
        raise UserError(_NOTHING_PASSES)
    if out:
        write_depth(joined(earlier, depth) if earlier else depth, out)
    lacking = missing_values([depth])
    for (function, parameter), kinds in ((key, kinds) for key, kinds in lacking.items() if kinds):
        print(f"never given: {function}({parameter}): {', '.join(kinds)}")
    if lacking:
        complete = sum(not kinds for kinds in lacking.values())
        print(f"every hard value is given to {complete} of {counted(len(lacking), 'size')}")
    caught = {f"{t.function}({t.parameter}): {t.how}": bool(t.noticed_by) for t in depth.parameters}
    return _tally("an altered argument", "parameter", caught)


def _of_results(session: Session, ids: set[str], progress: Progress) -> float:
    outcomes = plant(session, ids, progress)
    if not outcomes:
        raise UserError(_NOTHING_PASSES)
    caught = {f"{case_id}: {how}": how is Planted.NOTICED for case_id, how in outcomes.items()}
    return _tally("a wrong result", "case", caught)


def _of_calls(session: Session, ids: set[str], progress: Progress) -> float:
    outcome = sabotage(session, ids, progress)
    if not outcome.functions and not outcome.kernel_cases:
        raise UserError(_NOTHING_PASSES)
    api, records = snapshots.functions(), outcome.functions
    with_status = [r for r in records if api[r.function].returns in STATUS_TYPES]
    hollow = {f"{r.function}: {r.survives_because}": bool(r.hollow_caught_by) for r in records}
    falsified = {r.function: bool(r.falsified_caught_by) for r in with_status}
    percents = [
        _tally("a hollow call", "function", hollow),
        _tally("a false status", "function", falsified),
        _tally("a hollow launch", "kernel-language case", outcome.kernel_cases),
    ]
    return min(percents)


def _tally(how: str, what: str, caught: dict[str, bool]) -> float:
    """Prints the survivors and the count, and gives the percentage."""
    if not caught:
        return 100
    for name in (name for name, is_caught in caught.items() if not is_caught):
        print(f"survives {how}: {name}")
    count = sum(caught.values())
    percent = 100 * count / len(caught)
    print(f"{how} is caught in {count} of {counted(len(caught), what)} ({percent:.1f}%)")
    return percent
