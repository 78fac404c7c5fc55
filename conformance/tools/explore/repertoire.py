"""The calls that programs may make on one shim: all but what is absent or known to be broken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from conformance.corpus import conditions
from conformance.corpus.model import Case
from conformance.tools.explore.operations import Operation, of_kind, operations
from conformance.tools.explore.program import Conditions, Step

INDISPENSABLE = ("finish-device", "look")
"""Without these kinds, no program could be judged."""
ANY_CALL = "any call"
_WAIT_FOR_ALL = "hipDeviceSynchronize"


class Ban(NamedTuple):
    function: str
    """Or the label of an operation."""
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
        banned = self._banned.get(operation.name)
        return banned is not None and not any(one <= step.conditions for one in banned)

    def choices(self, kind: str) -> list[Operation]:
        return self._choices.get(kind, [])

    def without(self, bans: Iterable[Ban]) -> "Repertoire":
        return replace(self, bans=self.bans | set(bans))

    @cached_property
    def _banned(self) -> dict[str, list[Conditions]]:
        """For each operation that the shim has, the conditions under which it is left out."""
        own = (one for one in operations().values() if one.name in self.names)
        return {
            one.name: [
                ban.conditions
                for ban in self.bans
                if ban.function in (one.label, *one.functions, ANY_CALL)
                and one.kind not in INDISPENSABLE
            ]
            for one in own
        }

    @cached_property
    def _choices(self) -> dict[str, list[Operation]]:
        found: dict[str, list[Operation]] = {}
        for name, banned in self._banned.items():
            if frozenset() not in banned:
                found.setdefault(operations()[name].kind, []).append(operations()[name])
        return found


def bans_for(case: Case) -> Iterator[Ban]:
    """For a case that the shim fails. One with a bad argument bans only the invalid calls."""
    if case.misuse:
        yield from (Ban(one.label) for one in of_kind("refuse") if one.function == case.function)
    if case.edge or case.basis == "unspecified":
        return
    own = {pair for pair in case.conditions.items() if pair[0] != conditions.FLAGS}
    flags = case.conditions.get(conditions.FLAGS, "").split()
    for more in [{(conditions.FLAGS, flag)} for flag in flags] or [set()]:
        yield Ban(case.function, frozenset(own | more))
    # No program can do without that wait, so the streams that it misses are left out instead.
    if case.function == _WAIT_FOR_ALL and "stream" in case.conditions:
        yield Ban(ANY_CALL, frozenset({("stream", case.conditions["stream"])}))
