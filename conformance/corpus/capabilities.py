"""What a device may lack, and which code needs it."""

from collections.abc import Collection, Iterable
from functools import cache

from msgspec import Struct

from conformance.api import snapshots
from conformance.corpus import cpp
from conformance.corpus.model import SETUP, Needs, Written
from conformance.support import files
from conformance.support.data_files import TABLES

CAPABILITIES_FILE = TABLES / "capabilities.toml"
ANSWER = "answer"
HALVES = "halves"
"""A driver's built-in functions on halves. The built kernel shows the need, not the case's text."""


class Capability(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    description: str
    answer: str
    """A C++ expression, which is 0 where the device lacks it."""
    used_by: tuple[str, ...] = ()
    in_kernels: tuple[str, ...] = ()
    needs: Needs = "device"
    try_anyway: bool = False

    @property
    def question(self) -> Written:
        return Written(
            name=f"has/{self.name}",
            function=SETUP,
            claim=f"Whether the device has {self.description}",
            basis="unspecified",
            source="the harness",
            needs=self.needs,
            code=f"OBSERVE({ANSWER}, static_cast<int>({self.answer}));",
        )


class _File(Struct, forbid_unknown_fields=True):
    format: int
    capability: list[Capability]


@cache
def every() -> dict[str, Capability]:
    return {one.name: one for one in files.read_toml(CAPABILITIES_FILE, _File, 1).capability}


def needed_by(names: Iterable[str], in_kernels: Collection[str] = ()) -> set[str]:
    """HIP's constants and types need none: any device may be asked for its largest texture."""
    needed = {capability for name in names for capability in _needed_by_name(name)}
    return needed | {n for n, one in every().items() if cpp.matching(in_kernels, one.in_kernels)}


@cache
def _needed_by_name(name: str) -> list[str]:
    if name.startswith("hip") and name not in snapshots.functions():
        return []
    return [capability for capability, one in every().items() if cpp.matching([name], one.used_by)]
