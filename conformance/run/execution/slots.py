"""Caps the processes on a device, across the threads and the xdist workers of one run."""

import contextlib
import functools
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import filelock

from conformance.support.cache import require_flock

_POLL_SECONDS = 0.01
# An xdist worker uses its controller's folder, which its own node may mount without locks.
_require_flock_once = functools.cache(require_flock)


@contextlib.contextmanager
def device_slot(folder: Path, count: int) -> Iterator[None]:
    _require_flock_once(folder)
    for number in itertools.cycle(range(count)):
        lock = filelock.FileLock(folder / f"slot-{number}", blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            time.sleep(_POLL_SECONDS if number == count - 1 else 0)
            continue
        try:
            yield
        finally:
            lock.release()
        return
