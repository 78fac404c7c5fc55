"""Which work is sure to be done before which, by vector clocks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from conformance.tools.explore.program import NULL_STREAM


class Queue(NamedTuple):
    stream: int
    device: int
    thread: int = 0
    """Tells per-thread streams apart."""


Clock = Mapping[Queue, int]
"""For each queue, how many of its pieces of work are sure to be done."""


class Use(NamedTuple):
    handle: int
    """A buffer, or else a module or an executable graph, which work must not race for either."""
    writes: bool
    at_once: bool = False
    """The runtime may touch the memory within the call, whatever the stream is doing."""
    out_of_turn: bool = False
    """It follows its own stream, but perhaps not the turns that the null stream takes."""

    def conflicts_with(self, other: "Use") -> bool:
        return self.handle == other.handle and (self.writes or other.writes)


class Invalid(Exception):
    """The call would leave the program with no right result, or more than one."""


class Race(Invalid):
    def __init__(self, queue: Queue, is_with_the_host: bool) -> None:
        """It is valid once the work of `queue` is waited for."""
        self.queue, self.is_with_the_host = queue, is_with_the_host


def joined(*clocks: Clock) -> dict[Queue, int]:
    latest: dict[Queue, int] = {}
    for clock in clocks:
        for queue, count in clock.items():
            if count > latest.get(queue, 0):
                latest[queue] = count
    return latest


class Timeline:
    """Threads hand the program on to each other, so one clock serves them all."""

    def __init__(self) -> None:
        self.host: Clock = {}
        self.clocks: dict[Queue, Clock] = {}
        self.blocking: set[Queue] = set()
        """The streams that take turns with their device's null stream."""
        self._uses: dict[int, dict[tuple[Queue, bool], int]] = defaultdict(dict)

    def enqueue(self, queue: Queue, uses: Iterable[Use] = (), after: Clock | None = None) -> Clock:
        """Gives the clock of the work's end. If it raises, nothing has changed."""
        uses = list(uses)
        clock = joined(self.host, after or {}, *map(self.clock_of, self._ahead_of(queue)))
        for use in uses:
            in_stream = joined(self.host, self.clock_of(queue)) if use.out_of_turn else clock
            self.require(use, self.host if use.at_once else in_stream, use.at_once)
        clock[queue] = clock.get(queue, 0) + 1
        self.clocks[queue] = clock
        for use in uses:
            if use.writes:
                self._uses[use.handle].clear()
            self._uses[use.handle][queue, use.writes] = clock[queue]
        return clock

    def require(self, use: Use, done: Clock, by_the_host: bool = True) -> None:
        """A whole buffer counts as one place, since memory need not be coherent byte by byte."""
        for (queue, wrote), count in self._uses[use.handle].items():
            if (wrote or use.writes) and done.get(queue, 0) < count:
                raise Race(queue, by_the_host)

    def require_done(self, clock: Clock) -> None:
        for queue, count in clock.items():
            if self.host.get(queue, 0) < count:
                raise Race(queue, is_with_the_host=True)

    def finish(self, clock: Clock) -> None:
        self.host = joined(self.host, clock)

    def clock_of(self, queue: Queue) -> Clock:
        return self.clocks.get(queue, {})

    def of_device(self, device: int) -> Clock:
        own = (clock for queue, clock in self.clocks.items() if queue.device == device)
        return joined(self.host, *own)

    def _ahead_of(self, queue: Queue) -> list[Queue]:
        if queue.stream == NULL_STREAM:
            return [queue, *(other for other in self.blocking if other.device == queue.device)]
        return [queue, Queue(NULL_STREAM, queue.device)] if queue in self.blocking else [queue]
