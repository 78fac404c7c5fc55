"""What becomes of a table's cases where one of the references departs from them."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance import files
from conformance.corpus.model import SETUP, Case
from conformance.data_files import CASES

DEPARTURES_FILE = CASES / SETUP / "departures.toml"


class _Group(Struct, forbid_unknown_fields=True):
    source: str
    cases: Annotated[list[str], Meta(min_length=1)]


class Departures(Struct, forbid_unknown_fields=True):
    format: int
    stand_in: list[_Group] = []
    unspecified: list[_Group] = []


def shipped_departures() -> Departures:
    return files.read_toml(DEPARTURES_FILE, Departures, 1)


def with_departures(cases: Iterable[Case], departures: Departures) -> Iterator[Case]:
    stand_ins = {one: group.source for group in departures.stand_in for one in group.cases}
    differences = {one: group.source for group in departures.unspecified for one in group.cases}
    for case in cases:
        if source := differences.get(case.id):
            yield replace(case, basis="unspecified", source=source, expect={}, effects=())
        elif source := stand_ins.get(case.id):
            yield replace(case, source=f"{case.source}; stand-in: {source}")
        else:
            yield case
