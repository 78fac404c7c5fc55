"""The vocabulary of conditions: kind of memory, kind of stream and so on."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from conformance.support import files
from conformance.support.data_files import TABLES
from conformance.support.errors import UserError, suggestion

Rows = dict[str, dict[str, str]]

FLAGS = "flags"
"""It has no table. Its value is the flag's own name, or the names of several."""
TYPE = "type"
"""It has no table. Its value is the type that chooses an overload of a device function."""
MEMBER = "member"
"""It has no table. Its value is a method of a cooperative group."""
RELIANCE = "reliance"
BUILD = "build"
_WITHOUT_TABLES = (FLAGS, TYPE, MEMBER)
DRAWN = "drawn conditions"
"""The key under which a family's row has them. No template can name it."""


class _File(Struct, forbid_unknown_fields=True):
    format: int
    like: dict[str, str]
    phrases: dict[str, str]
    rows: dict[str, Rows]


@cache
def _file() -> _File:
    return files.read_toml(TABLES / "conditions.toml", _File, 1)


@cache
def tables() -> dict[str, Rows]:
    read = _file()
    return read.rows | {name: read.rows[other] for name, other in read.like.items()}


def in_words(name: str, value: str) -> str:
    """To follow "only if". A later release's run may have a condition that this one lacks."""
    row = tables().get(name, {}).get(value, {})
    several = value.split() if name == FLAGS else [value]
    words = row.get("words") or " or ".join(
        several if len(several) < 4 else ["a flag of this case"]
    )
    return _file().phrases.get(name, f"{name} is {{}}").replace("{}", words)


def signs_of(name: str, value: str) -> list[str]:
    """A project that has none of these cannot meet the condition. Empty if any project can."""
    if name in (TYPE, MEMBER):
        return [f"{name} {value}"]
    row = tables().get(name, {}).get(value, {})
    is_plain = value == "device"  # It also comes from symbols, modules and other processes.
    return [] if is_plain else (row.get("made_by") or row.get("shown_by", "")).split()


@cache
def memory_makers() -> dict[str, str]:
    """The kind of memory that each function makes."""
    rows = tables()["memory"].items()
    return {name: kind for kind, row in rows for name in row.get("made_by", "").split()}


def direction_of(constants: Collection[str]) -> str:
    """Empty if none of them says, as `hipMemcpyDefault` does not."""
    rows = tables()["direction"].items()
    return next((name for name, row in rows if row["kind"] in constants), "")


def axis(name: str, chosen: list[str], place: str, others: list[str]) -> list[dict[str, Any]]:
    """The rows of a condition's table, for a family. `others` are the tables that it might mean."""
    if name not in tables():
        raise UserError(f"{place}: no table {name!r:.60}", suggestion(name, [*tables(), *others]))
    values = chosen or list(tables()[name])
    for value in values:
        check({name: value}, place)
    prefix = {"source": "from-", "destination": "to-"}.get(name, "")
    return [
        {
            "name": prefix + value,
            name: {"name": value} | tables()[name][value],
            DRAWN: {name: value},
        }
        for value in values
    ]


def check(conditions: Mapping[str, str], place: str) -> None:
    for name, value in conditions.items():
        if name not in _WITHOUT_TABLES and value not in (rows := _table(name, place)):
            raise UserError(f"{place}: {name} cannot be {value!r:.60}", suggestion(value, rows))


def _table(name: str, place: str) -> Rows:
    if name not in tables():
        raise UserError(
            f"{place}: no condition {name!r:.60}", suggestion(name, [*tables(), *_WITHOUT_TABLES])
        )
    return tables()[name]
