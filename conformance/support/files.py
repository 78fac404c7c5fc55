"""Reads and writes every file that users keep: bounded, typed, with one-line errors, atomically."""

import codecs
import errno
import os
import re
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from conformance.support.errors import UserError, suggestion

T = TypeVar("T")

MEBIBYTE = 1 << 20
MOST_TOML_BYTES = 8 * MEBIBYTE
MOST_RUN_BYTES = 128 * MEBIBYTE
MOST_JSON_VALUES = 8_000_000
MOST_NESTING = 32


class _Stored(msgspec.Struct):
    format: Any = 1


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """Refuses a larger file unread. It leaves an `OSError` to its caller."""
    with path.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        # A pipe has no size. Asking a file for more than it has would still reserve that much.
        raw = b"" if size > most_bytes else stream.read(size or most_bytes + 1)
    if max(size, len(raw)) > most_bytes:
        raise UserError(
            f"{path}: larger than the limit of {most_bytes // MEBIBYTE} MiB",
            "check that it is the right file",
        )
    return raw


def read_text(path: Path, most_bytes: int) -> str:
    """The text of a UTF-8 file, or of a UTF-16 one with a byte order mark, with LF line ends."""
    try:
        raw = read_bytes(path, most_bytes)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}", "give the path of a readable file") from None
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}: line {line} is not UTF-8", "save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MOST_TOML_BYTES)
    # tomllib takes quadratic time over a dotted key, so its depth is bounded before parsing.
    if re.search(rf"^[\[ \t]*+(?:[\w\"' -]++\.){{{MOST_NESTING}}}", text, re.MULTILINE):
        raise _too_deep(path)
    try:
        return _shallow(tomllib.loads(text), path)
    except ValueError as error:
        raise UserError(f"{path}: {error}", "correct the TOML syntax there") from None
    except RecursionError:
        raise _too_deep(path) from None


def parse_json(text: str, model: type[T], place: Path | str) -> T:
    """Straight into the model, so that it stops at the first value that does not fit."""
    try:
        return msgspec.json.decode(text, type=model)
    except msgspec.ValidationError as error:
        raise _misfit(error, model, place) from None
    except msgspec.DecodeError as error:
        raise UserError(
            f"{place}: {_with_line(str(error), text)}", "restore the file, or write it again"
        ) from None
    except RecursionError:
        raise _too_deep(place) from None


def parse_stored_json(text: str, model: type[T], path: Path, newest_format: int) -> T:
    require_few(text, ",[{", MOST_JSON_VALUES, "values", path)
    parse_json(text, msgspec.Raw, path)  # A fault of syntax comes first, since it causes others.
    check_format({"format": parse_json(text, _Stored, path).format}, path, newest_format)
    return parse_json(text, model, path)


def require_few(text: str, marks: str, most: int, what: str, path: Path) -> None:
    """A value of three bytes takes a hundred in memory, so a file's size alone bounds too little.

    Each value has one of the `marks` before it.
    """
    if sum(map(text.count, marks)) > most:
        raise UserError(
            f"{path}: holds more than the limit of {most:,} {what}",
            "check that it is the right file",
        )


def read_toml(path: Path, model: type[T], newest_format: int) -> T:
    document = parse_toml(path)
    check_format(document, path, newest_format)
    return convert(document, model, path)


def read_json(path: Path, model: type[T], newest_format: int) -> T:
    return parse_stored_json(read_text(path, MOST_RUN_BYTES), model, path, newest_format)


def check_format(document: Any, path: Path, newest: int) -> None:
    """Refuses a format from the future. A file that names none has the first."""
    found = document.get("format", 1) if isinstance(document, dict) else 1
    if type(found) is not int or found < 1:
        raise UserError(f"{path}: format is {found!r:.40}", f"set format to {newest}")
    if found > newest:
        raise UserError(
            f"{path}: format {found} is newer than this version reads ({newest})",
            "upgrade hip-conformance",
        )


def convert(document: Any, model: type[T], place: Path | str) -> T:
    try:
        return msgspec.convert(document, model)
    except msgspec.ValidationError as error:
        raise _misfit(error, model, place) from None


def _misfit(error: msgspec.ValidationError, model: type, place: Path | str) -> UserError:
    problem = str(error).replace("`$.", "`").replace("\n", "\\n")
    return UserError(f"{place}: {problem:.300}", _fix_for(str(error)[:1000], model))


def write_atomically(path: Path, content: str | bytes | bytearray) -> None:
    """Leaves either the old file or the whole new one, whatever happens."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device such as /dev/stdout must not be replaced.
            return
        _replace(path.resolve(), data)
    except OSError as error:
        raise cannot_write(path, error.strerror) from None


def check_writable(path: Path) -> None:
    """Says so before the work, not after it."""
    if path.is_dir():
        raise cannot_write(path, "it is a folder")
    if path.exists() and not path.is_file():
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise cannot_write(path, error.strerror) from None


def check_apart(output: Path, others: Iterable[Path]) -> None:
    """Refuses an output that is one of the command's other files, under whatever name."""
    if os.path.exists(output) and not output.is_file():  # noqa: PTH110 - never raises
        return  # A device such as /dev/null can take them all.
    for other in others:
        if _identity(output) == _identity(other):
            raise UserError(
                f"cannot write {output}: this command also uses that file, as {other}",
                "give each output a path of its own",
            )


def is_plain(path: Path) -> bool:
    """A device such as /dev/stdout, wherever it leads, can have no other file beside it."""
    is_stream = re.fullmatch(r"/dev|/proc/\d+/fd", os.path.realpath(path.parent))
    return not is_stream and (path.is_file() or not path.exists())


def _identity(path: Path) -> tuple[int, int] | str:
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def machine_error(error: OSError) -> UserError:
    """For a failure that no one file is to blame for."""
    fixes = {
        errno.EMFILE: "raise the limit of open files, with `ulimit -n 1024`",
        errno.ENOSPC: "free some space",
    }
    cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return UserError(cause, fixes.get(error.errno or 0, "mend that, and repeat the command"))


def cannot_write(path: Path, cause: str | None) -> UserError:
    return UserError(f"cannot write {path}: {cause}", "choose a writable place with free space")


def _replace(path: Path, data: bytes | bytearray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _shallow(document: T, path: Path) -> T:
    level: list[Any] = [document]
    for _ in range(MOST_NESTING):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return document
    raise _too_deep(path)


def _too_deep(path: Path | str) -> UserError:
    return UserError(
        f"{path}: nested more than {MOST_NESTING} levels deep", "check that it is the right file"
    )


def _with_line(problem: str, text: str) -> str:
    offset = re.search(r"\(byte (\d+)\)", problem)
    before = text.encode()[: int(offset[1])] if offset else text.encode()
    line = before.count(b"\n") + 1
    return f"line {line}: {problem}"


def _fix_for(problem: str, model: type) -> str:
    if unknown := re.search(r"unknown field `([^`]*)`", problem):
        parts = _parts_at(model, problem)
        keys = {f.encode_name for p in parts for f in getattr(p, "fields", ())}
        return suggestion(unknown[1], keys)
    if invalid := re.search(r"Invalid enum value '([^']*)'", problem):
        return suggestion(invalid[1], {c for p in _parts_at(model, problem) for c in _choices(p)})
    if missing := re.search(r"missing required field `([^`]*)`", problem):
        return f"add '{missing[1]}'"
    return "correct that value"


def _choices(part: msgspec.inspect.Type) -> list[str]:
    if isinstance(part, msgspec.inspect.EnumType):
        return [str(member.value) for member in part.cls]
    return [str(value) for value in getattr(part, "values", ())]


def _parts_at(model: type, problem: str) -> list[msgspec.inspect.Type]:
    """The types that may stand at the place, such as `$.case[3].basis`, that `problem` names."""
    place = re.search(r"at `\$([^`]*)`$", problem)
    parts = list(_unwrapped(msgspec.inspect.type_info(model)))
    for key in re.findall(r"\.(\w+)", place[1] if place else ""):
        fields = [f for part in parts for f in getattr(part, "fields", ()) if f.encode_name == key]
        parts = [inner for field in fields for inner in _unwrapped(field.type)]
    return parts


def _unwrapped(part: msgspec.inspect.Type) -> Iterator[msgspec.inspect.Type]:
    yield part
    held = [getattr(part, name, None) for name in ("item_type", "value_type", "type")]
    for inner in [*filter(None, held), *getattr(part, "types", ())]:
        yield from _unwrapped(inner)
