"""Checks that a launcher gives every probe the same device, and the variables that choose it."""

import contextlib
import os
import re
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.support import processes
from conformance.support.errors import UserError
from conformance.toolchain.definition import Devices

LONGEST_QUEUE_SECONDS = 7 * 24 * 3600
_OF_CASES = {"HIP_PROBE_CHECK": "passed"}
"""Stands for the variables that single cases are given."""


def check_passes_variables(
    launcher: Sequence[str], devices: Devices, backend: Mapping[str, str]
) -> None:
    """Masks are left out, since a scheduler sets its own. So are defaults, which choose nothing."""
    if not launcher:
        return
    recorded = {name: os.environ[name] for name in devices.recorded if name in os.environ}
    chosen = {name: value for name, value in backend.items() if name not in devices.defaults}
    wanted = recorded | chosen | _OF_CASES
    done = processes.run([*launcher, "env"], env=wanted, seconds=LONGEST_QUEUE_SECONDS)
    if done.status != 0:
        # What it printed is not shown: that is the environment, which may hold secrets.
        raise UserError(
            f"the launcher {launcher[0]} cannot start `env` (exit status {done.status})",
            "try it on a plain program",
        )
    for name, value in wanted.items():
        # A launcher may put a label before each line.
        if not re.search(rf"(?<!\w){name}={re.escape(value)}\s*$", done.output, re.MULTILINE):
            raise UserError(
                f"the launcher {launcher[0]} drops or changes {name}={value}, so the run would not"
                " measure what it says",
                "make it pass the whole environment on (srun: --export=ALL), and set variables"
                " of your own before hip-conformance, not in the launcher",
            )


def objection_to_place(launcher: Sequence[str], folder: Path, place: str) -> str:
    """Empty if a probe is where the run's first one was. A remote xdist worker has its own."""
    first = folder / f"place-{socket.gethostname()}"
    with contextlib.suppress(FileExistsError):
        first.symlink_to(place)  # A link is made whole or not at all, whichever worker is first.
    if str(first.readlink()) == place:
        return ""
    return (
        f"the launcher {Path(launcher[0]).name} started probes on different devices, and a run is"
        " of one. Fix: give it an allocation with only that device (srun also needs --overlap),"
        " or start hip-conformance itself under it"
    )
