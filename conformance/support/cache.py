"""A cache by content, which runs may share. An entry is whole and unchanged, or it is not there."""

import contextlib
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import filelock
import msgspec
import platformdirs

from conformance.support.errors import UserError
from conformance.support.locks import why_no_locks

T = TypeVar("T")

FOLDER_VARIABLE = "HIP_CONFORMANCE_CACHE"
SIZE_VARIABLE = "HIP_CONFORMANCE_CACHE_MB"
DEFAULT_MEGABYTES = 2048
_SEAL = ".seal"
_ABANDONED_SECONDS = 24 * 3600
_LOCK_POLL_SECONDS = 0.05


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, enc_hook=os.fspath)).hexdigest()


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def tree_digests(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _SEAL)
    return {str(path.relative_to(folder)): file_digest(path) for path in paths}


def require_flock(folder: Path) -> None:
    if why := why_no_locks(folder):
        raise UserError(
            f"the file system of {folder} cannot lock files ({why})",
            f"set {FOLDER_VARIABLE} to a folder on one that can, such as a local disk",
        )


class Cache:
    def __init__(self, folder: Path | None = None) -> None:
        chosen = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_dir("hip-conformance")
        self.folder = (folder or Path(chosen)).absolute()
        self.built = 0
        """How many entries this process had to make."""

    def entry(self, key: str, build: Callable[[Path], object]) -> Path:
        """The folder for `key`. `build` fills an empty one if there is none, or a damaged one."""
        entry = self._folder_of(key)
        with self._explained():
            if not self._is_sound(entry):
                entry.parent.mkdir(parents=True, exist_ok=True)
                (self.folder / "locks").mkdir(exist_ok=True)
                require_flock(self.folder / "locks")
                with self._lock(entry).acquire(poll_interval=_LOCK_POLL_SECONDS):
                    if not self._is_sound(entry):
                        self._build(entry, build)
        return entry

    def value(self, key: str, model: type[T], compute: Callable[[], T]) -> T:
        def store(folder: Path) -> None:
            (folder / "value").write_bytes(msgspec.msgpack.encode(compute()))

        return msgspec.msgpack.decode((self.entry(key, store) / "value").read_bytes(), type=model)

    def has(self, key: str) -> bool:
        return self._is_sound(self._folder_of(key))

    def holds(self, path: str) -> bool:
        """The file belongs to an entry of this cache that is still whole."""
        entry = Path(path).parent
        return entry.parent == self.folder / "entries" and self._is_sound(entry)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the cache's file system, which unlike /tmp may hold programs."""
        with self._explained():
            (self.folder / "scratch").mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(dir=self.folder / "scratch"))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps other runs from evicting what this one uses, and trims the cache afterwards."""
        size_limit = _size_limit()
        with self._explained(), self.scratch() as lease:
            require_flock(lease)
            with filelock.FileLock(lease / "lease"):
                try:
                    yield
                finally:
                    if self.built:
                        self._trim(size_limit, lease)

    def _trim(self, size_limit: int, own_lease: Path) -> None:
        """Evicts the least recently used entries, except those used since a live run began."""
        oldest_start = time.time()
        for folder in (self.folder / "scratch").iterdir():
            with contextlib.suppress(OSError):
                changed = folder.stat().st_mtime
                if folder != own_lease and _is_held(folder / "lease"):
                    oldest_start = min(oldest_start, changed)
                elif folder != own_lease and time.time() - changed > _ABANDONED_SECONDS:
                    shutil.rmtree(folder)
        entries = []
        for entry in (self.folder / "entries").iterdir():
            with contextlib.suppress(OSError):
                size = sum(path.stat().st_size for path in entry.rglob("*"))
                entries.append((entry.stat().st_mtime, size, entry))
        total = sum(size for _, size, _ in entries)
        for last_used, size, entry in sorted(entries):
            if total <= size_limit or last_used >= oldest_start:
                break
            shutil.rmtree(entry, ignore_errors=True)
            (self.folder / "locks" / entry.name).unlink(missing_ok=True)
            total -= size

    def _build(self, entry: Path, build: Callable[[Path], object]) -> None:
        with self.scratch() as scratch:
            draft = scratch / "entry"
            draft.mkdir()
            build(draft)
            (draft / _SEAL).write_text(digest(tree_digests(draft)))
            shutil.rmtree(entry, ignore_errors=True)
            draft.rename(entry)
        self.built += 1

    def _folder_of(self, key: str) -> Path:
        return self.folder / "entries" / key[:40]

    def _lock(self, entry: Path) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder / "locks" / entry.name)

    @staticmethod
    def _is_sound(entry: Path) -> bool:
        try:
            os.utime(entry)
            return (entry / _SEAL).read_bytes() == digest(tree_digests(entry)).encode()
        except OSError:
            return False

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"cannot use the cache in {self.folder}: {error.strerror or error}",
                f"free some space, or set {FOLDER_VARIABLE} to a writable folder",
            ) from None


def _is_held(lease: Path) -> bool:
    if not lease.exists():
        return False
    try:
        with filelock.FileLock(lease, blocking=False):
            return False
    except filelock.Timeout:
        return True


def _size_limit() -> int:
    text = os.environ.get(SIZE_VARIABLE, str(DEFAULT_MEGABYTES))
    if not text.isdecimal():
        raise UserError(f"{SIZE_VARIABLE} is {text!r}", "set it to a whole number of megabytes")
    return int(text) << 20
