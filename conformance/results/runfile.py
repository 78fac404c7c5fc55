"""The run file: JSON with one result a line, so that it diffs well."""

from collections import Counter
from pathlib import Path

import msgspec

from conformance import files
from conformance.errors import UserError
from conformance.results.model import RUN_FORMAT, Run


def read_run(path: Path) -> Run:
    return parse_run(files.read_text(path, files.MOST_RUN_BYTES), path)


def parse_run(text: str, path: Path) -> Run:
    return with_each_case_once(files.parse_stored_json(text, Run, path, RUN_FORMAT), path)


def with_each_case_once(run: Run, path: Path) -> Run:
    for case_id, count in Counter(result.id for result in run.results).most_common(1):
        if count > 1:
            raise UserError(f"{path}: {case_id!r} has {count} results", "record the run again")
    return run


def format_run(run: Run) -> str:
    heading = msgspec.structs.asdict(run)
    results = ",\n".join(_json(result) for result in heading.pop("results"))
    lines = [f'"{key}": {_json(value)},' for key, value in heading.items()]
    return "\n".join(["{", *lines, '"results": [', results, "]", "}", ""])


def write_run(run: Run, path: Path) -> None:
    files.write_atomically(path, format_run(run))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
