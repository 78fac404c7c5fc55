"""Results as they come, one line each, so that a killed run loses none."""

import contextlib
import io
import os
import threading
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.records.model import Result, Run
from conformance.records.verdicts import Verdict
from conformance.results.runfile import as_read, parse_run, read_run
from conformance.results.sameness import differing_fact, differing_option
from conformance.support import files
from conformance.support.errors import UserError

_MUST_AGREE = ("no_device", "no_execution", "selection", "shard", "environment")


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


def interrupted_run(results: Path, heading: Run) -> Run:
    """What an earlier run of the same thing has found, perhaps with another version's cases."""
    journal = journal_path(results)
    if journal.exists():
        path, run = journal, _read_journal(journal)
    elif results.exists():
        path, run = results, read_run(results)
    else:
        return heading
    differing = (n.replace("_", "-") for n in _MUST_AGREE if getattr(run, n) != getattr(heading, n))
    fact = differing_fact(run, heading)
    if what := (fact and f"shim's {fact}") or next(differing, "") or differing_option(run, heading):
        raise UserError(
            f"cannot resume {path}: its {what} differs from this run's",
            "repeat the same command on the same shim, or drop --resume to start again",
        )
    return run


def _read_journal(path: Path) -> Run:
    try:
        stream = io.BytesIO(files.read_bytes(path, files.MOST_RUN_BYTES))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}", "drop --resume to start again") from None
    heading, results = parse_run(stream.readline().decode(errors="replace"), path), {}
    for line in stream:
        # A line that the kill cut short is simply run again.
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
            result = msgspec.json.decode(line, type=Result)
            results[result.id] = result
    return as_read(replace(heading, results=tuple(results.values())), path)
