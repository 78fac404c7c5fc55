"""Adds a trace to a profile, and keeps what people have written there."""

from pathlib import Path

import filelock
import tomlkit

from conformance.profiles.profile import format_profile, read_profile, usage_of
from conformance.profiles.usage import Usage
from conformance.support import files
from conformance.support.errors import UserError

_TRACED_KEYS = ("required", "constants", "unresolved", "unreached", "errors", "calls")


def check_destination(path: Path) -> None:
    """Says so before the program runs, not after."""
    files.check_writable(path)
    if not files.is_plain(path):
        raise UserError(f"{path} is not a plain file", "give --out the path of a .toml file")
    if _has_content(path) and not read_profile(str(path.absolute())).traced:
        raise UserError(f"{path} is a profile that was not traced", "give --out another path")


def add_to_profile(path: Path, usage: Usage, source: str) -> None:
    """Each rank of a job may have its own `trace`, so they take turns."""
    with filelock.FileLock(path.with_name(f".{path.name}.lock")):
        if not _has_content(path):
            files.write_atomically(path, format_profile(usage, path.stem, source))
            return
        merged = usage_of(read_profile(str(path.absolute())))
        merged.take_in(usage)
        document = tomlkit.parse(files.read_text(path, files.MOST_TOML_BYTES))
        fresh = tomlkit.parse(format_profile(merged, path.stem, source))
        if "unreached" not in fresh:
            document.pop("unreached", None)
        for key in _TRACED_KEYS:
            if key in fresh and document.unwrap().get(key) != fresh.unwrap()[key]:
                document[key] = fresh[key]
        files.write_atomically(path, tomlkit.dumps(document))


def _has_content(path: Path) -> bool:
    """An empty file is what mktemp makes."""
    return path.exists() and path.stat().st_size > 0
