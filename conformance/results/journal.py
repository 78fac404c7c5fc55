"""Results as they come, one line each, so that a killed run loses none."""

import contextlib
import os
import threading
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance import files
from conformance.errors import UserError
from conformance.results.model import RUN_FORMAT, Result, Run
from conformance.results.runfile import read_run
from conformance.results.sameness import differing_option
from conformance.verdicts import Verdict

_MUST_AGREE = ("shim", "suite", "no_device", "no_execution", "selection", "shard", "environment")


def journal_path(results: Path) -> Path:
    return results.with_name(results.name + ".journal")


class Journal:
    def __init__(self, results: Path, heading: Run, earlier: list[Result]) -> None:
        self._path = journal_path(results)
        self._lock = threading.Lock()
        self._written = {result.id for result in earlier}
        lines = [msgspec.json.encode(record) + b"\n" for record in (heading, *earlier)]
        files.write_atomically(self._path, b"".join(lines))
        self._file = os.open(self._path, os.O_WRONLY | os.O_APPEND)

    def add(self, result: Result) -> None:
        with self._lock:
            if result.id not in self._written and result.verdict is not Verdict.ERROR:
                self._written.add(result.id)
                # A full disk costs the journal, not the run; writing the run file reports it.
                with contextlib.suppress(OSError):
                    os.write(self._file, msgspec.json.encode(result) + b"\n")

    def close(self, keep: bool) -> None:
        os.close(self._file)
        if not keep:
            self._path.unlink(missing_ok=True)


def earlier_results(results: Path, heading: Run) -> list[Result]:
    """What an interrupted run of the same thing has found. Errors are tried again."""
    journal = journal_path(results)
    if journal.exists():
        path, run = journal, _read_journal(journal)
    elif results.exists():
        path, run = results, read_run(results)
    else:
        return []
    differing = (n.replace("_", "-") for n in _MUST_AGREE if getattr(run, n) != getattr(heading, n))
    if what := next(differing, "") or differing_option(run, heading):
        raise UserError(
            f"cannot resume {path}: its {what} differs from this run's",
            "repeat the same command on the same shim, or drop --resume to start again",
        )
    return [result for result in run.results if result.verdict is not Verdict.ERROR]


def _read_journal(path: Path) -> Run:
    try:
        first, *lines = path.read_bytes().split(b"\n")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}", "drop --resume to start again") from None
    document = files.parse_json(first.decode(errors="replace"), path)
    files.check_format(document, path, RUN_FORMAT)
    results = {}
    for line in lines:
        # A line that the kill cut short is simply run again.
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
            result = msgspec.json.decode(line, type=Result)
            results[result.id] = result
    return replace(files.convert(document, Run, path), results=tuple(results.values()))
