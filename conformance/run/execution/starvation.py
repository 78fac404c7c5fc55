"""Keeps a limit on memory from being charged to the shim."""

import errno
import os

from msgspec.structs import replace

from conformance.judge.judge import Judged
from conformance.records.verdicts import FAULTS, Verdict
from conformance.support import limits
from conformance.support.errors import UserError

_LEAST_BYTES = 768 << 20
"""With less, even the harness's own threads may find no room."""
_OUT_OF_MEMORY = ("hipErrorOutOfMemory", "hipErrorMemoryAllocation", "HIPRTC_ERROR_OUT_OF_MEMORY")
_LAST_WORDS = ("std::bad_alloc", os.strerror(errno.ENOMEM), os.strerror(errno.EAGAIN))
"""What C++ and the C library say when there is no room for an object or a thread's stack."""


def require_room() -> None:
    if (limit := limits.on_memory()) and limit.size < _LEAST_BYTES:
        least = limits.MemoryLimit(limit.option, _LEAST_BYTES)
        raise UserError(
            f"the limit on memory ({limit}) is too low for the cases",
            f"lift it, or raise it to at least `{least}`; a GPU's driver needs far more",
        )


def excused(judged: Judged) -> Judged:
    """Under a limit, nothing tells a shim that lacks memory from one that only says so."""
    result = judged.result
    if result.verdict not in FAULTS or not (limit := limits.on_memory()):
        return judged
    died_of_it = result.steady_got == "SIGABRT" and any(w in result.output for w in _LAST_WORDS)
    if result.steady_got not in _OUT_OF_MEMORY and not died_of_it:
        return judged
    reason = f"memory ran out under a limit ({limit}). Fix: lift or raise it"
    return Judged(replace(result, verdict=Verdict.ERROR, reason=reason, blocked_by=""))
