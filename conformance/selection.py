"""Which results a run is to give, in the order that it gives them."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass

from conformance.api import snapshots
from conformance.corpus.model import Corpus
from conformance.errors import UserError, suggestion
from conformance.results.model import presence_id

PRESENCE_GROUP = "links"


@dataclass(frozen=True)
class Selected:
    id: str
    function: str
    area: str
    group: str
    """Its unit. A group stays with one xdist worker, so that it is still run as a batch."""


def everything(corpus: Corpus) -> list[Selected]:
    presence = [
        Selected(presence_id(name), name, function.area, PRESENCE_GROUP)
        for name, function in snapshots.functions().items()
    ]
    cases = [Selected(c.id, c.function, c.area, c.unit) for c in corpus.cases.values()]
    return presence + sorted(cases, key=lambda selected: selected.group)


def named(selected: list[Selected], names: Collection[str]) -> list[Selected]:
    """A name is a case id, a family of cases, or a function."""
    found: set[str] = set()
    for name in names:
        matches = {s.id for s in selected if f"{s.id}/".startswith(f"{name}/")}
        if not matches:
            choices = {s.id if "/" in name else s.function for s in selected}
            raise UserError(f"there is no case or function {name!r}", suggestion(name, choices))
        found |= matches
    return [s for s in selected if s.id in found]


def shard_of(selected: list[Selected], shard: tuple[int, int]) -> list[Selected]:
    """Whole units go to one shard, so none is compiled twice. Presence is free, and fills all."""
    index, count = shard
    groups = sorted({s.group for s in selected} - {PRESENCE_GROUP})
    owners = {group: number % count for number, group in enumerate(groups)}
    return [
        s for s in selected if owners.get(s.group, zlib.crc32(s.id.encode()) % count) == index - 1
    ]
