"""Limits on memory: the one that `ulimit` or a scheduler has set, and our own for a probe."""

import os
import resource
from dataclasses import dataclass
from pathlib import Path

from conformance.support.errors import UserError

_KIBIBYTE = 1024
_KINDS = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
_PAGE_BYTES = resource.getpagesize()
MOST_HELD_BYTES = max(4 << 30, os.sysconf("SC_PHYS_PAGES") * _PAGE_BYTES // 8)
"""For each of the probes that run at once. `ulimit` is no help, since drivers reserve far more."""


@dataclass(frozen=True)
class MemoryLimit:
    option: str
    size: int
    """In bytes."""

    def __str__(self) -> str:
        return f"ulimit {self.option} {self.size // _KIBIBYTE}"


def on_memory() -> MemoryLimit | None:
    """The lowest, if there is any."""
    soft = (MemoryLimit(option, resource.getrlimit(kind)[0]) for option, kind in _KINDS.items())
    in_force = (limit for limit in soft if limit.size != resource.RLIM_INFINITY)
    return min(in_force, key=lambda limit: limit.size, default=None)


def named_in(error: UserError) -> UserError:
    """A limit may show only as a driver that finds no device, or a thread that cannot start."""
    if not (limit := on_memory()):
        return error
    fix = "; or else ".join(filter(None, [f"lift the limit on memory ({limit})", error.fix]))
    return UserError(error.cause, fix, error.detail)


def bytes_held(pid: int) -> int:
    """Mapped files and shared memory do not count."""
    try:
        _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
    except OSError:  # It has ended.
        return 0
    return (resident - shared) * _PAGE_BYTES
