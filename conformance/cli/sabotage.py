from pathlib import Path
from typing import Annotated

import typer

from conformance import files, selection
from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.cli._shared import with_session_options
from conformance.depth.measure import measure
from conformance.depth.planted import Planted, plant
from conformance.depth.record import covered, joined, published_depths, read_depth, write_depth
from conformance.errors import UserError
from conformance.options import Options
from conformance.outputs.progress import Progress
from conformance.recording import heading_of
from conformance.results.labels import described
from conformance.run.sabotage import sabotage
from conformance.session import Session, open_session
from conformance.text import counted

_NOTHING_PASSES = "no effect case passes here, so there is nothing to sabotage"


@with_session_options
def command(
    options: Options,
    only: Annotated[
        list[str] | None,
        typer.Option("--case", "--function", metavar="ID", help="Only this case or function."),
    ] = None,
    at_least: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            metavar="PERCENT",
            help="Exit 1 if fewer are caught. Default: 95, or 90 with --arguments.",
        ),
    ] = None,
    arguments: Annotated[
        bool, typer.Option("--arguments", help="Alter one argument at a time instead.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what --arguments measured.")
    ] = None,
    uncovered: Annotated[
        bool,
        typer.Option(
            "--uncovered",
            help="Alter only what the published measurements do not cover, and add it to --out.",
        ),
    ] = False,
    planted: Annotated[
        bool, typer.Option("--planted", help="Plant a wrong result in each device name instead.")
    ] = False,
) -> None:
    """Make each function hollow, then falsify its status, and see whether its cases notice."""
    if (out or uncovered) and not arguments:
        flag = "--out" if out else "--uncovered"
        raise UserError(f"{flag} is for what --arguments measures", "add --arguments, or drop it")
    if planted and arguments:
        raise UserError("--planted and --arguments are two measurements", "give one at a time")
    if out:
        files.check_writable(out)
    progress = Progress()
    with open_session(options, progress) as session:
        everything = selection.everything(session.corpus)
        chosen = selection.named(everything, only) if only else everything
        print(described(heading_of(session)))
        ids = {selected.id for selected in chosen}
        if arguments:
            percent = _of_arguments(session, ids, out, uncovered, progress)
        elif planted:
            percent = _of_results(session, ids, progress)
        else:
            percent = _of_calls(session, ids, progress)
    usual = 90 if arguments else 95
    raise typer.Exit(0 if percent >= (usual if at_least is None else at_least) else 1)


def _of_arguments(
    session: Session, ids: set[str], out: Path | None, only_uncovered: bool, progress: Progress
) -> float:
    earlier = read_depth(out) if only_uncovered and out and out.exists() else None
    if earlier and earlier.shim != session.station.machine.shim:
        raise UserError(f"{out} was measured on another shim or device", "give another --out")
    known = covered(published_depths(), session.corpus) if only_uncovered else {}
    depth = measure(session, ids, known, progress)
    if not depth.parameters:
        raise UserError(_NOTHING_PASSES)
    if out:
        write_depth(joined(earlier, depth) if earlier else depth, out)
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
