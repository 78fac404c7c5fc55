"""Keeps what an earlier run wrote, under a name that nothing takes for the new run's."""

import os
import shutil
from pathlib import Path

from conformance.results.load import load_runs
from conformance.support.errors import UserError


def previous_path(path: Path) -> Path:
    return Path(os.path.realpath(path) + ".previous")


def set_aside(path: Path) -> None:
    """However many attempts fail after it, the last finished run is the one that is kept."""
    previous = previous_path(path)
    if not path.exists():
        return
    if previous.exists() and not _holds_a_finished_run(path):
        path.resolve().unlink()
    elif path.stat().st_size:
        path.resolve().replace(previous)


def supersede(path: Path, is_finished: bool) -> None:
    """Once the new file is written. It is as private as the one whose place it took."""
    previous = previous_path(path)
    if path.exists() and previous.exists():
        shutil.copymode(previous, path)
        if is_finished:
            previous.unlink()


def _holds_a_finished_run(path: Path) -> bool:
    try:
        return all(run.complete for run in load_runs([path]))
    except UserError:
        return False
