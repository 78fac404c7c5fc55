from pathlib import Path
from typing import Annotated

import typer

from conformance import files
from conformance.cli._shared import RunFiles
from conformance.results.gate import NOTHING_CONCLUDED, why_inconclusive
from conformance.results.load import load_runs
from conformance.results.merge import merge
from conformance.results.runfile import write_run


def command(
    runs: RunFiles, out: Annotated[Path, typer.Option(metavar="FILE", help="The run to write.")]
) -> None:
    """Join the shards of one run."""
    files.check_apart(out, runs)
    merged = merge([(str(path), run) for path in runs for run in load_runs([path])])
    write_run(merged, out)
    print(f"wrote {out}: {len(merged.results)} results")
    if why := why_inconclusive(merged):
        print(f"not a conclusive run: {why}")
        raise typer.Exit(NOTHING_CONCLUDED)
