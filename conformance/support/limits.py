"""The limit on memory that `ulimit` or a scheduler has set on this process and its children."""

import resource
from dataclasses import dataclass

from conformance.support.errors import UserError

_KIBIBYTE = 1024
_KINDS = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}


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
