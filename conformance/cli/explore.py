import importlib.util
import secrets
from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.cli._shared import with_options_but
from conformance.errors import UserError
from conformance.options import Options
from conformance.outputs.progress import Progress
from conformance.results.gate import FAILED, PASSED
from conformance.session import open_session

_USUAL_PROGRAMS = 1000


@with_options_but("fallback", "no_device", "no_execution", "isolate", "repeat")
def command(
    options: Options,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Gives the same programs again. Default: any.")
    ] = None,
    programs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"Stop after so many. Default: {_USUAL_PROGRAMS}."),
    ] = None,
    seconds: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Start no program after this time.")
    ] = None,
    known: Annotated[
        Path | None,
        typer.Option(metavar="RUN|BASELINE", help="Leave out what is broken according to this."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the findings and JUnit.")] = Path(
        "explored"
    ),
) -> None:
    """Run generated programs, and hold their results against a model. Exits 1 on a finding."""
    if not importlib.util.find_spec("hypothesis"):
        raise UserError("explore needs Hypothesis", "pip install 'hip-conformance[explore]'")
    from conformance.explore.expedition import JUNIT, Expedition
    from conformance.explore.search import Budget
    from conformance.explore.steering import known_faults

    faults = known_faults(known) if known else []
    files.check_apart(out / JUNIT, filter(None, [known]))
    files.check_writable(out / JUNIT)
    budget = Budget(programs or (None if seconds else _USUAL_PROGRAMS), seconds)
    progress = Progress()
    with open_session(options, progress) as session:
        seed = secrets.randbelow(1_000_000) if seed is None else seed
        found = Expedition(session, seed, out, progress).run(faults, budget)
    raise typer.Exit(FAILED if found else PASSED)
