"""File locks, which a cluster's shared disk may not have."""

import contextlib
import errno
import fcntl
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from conformance.support.errors import UserError

# Some network file systems let this out, though the C library has no name for it.
_KERNEL_ENOTSUPP = 524
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, _KERNEL_ENOTSUPP}


def why_no_locks(folder: Path) -> str:
    """filelock may go on with marker files instead, and wait for ever on those of a lost node."""
    with tempfile.TemporaryFile(dir=folder) as trial:
        try:
            fcntl.flock(trial, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            return f"flock: {error.strerror}"
    return ""


@contextlib.contextmanager
def as_only_writer(path: Path) -> Iterator[None]:
    """The lock is on a file beside it, since each write replaces the file itself."""
    lock = path.with_name(f".{path.name}.lock")
    with contextlib.ExitStack() as held:
        try:
            if not why_no_locks(path.parent):  # Such a disk must still take results.
                held.enter_context(filelock.FileLock(lock, blocking=False))
                held.callback(lock.unlink, missing_ok=True)
        except filelock.Timeout:
            fix = "wait for it, or give each run a path of its own"
            raise UserError(f"another run is writing {path}", fix) from None
        yield
