"""Runs a command under the preloaded library."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from conformance.profiles.usage import Usage
from conformance.support import processes
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.tools.trace.library import libraries
from conformance.tools.trace.log import usage_in

_FOLDER_VARIABLE = "HIP_CONFORMANCE_TRACE"


def traced(command: Sequence[str], beside: Path, cache: Cache) -> tuple[int, Usage]:
    """The command's status, and what it used. Its logs lie `beside` the profile for a while,
    where the ranks on other machines can write too."""
    if not shutil.which(command[0]):
        raise UserError(f"{command[0]}: no such program", "give one after --, with its path")
    preloaded, auditor = map(str, libraries(cache))
    if re.search(r"[\s:]", preloaded):
        raise UserError(
            f"the loader cannot preload from {cache.folder}, which has a space or a colon",
            "set HIP_CONFORMANCE_CACHE to a folder without one",
        )
    with tempfile.TemporaryDirectory(
        prefix=".trace-", dir=beside.absolute().parent, ignore_cleanup_errors=True
    ) as folder:
        env = {
            _FOLDER_VARIABLE: folder,
            "LD_PRELOAD": _added("LD_PRELOAD", preloaded),
            "LD_AUDIT": _added("LD_AUDIT", auditor),
            # AddressSanitizer would otherwise end a program in which it is not the first library.
            "ASAN_OPTIONS": _added("ASAN_OPTIONS", "verify_asan_link_order=0"),
        }
        status = processes.run_in_our_place(command, env)
        return status, usage_in(Path(folder), has_survived=status == 0)


def _added(variable: str, item: str) -> str:
    return ":".join(filter(None, [os.environ.get(variable), item]))
