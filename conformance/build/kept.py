"""Keeps the outcome of a build for as long as every file that its tools read stays the same."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from conformance.support.cache import Cache, digest, file_digest

T = TypeVar("T")

_INPUTS = "inputs"
_VALUE = "value"


@dataclass
class Work:
    """One build in progress."""

    folder: Path
    read: set[str] = field(default_factory=set)
    """The files outside its folder on which the outcome depends."""
    is_lasting: bool = True
    """False if the outcome may have a cause that is in none of those files."""

    def rests_on(self, other: "Outcome[Any]") -> None:
        self.read.update(other.inputs)
        self.is_lasting &= other.folder is not None


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T
    folder: Path | None = None
    """None if it is not lasting, and so is known to this process alone."""

    @property
    def inputs(self) -> dict[str, str]:
        """The hash of each file that was read."""
        if self.folder is None:
            return {}
        return msgspec.msgpack.decode((self.folder / _INPUTS).read_bytes(), type=dict[str, str])


class _NotLastingError(Exception):
    """Carries an outcome's value past the cache, which then stores nothing."""


class KeptBuilds:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._known: dict[str, Outcome[Any]] = {}
        # Hundreds of builds read the same thousand headers.
        self._digest_of = functools.cache(lambda name: file_digest(Path(name)))

    def outcome(self, key: str, model: type[T], build: Callable[[Work], T]) -> Outcome[T]:
        if key not in self._known:
            try:
                self._known[key] = self._found_or_built(key, model, build)
            except _NotLastingError as passed:
                self._known[key] = Outcome(passed.args[0])
        return self._known[key]

    def _found_or_built(self, key: str, model: type[T], build: Callable[[Work], T]) -> Outcome[T]:
        """An entry whose inputs have changed leads on to the entry for their present state.

        No entry is ever replaced, since another run may be using it.
        """
        is_fresh = False

        def fill(folder: Path) -> None:
            nonlocal is_fresh
            value, is_fresh = build(work := Work(folder)), True
            if not work.is_lasting:
                raise _NotLastingError(value)
            inputs = {name: file_digest(Path(name)) for name in sorted(work.read)}
            (folder / _INPUTS).write_bytes(msgspec.msgpack.encode(inputs))
            (folder / _VALUE).write_bytes(msgspec.msgpack.encode(value))

        while True:
            folder = self._cache.entry(key, fill)
            value = msgspec.msgpack.decode((folder / _VALUE).read_bytes(), type=model)
            then = (found := Outcome(value, folder)).inputs
            if is_fresh or (now := {name: self._digest_of(name) for name in then}) == then:
                return found
            key = digest(key, now)
