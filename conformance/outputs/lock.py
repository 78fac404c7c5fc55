"""Lets one run at a time write a file."""

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from conformance.errors import UserError

_NO_LOCKS_HERE = {errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP}


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock is on a file beside it, since each write replaces the file itself."""
    lock = path.with_name(f".{path.name}.lock")
    with lock.open("ab") as stream:
        if not _take(stream.fileno(), lock):
            raise UserError(
                f"another run is writing {path}", "wait for it, or give each run a path of its own"
            )
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)


def _take(descriptor: int, lock: Path) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its holder may have removed it since it was opened.
        return os.path.samestat(os.fstat(descriptor), lock.stat())
    except (BlockingIOError, FileNotFoundError):
        return False
    except OSError as error:
        # A cluster's shared disk may have no locks, and must still take results.
        if error.errno in _NO_LOCKS_HERE:
            return True
        raise
