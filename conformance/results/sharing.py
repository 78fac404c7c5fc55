"""Lets many runs of one suite fit in memory, since most of what they say is the same."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from conformance.records.model import Run


class Sharing:
    """Gives one object for all values that are equal, which nothing may then change."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}

    def of(self, run: Run) -> Run:
        return replace(run, results=tuple(type(r)(*self._parts(astuple(r))) for r in run.results))

    def _parts(self, values: tuple[Any, ...]) -> list[Any]:
        return [*map(self._shared, values)]

    def _shared(self, value: Any) -> Any:
        kind = type(value)
        if kind is str:
            return self._known.setdefault(value, value)
        if kind is tuple:
            value = tuple(parts := self._parts(value))
        elif kind is dict:
            parts = self._parts((*value, *value.values()))
            value = dict(zip(parts[: len(value)], parts[len(value) :], strict=True))
        elif isinstance(value, Struct):
            value = kind(*(parts := self._parts(astuple(value))))
        else:
            return value
        # Parts that are shared already compare by identity, which also tells 1 from true.
        return self._known.setdefault((kind, *map(id, parts)), value)
