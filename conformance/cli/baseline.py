from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.results.baseline_update import write_baseline
from conformance.results.load import load_run
from conformance.text import counted


def command(
    run: Path,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The baseline to write or update.")
    ] = Path("baseline.toml"),
) -> None:
    """Write a run's faults into a baseline, keeping the reasons that it holds."""
    files.check_apart(out, [run])
    update = write_baseline(load_run(run), out)
    counts = f"{len(update.added)} added, {len(update.repinned)} changed"
    print(f"wrote {out}: {counts}, {len(update.removed)} removed")
    if update.lost:
        print(f"lost coverage, now accepted: {counted(len(update.lost), 'case')}")
