"""The buffers, streams, events and graphs that a program holds, and what it may give a call."""

from dataclasses import dataclass, field
from typing import TypeVar

from conformance.tools.explore.operations import WORK
from conformance.tools.explore.program import (
    DEFAULT_DIRECTION,
    NULL_STREAM,
    PER_THREAD_STREAM,
    Call,
    Step,
)
from conformance.tools.explore.timeline import Clock, Invalid, Queue, Timeline, Use

T = TypeVar("T")

ON_DEVICE = ("device", "pool")
_SMALL = 64 << 10
_NAMED_STREAMS = {NULL_STREAM: "null", PER_THREAD_STREAM: "per-thread"}
_READ_EARLY = (("pinned", "copy"), ("registered", "copy"))
"""CUDA reads a small source within the call if the copy's own stream is idle."""
_STAGED = ("host", "copy")
"""A copy of pageable memory may go through a buffer of the runtime's own."""
_ONLY_QUEUE = ("delay", *WORK)


@dataclass
class Event:
    device: int
    record: Clock = field(default_factory=dict)
    timeline: Timeline | None = None
    """Where it was last recorded: in a capture, or outside."""


@dataclass
class Graph:
    device: int
    work: list[Call]
    uses: list[Use]
    end_of_launches: Clock = field(default_factory=dict)


def need(condition: object) -> None:
    if not condition:
        raise Invalid


def held(table: dict[int, T], serial: int) -> T:
    need(serial in table)
    return table[serial]


@dataclass
class Handles:
    """A buffer or a stream is known by the call that made it."""

    buffers: dict[int, Call] = field(default_factory=dict)
    streams: dict[int, Call] = field(default_factory=dict)
    events: dict[int, Event] = field(default_factory=dict)
    graphs: dict[int, Graph] = field(default_factory=dict)

    def memory(self, buffer: int) -> str:
        return held(self.buffers, buffer).operation.makes

    def kind_of_stream(self, stream: int) -> str:
        return _NAMED_STREAMS.get(stream) or held(self.streams, stream).operation.makes

    def queue(self, call: Call) -> Queue:
        need(call.operation.takes_stream or call.stream == NULL_STREAM)
        need(call.stream in _NAMED_STREAMS or held(self.streams, call.stream).device == call.device)
        return Queue(call.stream, call.device, call.thread * (call.stream == PER_THREAD_STREAM))

    def uses(self, call: Call) -> list[Use]:
        """Of the buffers that the call is given, which must fit it."""
        operation = call.operation
        need(call.width % operation.element == call.to_offset % operation.element == 0)
        need(0 <= call.value < 256**operation.element)
        need(call.depth == 1 or operation.shape == "box")
        need(call.height == 1 or operation.shape != "line")
        sides = [(call.to, operation.to, call.to_offset, call.to_pitch)]
        if operation.source:
            sides.append((call.source, operation.source, call.source_offset, call.source_pitch))
            is_in_place = operation.kind != "copy" and call.to_offset == call.source_offset
            need(call.to != call.source or is_in_place)
        for buffer, kinds, offset, pitch in sides:
            made = held(self.buffers, buffer)
            need(made.operation.makes in kinds and offset + call.room(pitch) <= made.width)
            need(operation.shape == "line" or pitch >= call.width)
            need(made.device == call.device or made.operation.makes == "host" or operation.crosses)
        need(not operation.crosses or call.device in [self.buffers[s[0]].device for s in sides])
        kinds_given = [self.memory(buffer) for buffer, *_ in sides]
        is_host_copy = operation.kind == "copy" and set(kinds_given).isdisjoint(ON_DEVICE)
        return [
            Use(
                side[0],
                writes=side is sides[0],
                at_once=is_host_copy or (kind, operation.kind) == _STAGED,
                out_of_turn=side is not sides[0] and (kind, operation.kind) in _READ_EARLY,
            )
            for side, kind in zip(sides, kinds_given, strict=True)
        ]

    def step(self, call: Call, is_captured: bool) -> Step:
        """For a call whose handles are all still held."""
        operation = call.operation
        found = set(operation.flags)
        found |= {("capture", "during-capture")} if is_captured else set()
        found |= {("thread", "other-thread")} if call.thread else set()
        if operation.takes_stream and operation.kind != "make-stream":
            found.add(("stream", self.kind_of_stream(call.stream)))
        given = [held(self.buffers, n) for n in (call.to, call.source) if n and operation.to]
        kinds = ["device" if b.operation.makes == "pool" else b.operation.makes for b in given]
        found |= {("memory", kind) for kind in kinds}
        if call.device or any(buffer.device for buffer in given):
            found.add(("devices", "two"))
        if given:
            found.add(("pointer", "interior" if call.to_offset or call.source_offset else "base"))
            found.add(("size", "small" if call.width <= _SMALL else "medium"))
        is_free = call.stream != NULL_STREAM and not (is_captured or operation.waits)
        is_free = is_free and operation.kind in _ONLY_QUEUE and "host" not in kinds
        if operation.kind != "copy":
            return Step(call, frozenset(found), is_independent=is_free)
        need(len(kinds) == 2)
        to, source = ("device" if kind == "device" else "host" for kind in kinds)
        found |= {("destination", kinds[0]), ("source", kinds[1])}
        if call.value == DEFAULT_DIRECTION or "managed" in kinds:
            direction, named = "hipMemcpyDefault", ("flags", "hipMemcpyDefault")
        else:
            direction = f"hipMemcpy{source.title()}To{to.title()}"
            named = ("direction", f"{source}-to-{to}")
        conditions = frozenset({*found, named})
        return Step(call, conditions, direction, given[0].device, given[1].device, is_free)
