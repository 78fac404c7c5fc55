"""What a user may choose about a run, whichever front end it came through."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from conformance.support.errors import UserError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Options:
    shim: str = ""
    fallback: str = ""
    """The shim to take when none is named, and no real one works."""
    shim_root: Path | None = None
    shim_version: str = ""
    substituted: str = ""
    architectures: tuple[str, ...] = ()
    optimise: int | None = None
    bundle: Path | None = None
    case_folders: tuple[Path, ...] = ()
    no_device: bool = False
    no_execution: bool = False
    device: int | None = None
    launcher: tuple[str, ...] = ()
    emulated: bool = False
    isolate: bool = False
    repeat: int = 1
    case_timeout: float = 10
    jobs: int = CORES
    processes: int = 8

    def __post_init__(self) -> None:
        counts = {"--repeat": self.repeat, "--jobs": self.jobs, "--processes": self.processes}
        for option, value in (counts | {"--case-timeout": self.case_timeout}).items():
            if not 0 < value <= 100_000:
                raise UserError(f"{option} is {value}", "give a number above 0, up to 100000")
        if self.device is not None and self.device < 0:
            raise UserError(f"--device is {self.device}", "devices count from 0")
        if self.no_device and self.no_execution:
            raise UserError("--no-execution needs a device that answers", "drop it, or --no-device")
        if self.optimise not in (None, 0, 1, 2, 3):
            raise UserError(f"--optimise is {self.optimise}", "give 0, 1, 2 or 3")
        if self.bundle and (self.shim_root or self.architectures or self.optimise is not None):
            raise UserError(
                "a bundle is built already",
                "give --shim-root, --offload-arch and --optimise to `build`",
            )


def parse_launcher(text: str) -> tuple[str, ...]:
    """Split as a shell would, but no shell ever sees it."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UserError(f"--launcher cannot be read: {error}", "correct its quotes") from None
    if not words:
        return ()
    if not (program := shutil.which(words[0])):
        raise UserError(f"the launcher {words[0]!r} was not found", "give its full path")
    # A probe moves to a folder of its own, from which a relative path would lead nowhere.
    rest = [str(Path(w).absolute()) if _is_relative_file(w) else w for w in words[1:]]
    return (str(Path(program).absolute()), *rest)


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UserError(f"--shard is {text!r}", "write I/N, with I from 1 to N")
    return int(found[1]), int(found[2])


def _is_relative_file(word: str) -> bool:
    return not word.startswith("-") and os.path.isfile(word)  # noqa: PTH113 - never raises
