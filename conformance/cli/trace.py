import os
import resource
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from conformance.cache import Cache
from conformance.check.usage import Site
from conformance.errors import UserError
from conformance.toolchain.host import require_linux
from conformance.trace.merge import add_to_profile, check_destination
from conformance.trace.record import traced

SETTINGS = {"context_settings": {"allow_interspersed_args": False}}

_NOTHING_SEEN = (
    "no call of HIP was seen, so nothing was written to {out}. A trace needs HIP as a shared"
    " library that the program is linked to. It cannot see HIP over CUDA or HIP-CPU, which are"
    " headers, nor functions that are found with dlopen and dlsym. Give `check` the source instead"
)


def command(
    program: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    out: Annotated[
        Path, typer.Option(metavar="PROFILE", help="The profile to write, or to add to.")
    ],
) -> None:
    """Run a program where it works, and record its use of HIP. Exits with the program's status."""
    require_linux()
    check_destination(out)
    cache = Cache()
    with cache.in_use():
        status, usage = traced(program, out, cache)
    if status:
        usage.cannot_resolve(Site(""), "a traced run failed, so it may have stopped early")
    if not usage.uses:
        print(f"trace: {_NOTHING_SEEN.format(out=out)}", file=sys.stderr)
    else:
        for _, what in usage.unresolved:
            print(f"trace: {what}", file=sys.stderr)
        try:
            add_to_profile(out, usage, "a traced run")
        except UserError as error:
            print(f"error: {error}", file=sys.stderr)
    _end_with(status)


def _end_with(status: int) -> None:
    """By the same signal, if one ended the program."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the program's.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise typer.Exit(status)
