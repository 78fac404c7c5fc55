"""The run file: JSON with one result a line, so that it diffs well."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.records.model import RUN_FORMAT, Run
from conformance.results.migrate import with_version_codes
from conformance.support import files
from conformance.support.errors import UserError


def read_run(path: Path) -> Run:
    return parse_run(files.read_text(path, files.MOST_RUN_BYTES), path)


def parse_run(text: str, path: Path) -> Run:
    return as_read(files.parse_stored_json(text, Run, path, RUN_FORMAT), path)


def as_read(run: Run, path: Path) -> Run:
    """Checks and migrates a run, from whichever kind of file it came."""
    for case_id, count in Counter(result.id for result in run.results).most_common(1):
        if count > 1:
            raise UserError(f"{path}: {case_id!r} has {count} results", "record the run again")
    return with_version_codes(run)


def slimmed(run: Run) -> Run:
    """Without the prose, which no verdict or score needs. `review` takes it from the cases."""
    results = (r if r.is_presence else replace(r, claim="", source="") for r in run.results)
    return replace(run, results=tuple(results))


def format_run(run: Run) -> str:
    heading = msgspec.structs.asdict(run)
    results = ",\n".join(_json(result) for result in heading.pop("results"))
    lines = [f'"{key}": {_json(value)},' for key, value in heading.items()]
    return "\n".join(["{", *lines, '"results": [', results, "]", "}", ""])


def write_run(run: Run, path: Path) -> None:
    files.write_atomically(path, format_run(run))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
