"""Standard streams whose failure neither stops the work nor passes for a finding."""

import io
import os
import sys
from typing import Any, TextIO

from conformance.support.errors import NOTHING_CONCLUDED

_failures: dict[int, OSError] = {}


class _Forgiving(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            _failures.setdefault(self.fileno(), error)
            return len(data)


def guard() -> None:
    """A stream that the caller has replaced is the caller's own affair."""
    if sys.stdout is sys.__stdout__:
        sys.stdout = _guarded(1, sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _guarded(2, sys.stderr)


def final_status(status: int) -> int:
    """The command's own status, unless some of what it printed was lost."""
    guard()  # pytest's capture ends by putting back the streams that it found.
    sys.stdout.flush()
    if not (error := _failures.pop(1, None)):
        return status
    fix = "send it to a reader that takes all of it, or to a place with free space"
    print(f"error: cannot write to standard output: {error.strerror}. Fix: {fix}", file=sys.stderr)
    return NOTHING_CONCLUDED


def _guarded(descriptor: int, stream: TextIO | None) -> TextIO:
    if stream is None:
        # It is closed. Its number must refuse writes, and not go to the next file that is opened.
        os.dup2(os.open(os.devnull, os.O_RDONLY), descriptor)
        os.set_inheritable(descriptor, True)
    return io.TextIOWrapper(
        io.BufferedWriter(_Forgiving(descriptor, "w", closefd=False)),
        encoding=stream.encoding if stream else None,
        errors="backslashreplace",
        line_buffering=True,
    )
