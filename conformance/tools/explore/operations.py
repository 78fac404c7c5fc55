"""The operations that generated programs are made of, as `operations.toml` lists them."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from conformance.api import snapshots
from conformance.corpus import cpp
from conformance.corpus.conditions import FLAGS
from conformance.corpus.model import LAUNCH
from conformance.probes.repro.pruning import pruned
from conformance.support import files

FOLDER = Path(__file__).parent

WORK = ("fill", "copy", "kernel", "host-function")
"""The kinds that change memory in a stream's turn."""
Shape = Literal["line", "rows", "box"]


@dataclass(frozen=True)
class Operation:
    name: str
    kind: str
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

    @cached_property
    def takes_stream(self) -> bool:
        return "$stream" in self.code

    @cached_property
    def function(self) -> str:
        """Empty if it calls nothing of HIP."""
        return next(iter(_functions_in(self.code)), "")

    @cached_property
    def flags(self) -> frozenset[tuple[str, str]]:
        """The constants that it passes, as conditions."""
        return frozenset((FLAGS, name) for name in cpp.names(self.code) if name.startswith("hip"))

    @cached_property
    def needs(self) -> frozenset[str]:
        """Every function that must link, those of its support included."""
        return frozenset(_functions_in(f"{self.code}\n{support_for(self.code)}"))


@cache
def operations() -> dict[str, Operation]:
    table = files.parse_toml(FOLDER / "operations.toml")
    groups, found = table["memory"], {}
    for name, row in table["operations"].items():
        lists = {key: row[key] for key in ("to", "source") if key in row}
        memory = {key: tuple(groups[v] if isinstance(v, str) else v) for key, v in lists.items()}
        found[name] = Operation(name, **row | memory)
    return found


@cache
def of_kind(kind: str) -> tuple[Operation, ...]:
    return tuple(one for one in operations().values() if one.kind == kind)


def support_for(code: str) -> str:
    """The part of `support.h` that the code uses."""
    return pruned([(FOLDER / "templates" / "support.h").read_text("utf-8")], code)[0]


def _functions_in(code: str) -> list[str]:
    called = (name[0] for name, _, _ in cpp.calls(code))
    return [name for name in called if name in snapshots.functions() or name == LAUNCH]
