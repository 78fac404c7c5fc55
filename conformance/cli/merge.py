"""Join the shards of one run."""

from argparse import Namespace
from pathlib import Path

from conformance.results.gate import why_inconclusive
from conformance.results.load import load_runs
from conformance.results.merge import merge
from conformance.results.runfile import write_run
from conformance.run.flags import Flags, value
from conformance.support import files
from conformance.support.errors import NOTHING_CONCLUDED, PASSED

FLAGS: Flags = {
    "runs": value("RUN", "run files, or the harness's JUnit XML", Path, nargs="+"),
    "--out": value("FILE", "the run to write", Path, required=True),
}


def command(given: Namespace) -> int:
    files.check_apart(given.out, given.runs)
    merged = merge([(str(path), run) for path in given.runs for run in load_runs([path])])
    write_run(merged, given.out)
    print(f"wrote {given.out}: {len(merged.results)} results")
    if why := why_inconclusive(merged):
        print(f"not a conclusive run: {why}")
        return NOTHING_CONCLUDED
    return PASSED
