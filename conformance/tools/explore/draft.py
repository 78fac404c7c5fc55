"""A program that is being written. It puts in the waits that each new call needs."""

from random import Random

from conformance.tools.explore.contents import LARGEST_BUFFER
from conformance.tools.explore.handles import need
from conformance.tools.explore.model import Model
from conformance.tools.explore.plan import Plan, ended, take
from conformance.tools.explore.program import (
    FIRST_SERIAL,
    MOST_CALLS,
    PER_THREAD_STREAM,
    Call,
    Step,
)
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.timeline import Invalid, Queue, Race

_SIZES = (256, 1000, 4096, 4100, 12_292, 70_000, LARGEST_BUFFER)
_SHARES_OF_SIZES = (4, 4, 4, 4, 2, 2, 1)
_MOST_WAITS = 8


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

    def call(self, kind: str, **arguments: int) -> Call:
        """Of any operation of that kind."""
        choices = self.repertoire.choices(kind)
        need(choices)
        place = {"thread": self.thread, "device": self.device}
        return Call(self.dice.choice(choices).name, **place | arguments)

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

    def new_buffer(self, kinds: tuple[str, ...], stream: int) -> int:
        choices = [one for one in self.repertoire.choices("allocate") if one.makes in kinds]
        need(choices)
        operation = self.dice.choice(choices)
        (size,) = self.dice.choices(_SIZES, _SHARES_OF_SIZES)
        call = Call(operation.name, 0, self.thread, self.device, width=size)
        call = call._replace(value=self.dice.randrange(256))
        if operation.takes_stream:
            return self.add(call._replace(stream=stream))
        is_late = self.dice.random() < 0.1 and not self.model.capture
        return self.add(call) if is_late else self.new(call)

    def any_event(self, device: int) -> int:
        own = [n for n, event in self.model.handles.events.items() if event.device == device]
        if own and self.dice.random() < 0.7:
            return self.dice.choice(own)
        return self.new(self.call("make-event", device=device))

    def link(self, first: Queue, then: Call) -> None:
        """Makes the stream of `then` wait for the work that `first` has so far."""
        wait = self.call("wait", thread=then.thread, device=then.device, stream=then.stream)
        self.add(wait._replace(handle=self._recorded(first)))

    def _settle(self, race: Race, call: Call) -> None:
        queue, roll = race.queue, self.dice.random()
        is_gone = queue.stream >= FIRST_SERIAL and queue.stream not in self.model.handles.streams
        if self.model.capture or (not race.is_with_the_host and roll < 0.6 and not is_gone):
            self.link(queue, call)
        elif is_gone or self.dice.random() < 0.15:
            self.add(self.call("finish-device", device=queue.device))
        elif self.dice.random() < 0.5:
            self.add(self._on(queue, "finish-stream"))
        else:
            self.add(self.call("finish-event", handle=self._recorded(queue)))

    def _recorded(self, queue: Queue) -> int:
        event = self.any_event(queue.device)
        self.add(self._on(queue, "record")._replace(handle=event))
        return event

    def _on(self, queue: Queue, kind: str) -> Call:
        thread = queue.thread if queue.stream == PER_THREAD_STREAM else self.thread
        return self.call(kind, stream=queue.stream, device=queue.device, thread=thread)

    def _next_serial(self) -> int:
        serial = FIRST_SERIAL + len(self._preamble) + len(self._body)
        need(serial < MOST_CALLS)
        return serial
