"""The calls that programs may make on one shim: all but what is absent or known to be broken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from conformance.corpus import conditions
from conformance.corpus.model import Case
from conformance.explore.operations import Operation, of_kind
from conformance.explore.program import Conditions, Step

INDISPENSABLE = ("finish-device", "look")
"""Without these kinds, no program could be judged."""


class Ban(NamedTuple):
    function: str
    conditions: Conditions = frozenset()
    """It holds for a call that meets them all."""

    def __str__(self) -> str:
        words = (conditions.in_words(name, value) for name, value in sorted(self.conditions))
        return " where ".join(filter(None, [self.function, " and ".join(words)]))


@dataclass(frozen=True)
class Repertoire:
    names: frozenset[str]
    """The operations that the shim has."""
    devices: int = 1
    bans: frozenset[Ban] = frozenset()

    def allows(self, step: Step) -> bool:
        operation = step.call.operation
        banned = () if operation.kind in INDISPENSABLE else self._bans_of(operation)
        return operation.name in self.names and not any(one <= step.conditions for one in banned)

    def choices(self, kind: str) -> list[Operation]:
        own = (one for one in of_kind(kind) if one.name in self.names)
        return [o for o in own if kind in INDISPENSABLE or frozenset() not in self._bans_of(o)]

    def without(self, bans: Iterable[Ban]) -> "Repertoire":
        return replace(self, bans=self.bans | set(bans))

    def _bans_of(self, operation: Operation) -> list[Conditions]:
        return self._by_function.get(operation.function or operation.name, [])

    @cached_property
    def _by_function(self) -> dict[str, list[Conditions]]:
        found: dict[str, list[Conditions]] = {}
        for ban in self.bans:
            found.setdefault(ban.function, []).append(ban.conditions)
        return found


def bans_for(case: Case) -> Iterator[Ban]:
    """For a case that the shim fails. No program makes an invalid call, so those ban nothing."""
    if case.edge or case.basis == "unspecified":
        return
    own = {pair for pair in case.conditions.items() if pair[0] != conditions.FLAGS}
    flags = case.conditions.get(conditions.FLAGS, "").split()
    for more in [{(conditions.FLAGS, flag)} for flag in flags] or [set()]:
        yield Ban(case.function, frozenset(own | more))
