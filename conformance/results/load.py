"""Reads runs from run files and from the JUnit XML that the harness wrote."""

import re
from collections.abc import Iterable
from pathlib import Path

from conformance.records.model import Run
from conformance.results.runfile import parse_run
from conformance.support import files
from conformance.support.data_files import PUBLISHED_RUNS
from conformance.support.errors import UserError


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """The content tells the kind of each file. A JUnit file may hold several runs."""
    return [run for path in paths for run in _runs_in(path)]


def published_runs() -> list[Path]:
    return sorted(PUBLISHED_RUNS.glob("*.json"))


def own_or_published(path: Path) -> Path:
    """The table prints the names of the published runs, so they stand for their files."""
    named = (one for one in published_runs() if one.stem == str(path) and not path.exists())
    return next(named, path)


def published_name(run: Run) -> str:
    """Empty unless it is one of the published runs."""
    dated = f'"date": "{run.date}"'.encode()
    candidates = (path for path in published_runs() if dated in path.read_bytes())
    return next((path.stem for path in candidates if load_run(path) == run), "")


def load_run(path: Path) -> Run:
    runs = _runs_in(path)
    if len(runs) > 1:
        raise UserError(f"{path}: holds {len(runs)} runs", "give a file with one run")
    return runs[0]


def _runs_in(path: Path) -> list[Run]:
    text = files.read_text(path, files.MOST_RUN_BYTES)
    if not (start := re.search(r"\S", text)):
        raise UserError(f"{path}: the file is empty", "record the run again, with --results")
    if start[0] == "<":
        # Imported here, because most commands never meet XML.
        from conformance.results.junit import parse_junit

        return parse_junit(text, path)
    return [parse_run(text, path)]
