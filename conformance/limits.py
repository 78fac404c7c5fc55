"""The limits that `ulimit` or a scheduler has set on this process, and so on its children."""

import resource
from dataclasses import dataclass

_KIBIBYTE = 1024
_MEMORY = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
_OTHERS = {"-t": resource.RLIMIT_CPU, "-s": resource.RLIMIT_STACK, "-f": resource.RLIMIT_FSIZE}


@dataclass(frozen=True)
class MemoryLimit:
    option: str
    size: int
    """In bytes."""

    def __str__(self) -> str:
        return f"ulimit {self.option} {self.size // _KIBIBYTE}"


def on_memory() -> MemoryLimit | None:
    """The lowest, if there is any."""
    sizes = _in_force(_MEMORY)
    return min(map(MemoryLimit, sizes, sizes.values()), key=lambda one: one.size, default=None)


def every() -> dict[str, int]:
    """Those that can end a tool, each under its option of `ulimit`."""
    return _in_force(_MEMORY | _OTHERS)


def _in_force(kinds: dict[str, int]) -> dict[str, int]:
    soft = {option: resource.getrlimit(kind)[0] for option, kind in kinds.items()}
    return {option: value for option, value in soft.items() if value != resource.RLIM_INFINITY}
