"""The handles that a program holds, and what it may give a call."""

from dataclasses import dataclass, field

from conformance.tools.explore.operations import WORK
from conformance.tools.explore.program import (
    DEFAULT_DIRECTION,
    NULL_STREAM,
    PER_THREAD_STREAM,
    Call,
    Step,
)
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.timeline import Invalid, Queue, Use

ON_DEVICE = ("device", "pool", "mapped")
_SMALL = 64 << 10
_NAMED_STREAMS = {NULL_STREAM: "null", PER_THREAD_STREAM: "per-thread"}
_READ_EARLY = (("pinned", "copy"), ("registered", "copy"))
"""CUDA reads a small source within the call if the copy's own stream is idle."""
_STAGED = ("host", "copy")
"""A copy of pageable memory may go through a buffer of the runtime's own."""
_ONLY_QUEUE = ("delay", *WORK)
_FROM_ANY_DEVICE = ("wait", "finish-event")


def need(condition: object) -> None:
    if not condition:
        raise Invalid


@dataclass
class Handles:
    live: dict[int, Call] = field(default_factory=dict)
    """Each is known by the call that made it."""

    def all(self, sort: str) -> list[Call]:
        return [made for made in self.live.values() if made.operation.creates == sort]

    def maker(self, serial: int, sort: str) -> Call:
        need(serial in self.live and self.live[serial].operation.creates == sort)
        return self.live[serial]

    def check(self, call: Call) -> None:
        """Of streams and buffers, `queue` and `uses` have the rules."""
        for name, sort in call.operation.takes.items():
            if sort not in ("stream", "buffer"):
                device = self.maker(getattr(call, name), sort).device
                need(device == call.device or call.operation.kind in _FROM_ANY_DEVICE)

    def note(self, call: Call) -> None:
        """What a valid call has made, or given up."""
        if call.operation.creates:
            self.live[call.serial] = call
        elif call.operation.ends:
            del self.live[getattr(call, SORTS[call.operation.ends].field)]

    def memory(self, buffer: int) -> str:
        return self.maker(buffer, "buffer").operation.makes

    def kind_of_stream(self, stream: int) -> str:
        return _NAMED_STREAMS.get(stream) or self.maker(stream, "stream").operation.makes

    def queue(self, call: Call) -> Queue:
        stream = call.stream
        need(call.operation.takes_stream or stream == NULL_STREAM)
        need(stream in _NAMED_STREAMS or self.maker(stream, "stream").device == call.device)
        return Queue(stream, call.device, call.thread * (stream == PER_THREAD_STREAM))

    def uses(self, call: Call) -> list[Use]:
        operation = call.operation
        is_of_a_module = operation.takes.get("handle") == "module"
        code = [Use(call.handle, writes=False)] if is_of_a_module else []
        return self._of_buffers(call) + code if operation.to else code

    def _of_buffers(self, call: Call) -> list[Use]:
        """They must fit the call."""
        operation = call.operation
        need(call.width % operation.element == call.to_offset % operation.element == 0)
        need(0 <= call.value < 256**operation.element)
        need(call.depth == 1 or operation.shape == "box")
        need(call.height == 1 or operation.shape != "line")
        sides = [(call.to, operation.to, call.to_offset, call.to_pitch)]
        if operation.source:
            sides.append((call.source, operation.source, call.source_offset, call.source_pitch))
            is_in_place = operation.does != "copy" and call.to_offset == call.source_offset
            need(call.to != call.source or is_in_place)
        for buffer, kinds, offset, pitch in sides:
            made = self.maker(buffer, "buffer")
            need(made.operation.makes in kinds and offset + call.room(pitch) <= made.width)
            need(operation.shape == "line" or pitch >= call.width)
            need(made.device == call.device or made.operation.makes == "host" or operation.crosses)
        need(not operation.crosses or call.device in [self.live[s[0]].device for s in sides])
        kinds_given = [self.memory(buffer) for buffer, *_ in sides]
        is_host_copy = operation.does == "copy" and set(kinds_given).isdisjoint(ON_DEVICE)
        return [
            Use(
                side[0],
                writes=side is sides[0],
                at_once=is_host_copy or (kind, operation.does) == _STAGED,
                out_of_turn=side is not sides[0] and (kind, operation.does) in _READ_EARLY,
            )
            for side, kind in zip(sides, kinds_given, strict=True)
        ]

    def step(self, call: Call, is_captured: bool) -> Step:
        """For a call whose handles are all still held."""
        operation = call.operation
        found = set(operation.flags)
        found |= {("capture", "during-capture")} if is_captured else set()
        found |= {("thread", "other-thread")} if call.thread else set()
        if operation.takes_stream:
            found.add(("stream", self.kind_of_stream(call.stream)))
        given = [self.maker(n, "buffer") for n in (call.to, call.source) if n and operation.to]
        kinds = ["device" if b.operation.makes in ON_DEVICE else b.operation.makes for b in given]
        found |= {("memory", kind) for kind in kinds}
        if call.device or any(buffer.device for buffer in given):
            found.add(("devices", "two"))
        if given:
            found.add(("pointer", "interior" if call.to_offset or call.source_offset else "base"))
            found.add(("size", "small" if call.width <= _SMALL else "medium"))
        is_free = call.stream != NULL_STREAM and not (is_captured or operation.waits)
        is_free = is_free and operation.kind in _ONLY_QUEUE and "host" not in kinds
        size = given[0].width if given else 0
        if operation.does != "copy":
            return Step(call, frozenset(found), size=size, is_independent=is_free)
        need(len(kinds) == 2)
        to, source = ("device" if kind == "device" else "host" for kind in kinds)
        found |= {("destination", kinds[0]), ("source", kinds[1])}
        if call.value == DEFAULT_DIRECTION or "managed" in kinds:
            direction, named = "hipMemcpyDefault", ("flags", "hipMemcpyDefault")
        else:
            direction = f"hipMemcpy{source.title()}To{to.title()}"
            named = ("direction", f"{source}-to-{to}")
        conditions = frozenset({*found, named})
        return Step(call, conditions, direction, given[0].device, given[1].device, size, is_free)
