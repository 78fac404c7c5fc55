"""The vocabulary of conditions: kind of memory, kind of stream and so on."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from conformance import files
from conformance.corpus.model import SETUP
from conformance.data_files import CASES
from conformance.errors import UserError, suggestion

Rows = dict[str, dict[str, str]]

FLAGS = "flags"
"""The one condition with no table: its value is the flag's own name."""
DRAWN = "drawn conditions"
"""The key under which a family's row has them. No template can name it."""


class _File(Struct, forbid_unknown_fields=True):
    format: int
    like: dict[str, str]
    rows: dict[str, Rows]


@cache
def tables() -> dict[str, Rows]:
    read = files.read_toml(CASES / SETUP / "conditions.toml", _File, 1)
    return read.rows | {name: read.rows[other] for name, other in read.like.items()}


def axis(text: str, place: str) -> list[dict[str, Any]]:
    """The members that `name` or `name=row,row` stands for in a family."""
    name, _, chosen = text.partition("=")
    values = chosen.split(",") if chosen else list(_table(name, place))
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
        if name != FLAGS and value not in (rows := _table(name, place)):
            raise UserError(f"{place}: {name} cannot be {value!r:.60}", suggestion(value, rows))


def _table(name: str, place: str) -> Rows:
    if name not in tables():
        raise UserError(f"{place}: no condition {name!r:.60}", suggestion(name, [*tables(), FLAGS]))
    return tables()[name]
