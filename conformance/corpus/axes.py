"""The lists of parameters that a family crosses, each written in place or named."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from conformance.corpus import calls, conditions
from conformance.support import files
from conformance.support.data_files import TABLES
from conformance.support.errors import UserError, suggestion

CALL = "call"
SUBJECT = "drawn function"
"""The key under which a named table's row has the function under test. No template can name it."""
ROWS_FILE = TABLES / "rows.toml"

Row = dict[str, Any]
Tables = Mapping[str, list[Row]]


class _File(Struct, forbid_unknown_fields=True):
    format: int
    table: dict[str, list[Row]] = {}


def axes(each: Any, own: Tables, place: str) -> list[list[Row]]:
    """`each` is one list of rows, or several whose every combination is a member."""
    is_product = isinstance(each, list) and each and isinstance(each[0], list | str)
    given = files.convert(each if is_product else [each], list[list[Row] | str], place)
    found = [_named(one, own, place) if isinstance(one, str) else one for one in given]
    if not all(found):
        raise UserError(f"{place}: 'each' has an empty list", "add a member, or remove it")
    return found


def _named(text: str, own: Tables, place: str) -> list[Row]:
    """The rows for which `table` or `table=row,row` stands."""
    table, _, listed = (part.strip() for part in text.partition("="))
    chosen, tables = listed.replace(",", " ").split(), {**_shared(), **own}
    if table == CALL:
        return [{CALL: row, SUBJECT: row["function"]} for row in calls.rows(chosen, place)]
    if table not in tables:
        return conditions.axis(table, chosen, place, others=[CALL, *tables])
    rows = [{table: row} | _identity(row) for row in tables[table]]
    known = [row.get("name") or row.get(SUBJECT) for row in rows]
    for name in (name for name in chosen if name not in known):
        fix = suggestion(name, [*map(str, known)])
        raise UserError(f"{place}: the table {table} has no row {name!r:.60}", fix)
    return [row for row, name in zip(rows, known, strict=True) if name in chosen or not chosen]


def _identity(row: Row) -> Row:
    """The keys that go into a member's id."""
    return {new: row[key] for key, new in (("name", "name"), ("function", SUBJECT)) if key in row}


@cache
def _shared() -> Tables:
    return files.read_toml(ROWS_FILE, _File, 1).table
