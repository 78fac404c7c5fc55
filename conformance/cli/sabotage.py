from typing import Annotated

import typer

from conformance import selection
from conformance.api import snapshots
from conformance.cli._shared import (
    Architectures,
    BundleFolder,
    CaseFolders,
    Launcher,
    Shim,
    ShimRoot,
    progress,
)
from conformance.errors import UserError
from conformance.options import Options, parse_launcher
from conformance.recording import heading_of
from conformance.results.labels import described
from conformance.run.sabotage import sabotage
from conformance.session import open_session


def command(
    shim: Shim = "",
    shim_root: ShimRoot = None,
    offload_arch: Architectures = None,
    bundle: BundleFolder = None,
    launcher: Launcher = "",
    cases: CaseFolders = None,
    function: Annotated[list[str] | None, typer.Option(help="Only this function.")] = None,
    at_least: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="Exit 1 if fewer are caught.")
    ] = 95,
) -> None:
    """Make each function hollow, then falsify its status, and see whether its cases notice."""
    options = Options(
        shim=shim,
        shim_root=shim_root,
        architectures=tuple(offload_arch or ()),
        bundle=bundle,
        launcher=parse_launcher(launcher),
        case_folders=tuple(cases or ()),
    )
    with open_session(options, progress) as session:
        selection.named(selection.everything(session.corpus), function or [])
        print(described(heading_of(session)))
        records = sabotage(session, function or ())
    if not records:
        raise UserError("no effect case passes here, so there is nothing to sabotage")
    api = snapshots.functions()
    with_status = [r for r in records if api[r.function].returns in snapshots.STATUS_TYPES]
    for record in records:
        if not record.hollow_caught_by:
            print(f"survives hollow: {record.function}: {record.survives_because}")
    for record in with_status:
        if not record.falsified_caught_by:
            print(f"survives a false status: {record.function}")
    caught = sum(bool(record.hollow_caught_by) for record in records)
    percent = 100 * caught / len(records)
    falsified = sum(bool(record.falsified_caught_by) for record in with_status)
    print(f"hollow: caught in {caught} of {len(records)} functions ({percent:.1f}%)")
    print(f"false status: caught in {falsified} of the {len(with_status)} that return one")
    raise typer.Exit(0 if percent >= at_least else 1)
