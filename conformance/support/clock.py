"""Tells the time for which something ran from that for which a scheduler held it back."""

import contextlib
import threading
import time
from pathlib import Path

_BEAT_SECONDS = 0.1
_LONGEST_GAP_SECONDS = 0.75
"""Longer than a busy machine keeps a thread waiting, and shorter than a case waits for anything."""


class _Pulse:
    """SIGSTOP and a frozen cgroup give no notice, so a suspension shows only as missing beats."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_beat: float | None = None
        self._ran = 0.0
        self._suspensions = 0

    def beat(self) -> tuple[float, int]:
        """Every reader beats too, since it may wake from a suspension before the thread does."""
        with self._lock:
            now = time.monotonic()
            if self._last_beat is None:
                threading.Thread(target=self._keep_beating, daemon=True).start()
            elif now - self._last_beat > _LONGEST_GAP_SECONDS:
                self._suspensions += 1
                self._ran += _BEAT_SECONDS  # So that a limit is reached on the slowest machine too.
            else:
                self._ran += now - self._last_beat
            self._last_beat = now
            return self._ran, self._suspensions

    def _keep_beating(self) -> None:
        while True:
            time.sleep(_BEAT_SECONDS)
            self.beat()


_pulse = _Pulse()


def running_seconds() -> float:
    """Like `time.monotonic`, but it stands still while the job is suspended."""
    return _pulse.beat()[0]


def suspensions() -> int:
    """How many there have been so far."""
    return _pulse.beat()[1]


def seconds_waiting_for_a_core(pid: int) -> float:
    """So far, for that thread of the process which has waited longest."""
    nanoseconds = 0
    with contextlib.suppress(OSError):  # It may end while we look.
        for path in Path(f"/proc/{pid}/task").glob("*/schedstat"):
            nanoseconds = max(nanoseconds, int(path.read_text().split()[1]))
    return nanoseconds / 1e9


def wait(event: threading.Event, seconds: float) -> bool:
    """Like `event.wait`, in running time."""
    deadline = running_seconds() + seconds
    while (left := deadline - running_seconds()) > 0:
        if event.wait(left):
            return True
    return False
