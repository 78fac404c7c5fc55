from typing import Annotated

import typer

from conformance import selection
from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.cli._shared import progress, with_session_options
from conformance.errors import UserError
from conformance.options import Options
from conformance.recording import heading_of
from conformance.results.labels import described
from conformance.run.sabotage import sabotage
from conformance.session import open_session
from conformance.text import counted


@with_session_options
def command(
    options: Options,
    only: Annotated[
        list[str] | None,
        typer.Option("--case", "--function", metavar="ID", help="Only this case or function."),
    ] = None,
    at_least: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="Exit 1 if fewer are caught.")
    ] = 95,
) -> None:
    """Make each function hollow, then falsify its status, and see whether its cases notice."""
    with open_session(options, progress) as session:
        everything = selection.everything(session.corpus)
        chosen = selection.named(everything, only) if only else everything
        print(described(heading_of(session)))
        outcome = sabotage(session, {selected.id for selected in chosen})
    if not outcome.functions and not outcome.kernel_cases:
        raise UserError("no effect case passes here, so there is nothing to sabotage")
    api, records = snapshots.functions(), outcome.functions
    with_status = [r for r in records if api[r.function].returns in STATUS_TYPES]
    hollow = {f"{r.function}: {r.survives_because}": bool(r.hollow_caught_by) for r in records}
    falsified = {r.function: bool(r.falsified_caught_by) for r in with_status}
    percents = [
        _tally("a hollow call", "function", hollow),
        _tally("a false status", "function", falsified),
        _tally("a hollow launch", "kernel-language case", outcome.kernel_cases),
    ]
    raise typer.Exit(0 if min(percents) >= at_least else 1)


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
