"""Notices when the device stops working, so that the rest of the run accuses no one."""

import threading
import time
from collections import deque
from collections.abc import Callable

from conformance.build.model import Programs
from conformance.corpus.model import Corpus
from conformance.run.execution.checks import Checks
from conformance.run.execution.station import Station


class DeviceWatch:
    def __init__(self, programs: Programs, corpus: Corpus, station: Station) -> None:
        self._station = station
        self._checks = None if station.options.no_device else Checks(programs, corpus)
        self._lock = threading.Lock()
        self._last_check_began = 0.0
        self.lost = ""
        """Why nothing more can be run."""

    def works(self, after: str, asked: float | None = None) -> bool:
        """One check answers for everyone who asked before it began."""
        asked = asked or time.monotonic()
        with self._lock:
            if self._checks and not self.lost and self._last_check_began < asked:
                self._last_check_began = time.monotonic()
                # Twice, since a driver may need a moment to recover.
                failed = self._checks.failed_proof(self._station)
                if failed := failed and self._checks.failed_proof(self._station):
                    self.lost = f"the device stopped working, seen after {after}: {failed.summary}"
        return not self.lost


class Relay:
    """Runs tasks one at a time. Whoever finds another thread at it leaves its task to that one."""

    def __init__(self) -> None:
        self._tasks: deque[Callable[[], None]] = deque()
        self._turn = threading.Lock()

    def submit(self, task: Callable[[], None]) -> None:
        self._tasks.append(task)
        while self._tasks and self._turn.acquire(blocking=False):
            try:
                while self._tasks:
                    self._tasks.popleft()()
            finally:
                self._turn.release()
