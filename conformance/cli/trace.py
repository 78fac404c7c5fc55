"""Run a program where it works, and record its use of HIP. Exits with the program's status."""

import os
import resource
import signal
import sys
from argparse import PARSER, ArgumentParser, Namespace
from pathlib import Path

from conformance.profiles.usage import Site
from conformance.run.flags import Flags, value
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.host import require_linux
from conformance.tools.trace.merge import add_to_profile, check_destination
from conformance.tools.trace.record import traced

parse = ArgumentParser.parse_args
"""What follows the program's name is the program's."""

_NOTHING_SEEN = (
    "no call of HIP was seen, so nothing was written to {out}. A trace needs HIP as a shared"
    " library. It cannot see HIP over CUDA or HIP-CPU, which are headers."
    " Give `check` the source instead"
)

FLAGS: Flags = {
    "--out": value("PROFILE", "the profile to write, or to add to", Path, required=True),
    "program": value("-- COMMAND", "the program and its arguments", nargs=PARSER),
}


def command(given: Namespace) -> int:
    out, program = given.out, given.program[given.program[0] == "--" :]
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
    return _ended_with(status)


def _ended_with(status: int) -> int:
    """By the same signal, if one ended the program."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the program's.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status
