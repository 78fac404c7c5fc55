"""Notices when the device stops working, so that the rest of the run accuses no one."""

import threading
import time

from conformance.build.model import Programs
from conformance.corpus.model import Corpus
from conformance.run.execution.checks import Checks
from conformance.run.execution.station import Station

_PAUSE_PER_CHECK = 10
"""In multiples of the last check's time. On some drivers, a check must compile its kernel."""


class DeviceWatch:
    def __init__(self, programs: Programs, corpus: Corpus, station: Station) -> None:
        self._station = station
        self._checks = None if station.options.no_device else Checks(programs, corpus)
        self._lock = threading.Lock()
        self._last_check_began = self._next_check = 0.0
        self.lost = ""
        """Why nothing more can be run."""

    @property
    def is_due(self) -> bool:
        return not self._lock.locked() and time.monotonic() >= self._next_check

    def works(self, after: str) -> bool:
        """One check answers for everyone who asked before it began."""
        asked = time.monotonic()
        with self._lock:
            if self._checks and not self.lost and self._last_check_began < asked:
                self._last_check_began = time.monotonic()
                # Twice, since a driver may need a moment to recover.
                failed = self._checks.failed_proof(self._station)
                if failed := failed and self._checks.failed_proof(self._station):
                    self.lost = f"the device stopped working, seen after {after}: {failed.summary}"
                now = time.monotonic()
                self._next_check = now + _PAUSE_PER_CHECK * (now - self._last_check_began)
        return not self.lost
