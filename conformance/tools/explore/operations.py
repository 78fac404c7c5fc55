"""The operations that generated programs are made of, as `operations.toml` lists them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

from conformance.api import snapshots
from conformance.corpus import cpp
from conformance.corpus.conditions import FLAGS
from conformance.corpus.model import LAUNCH
from conformance.support import files
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.support import support_for

WORK = ("fill", "copy", "kernel", "host-function")
"""The kinds that change memory in a stream's turn."""
Shape = Literal["line", "rows", "box"]


class Argument(NamedTuple):
    sort: str
    field: str


_ARGUMENTS = {name: Argument(name, sort.field) for name, sort in SORTS.items()}
_ARGUMENTS["other"] = Argument("graph", "other")


@dataclass(frozen=True)
class Operation:
    name: str
    kind: str
    does: str
    """Its kind, or for an operation on a node, that of the node's work."""
    code: str
    makes: str = ""
    """The kind of memory or of stream."""
    to: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    shape: Shape = "line"
    element: int = 1
    waits: bool = False
    """The host waits: a copy for its own end, and a release for the device."""
    captures: bool = True
    crosses: bool = False
    """Its memory may be another device's."""
    share: int = 1
    """How often it is chosen, among those of its kind."""
    mistake: str = ""
    """Why it must be refused, as `sweeps.toml` names that."""

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """The handles that it is given, by their $words."""
        words = Template(self.code).get_identifiers()
        return {word: _ARGUMENTS[word] for word in words if word in _ARGUMENTS}

    @cached_property
    def takes(self) -> dict[str, str]:
        """The sort of handle in each of those fields of a call."""
        return {field: sort for sort, field in self.arguments.values()}

    @cached_property
    def takes_stream(self) -> bool:
        return "stream" in self.takes

    @cached_property
    def creates(self) -> str:
        """The sort of its new handle, if it has one."""
        return next((name for name, sort in SORTS.items() if self.kind in sort.makers), "")

    @cached_property
    def ends(self) -> str:
        return next((name for name, sort in SORTS.items() if self.kind == sort.ender), "")

    @cached_property
    def form(self) -> tuple[str, Shape, int]:
        """A node keeps this, whatever parameters it is given."""
        return self.does, self.shape, self.element

    @cached_property
    def functions(self) -> list[str]:
        return _functions_in(self.code)

    @cached_property
    def function(self) -> str:
        """Empty if it calls nothing of HIP."""
        return next(iter(self.functions), "")

    @cached_property
    def label(self) -> str:
        """What a ban names. A fault in a refusal says nothing of the function's valid use."""
        return self.name if self.mistake else self.function or self.name

    @cached_property
    def flags(self) -> frozenset[tuple[str, str]]:
        """The constants that it passes, as conditions."""
        return frozenset((FLAGS, name) for name in cpp.names(self.code) if name.startswith("hip"))

    @cached_property
    def needs(self) -> frozenset[str]:
        """Every function that must link, those of its support included."""
        launches = [LAUNCH] if self.does == "kernel" else []
        return frozenset([*self.functions, *_functions_in(support_for(self.code)), *launches])


@cache
def operations() -> dict[str, Operation]:
    table = files.parse_toml(Path(__file__).with_name("operations.toml"))
    groups, found = table["memory"], {}
    for name, row in table["operations"].items():
        lists = {key: row[key] for key in ("to", "source") if key in row}
        memory = {key: tuple(groups[v] if isinstance(v, str) else v) for key, v in lists.items()}
        found[name] = Operation(name, **{"does": row["kind"]} | row | memory)
    return found


@cache
def of_kind(kind: str) -> tuple[Operation, ...]:
    return tuple(one for one in operations().values() if one.kind == kind)


def supplied(some: Iterable[Operation]) -> list[Operation]:
    """Without those that take a sort of handle which none of the others makes."""
    own = list(some)
    made = {"stream", *(one.creates for one in own)}
    kept = [one for one in own if made.issuperset(one.takes.values())]
    return own if len(kept) == len(own) else supplied(kept)


def _functions_in(code: str) -> list[str]:
    called = (name[0] for name, _, _ in cpp.calls(code))
    return [name for name in called if name in snapshots.functions() or name == LAUNCH]
