"""What becomes of a table's cases where one of the references departs from them."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from conformance.corpus.model import Case
from conformance.corpus.sources import spelled_out
from conformance.support import files
from conformance.support.data_files import TABLES

DEPARTURES_FILE = TABLES / "departures.toml"


class _Group(Struct, forbid_unknown_fields=True):
    source: str
    cases: Annotated[list[str], Meta(min_length=1)]


class Departures(Struct, forbid_unknown_fields=True):
    format: int
    documented: list[_Group] = []
    stand_in: list[_Group] = []
    unspecified: list[_Group] = []


def shipped_departures() -> Departures:
    return files.read_toml(DEPARTURES_FILE, Departures, 1)


def _sources(groups: list[_Group]) -> dict[str, str]:
    return {case_id: spelled_out(group.source, "") for group in groups for case_id in group.cases}


def with_departures(cases: Iterable[Case], departures: Departures) -> Iterator[Case]:
    documents = _sources(departures.documented)
    stand_ins = _sources(departures.stand_in)
    differences = _sources(departures.unspecified)
    for case in cases:
        listed = case.id.removesuffix(f"/{case.build}")
        if source := differences.get(listed):
            yield replace(case, basis="unspecified", source=source, expect={}, effects=())
        elif source := documents.get(listed):
            yield replace(case, basis="documented", source=source)
        elif source := stand_ins.get(listed):
            yield replace(case, source=f"{case.source}; stand-in: {source}")
        else:
            yield case
