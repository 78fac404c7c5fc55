"""A program that is being written. It puts in the waits that each new call needs."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar

from conformance.tools.explore.contents import LARGEST_BUFFER
from conformance.tools.explore.handles import need
from conformance.tools.explore.model import Model
from conformance.tools.explore.operations import Operation
from conformance.tools.explore.plan import Plan, ended, take
from conformance.tools.explore.program import (
    FIRST_SERIAL,
    MOST_CALLS,
    PER_THREAD_STREAM,
    Call,
    Step,
)
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.timeline import Invalid, Queue, Race

T = TypeVar("T")

_SIZES = (256, 1000, 4096, 4100, 12_292, 70_000, LARGEST_BUFFER)
_SHARES_OF_SIZES = (4, 4, 4, 4, 2, 2, 1)
_MOST_WAITS = 8
_MADE_ON_DEMAND = ("event", "module", "pool")


class Draft:
    def __init__(self, repertoire: Repertoire) -> None:
        self.repertoire, self.model = repertoire, Model()
        self.dice = Random(0)
        """Whoever asks for a call seeds it, so that the call's details follow from the request."""
        self.thread = self.device = 0
        self._preamble: list[Step] = []
        self._body: list[Step] = []

    def plan(self) -> Plan:
        return ended(self.model, self._preamble + self._body, self.repertoire)

    def call(
        self, kind: str, fits: Callable[[Operation], bool] = lambda _: True, **arguments: Any
    ) -> Call:
        """Of any operation of that kind."""
        choices = [one for one in self.repertoire.choices(kind) if fits(one)]
        operation = self.one_of([one for one in choices for _ in range(one.share)])
        return Call(operation.name, thread=self.thread, device=self.device)._replace(**arguments)

    def one_of(self, choices: Sequence[T]) -> T:
        need(choices)
        return self.dice.choice(choices)

    def own(self, sort: str) -> list[int]:
        return [made.serial for made in self.model.handles.all(sort) if made.device == self.device]

    def supplied(self, call: Call, stream: int) -> Call:
        """With the stream and any handle, as far as it takes them."""
        if sort := call.operation.takes.get("handle"):
            call = call._replace(handle=self.any_handle(sort, call.device))
        return call._replace(stream=stream) if call.operation.takes_stream else call

    def add(self, call: Call) -> int:
        """Gives its serial. The waits may stay, even where the call then proves invalid."""
        for _ in range(_MOST_WAITS):
            call = call._replace(serial=self._next_serial())
            try:
                self._body.append(take(self.model, call, self.repertoire))
            except Race as race:
                self._settle(race, call)
            else:
                return call.serial
        raise Invalid

    def new(self, call: Call) -> int:
        """Makes a handle at the program's start, since an allocation would wait for the delays."""
        call = call._replace(serial=self._next_serial())
        step = self.model.handles.step(call, is_captured=False)
        need(self.repertoire.allows(step))
        self.model.make(call)
        self._preamble.append(step)
        return call.serial

    def allocation(self, fits: Callable[[Operation], bool]) -> Call:
        (size,) = self.dice.choices(_SIZES, _SHARES_OF_SIZES)
        return self.call("allocate", fits, width=size, value=self.dice.randrange(256))

    def new_buffer(self, kinds: tuple[str, ...], stream: int) -> int:
        call = self.allocation(lambda one: one.makes in kinds)
        if call.operation.takes_stream:
            need(not self.model.capture)
            return self.add(self.supplied(call, stream))
        is_late = self.dice.random() < 0.1 and not self.model.capture
        return self.add(call) if is_late else self.new(call)

    def any_handle(self, sort: str, device: int) -> int:
        own = [made.serial for made in self.model.handles.all(sort) if made.device == device]
        if sort not in _MADE_ON_DEMAND or (own and self.dice.random() < 0.7):
            return self.one_of(own)
        return self.new(self.call(SORTS[sort].makers[0], device=device))

    def stream_at(self, place: int) -> int:
        """The named streams come first, and then those that the program makes."""
        if place < FIRST_SERIAL:
            return place
        own, place = self.own("stream"), place - FIRST_SERIAL
        return own[place] if place < len(own) else self.new(self.call("make-stream"))

    def link(self, first: Queue, then: Call) -> None:
        """Makes the stream of `then` wait for the work that `first` has so far."""
        wait = self.call("wait", thread=then.thread, device=then.device, stream=then.stream)
        self.add(wait._replace(handle=self._recorded(first)))

    def _settle(self, race: Race, call: Call) -> None:
        queue, roll = race.queue, self.dice.random()
        is_gone = queue.stream >= FIRST_SERIAL and queue.stream not in self.model.handles.live
        if self.model.capture or (not race.is_with_the_host and roll < 0.6 and not is_gone):
            self.link(queue, call)
        elif is_gone or self.dice.random() < 0.15:
            self.add(self.call("finish-device", device=queue.device))
        elif self.dice.random() < 0.5:
            self.add(self._on(queue, "finish-stream"))
        else:
            self.add(self.call("finish-event", handle=self._recorded(queue)))

    def _recorded(self, queue: Queue) -> int:
        event = self.any_handle("event", queue.device)
        self.add(self._on(queue, "record")._replace(handle=event))
        return event

    def _on(self, queue: Queue, kind: str) -> Call:
        thread = queue.thread if queue.stream == PER_THREAD_STREAM else self.thread
        return self.call(kind, stream=queue.stream, device=queue.device, thread=thread)

    def _next_serial(self) -> int:
        serial = FIRST_SERIAL + len(self._preamble) + len(self._body)
        need(serial < MOST_CALLS)
        return serial
