"""A generated program, as a list of calls."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from conformance.tools.explore.operations import Operation, operations

NULL_STREAM, PER_THREAD_STREAM = 0, 1
FIRST_SERIAL = 2
MOST_CALLS = 512
THREADS = 3
DEFAULT_DIRECTION = 1
"""As the `value` of a copy, it leaves the direction to the runtime."""

Conditions = frozenset[tuple[str, str]]
"""In the vocabulary of the cases, such as ("memory", "pinned")."""


class Call(NamedTuple):
    """Each handle goes by the serial of the call that made it."""

    name: str
    serial: int = 0
    thread: int = 0
    device: int = 0
    stream: int = NULL_STREAM
    handle: int = 0
    """An event, a graph, an executable graph, a module or a pool."""
    other: int = 0
    """A second graph."""
    node: int = 0
    to: int = 0
    to_offset: int = 0
    to_pitch: int = 0
    source: int = 0
    source_offset: int = 0
    source_pitch: int = 0
    width: int = 0
    height: int = 1
    depth: int = 1
    value: int = 0
    after: tuple[int, ...] = ()
    """The nodes from which edges lead to the new node, or to `node`."""

    @property
    def operation(self) -> Operation:
        return operations()[self.name]

    def renamed(self, serials: Mapping[int, int]) -> "Call":
        """With other handles. No two have one serial, so one rule serves every sort."""
        stream, handle, other, node, to, source, *after = (
            serials.get(own, own)
            for own in (
                *(self.stream, self.handle, self.other, self.node, self.to, self.source),
                *self.after,
            )
        )
        call = self._replace(stream=stream, handle=handle, other=other, node=node)
        return call._replace(to=to, source=source, after=tuple(after))

    def rows(self, offset: int, pitch: int) -> Iterator[slice]:
        """The bytes that it touches in a buffer. A slice of a box ends with a row left alone."""
        for layer in range(self.depth):
            for row in range(self.height):
                start = offset + (layer * (self.height + 1) + row) * pitch
                yield slice(start, start + self.width)

    def room(self, pitch: int) -> int:
        """How much of a buffer it needs, from its offset on."""
        rows = {"line": 0, "rows": self.height, "box": (self.height + 1) * self.depth}
        return max(self.width, pitch * rows[self.operation.shape])


class Step(NamedTuple):
    """A call, with what follows from the calls before it."""

    call: Call
    conditions: Conditions
    direction: str = ""
    to_device: int = 0
    source_device: int = 0
    size: int = 0
    """Of the whole buffer `to`."""
    is_independent: bool = False
    """It only queues work, on a stream that no other stream's order is tied to."""


Program = tuple[Call, ...]


def overlaps(first: Step, second: Step) -> bool:
    """Two threads may make these calls at once, and either may come first."""
    one, other = first.call, second.call
    is_apart = one.stream != other.stream or one.stream == PER_THREAD_STREAM
    are_free = first.is_independent and second.is_independent
    return are_free and is_apart and one.thread not in (0, other.thread)
