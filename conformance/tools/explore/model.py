"""The rules of order that both references keep. A program that obeys them has one right result.

Where a reference promises more, such as that a release waits for other work too, the model counts
on nothing: it only makes programs wait more often than they need to.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from conformance.tools.explore.handles import ON_DEVICE, Event, Graph, Handles, held, need
from conformance.tools.explore.operations import WORK
from conformance.tools.explore.program import FIRST_SERIAL, Call, Step
from conformance.tools.explore.timeline import Queue, Timeline, Use, joined

_IN_A_CAPTURE = ("delay", *WORK, "record", "wait")


@dataclass
class _Capture:
    origin: Queue
    thread: int
    timeline: Timeline = field(default_factory=Timeline)
    work: list[Call] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)


class Model:
    def __init__(self) -> None:
        self.handles = Handles()
        self.capture: _Capture | None = None
        self.performed: list[Call] = []
        """The calls that touch memory, in an order that gives the right result."""
        self._timeline = Timeline()

    @property
    def busy_devices(self) -> list[int]:
        host = self._timeline.host
        clocks = self._timeline.clocks.items()
        return sorted({q.device for q, clock in clocks if host.get(q, 0) < clock[q]})

    def step(self, call: Call) -> Step:
        return self.handles.step(call, is_captured=self.capture is not None)

    def apply(self, call: Call) -> None:
        """Raises `Invalid`, and then changes nothing, unless the call may come next."""
        operation = call.operation
        if self.capture:
            is_queued = operation.takes_stream and operation.captures and not operation.waits
            need(operation.kind == "end-capture" or (operation.kind in _IN_A_CAPTURE and is_queued))
            need(call.thread == self.capture.thread and call.stream >= FIRST_SERIAL)
        _RULES[operation.kind](self, call)

    def make(self, call: Call) -> None:
        """A new buffer, stream or event."""
        operation = call.operation
        if operation.kind == "make-event":
            self.handles.events[call.serial] = Event(call.device)
        elif operation.kind == "make-stream":
            self.handles.streams[call.serial] = call
            if operation.makes == "blocking":
                self._timeline.blocking.add(Queue(call.serial, call.device))
        else:
            if operation.takes_stream:
                self._timeline.enqueue(self.handles.queue(call), [Use(call.serial, writes=True)])
            self.handles.buffers[call.serial] = call
            self.performed.append(call)

    def _release(self, call: Call) -> None:
        (use,), timeline = self.handles.uses(call), self._timeline
        if call.operation.takes_stream:
            timeline.enqueue(self.handles.queue(call), [use])
        else:
            waited_for = timeline.of_device(call.device) if call.operation.waits else timeline.host
            timeline.require(use, waited_for)
        del self.handles.buffers[call.to]

    def _destroy_stream(self, call: Call) -> None:
        """Its work goes on, and only its events or the whole device can then be waited for."""
        held(self.handles.streams, call.stream)
        self._timeline.blocking.discard(self.handles.queue(call))
        del self.handles.streams[call.stream]

    def _destroy_event(self, call: Call) -> None:
        need(held(self.handles.events, call.handle).device == call.device)
        del self.handles.events[call.handle]

    def _work(self, call: Call) -> None:
        queue = self.handles.queue(call)
        uses = self.handles.uses(call) if call.operation.to else []
        if capture := self.capture:
            need(queue in capture.timeline.clocks and not any(use.at_once for use in uses))
            capture.timeline.enqueue(queue, uses)
            capture.uses += uses
            capture.work += [call] if uses else []
            return
        end = self._timeline.enqueue(queue, uses)
        self.performed += [call] if uses else []
        if call.operation.waits and self._has_arrived_on_return(call):
            self._timeline.finish(end)

    def _has_arrived_on_return(self, copy: Call) -> bool:
        """One within the device, or from pageable memory, may still be under way."""
        to, source = self.handles.memory(copy.to), self.handles.memory(copy.source)
        if source in ON_DEVICE:
            return to in ("host", "pinned", "registered")
        return source == "pinned" and to in ON_DEVICE

    def _on_the_host(self, call: Call) -> None:
        (use,), timeline = self.handles.uses(call), self._timeline
        is_look = call.operation.kind == "look"
        need(not is_look or call.width == self.handles.buffers[call.to].width)
        timeline.require(Use(use.buffer, writes=not is_look), timeline.host)
        # Not every device lets the host touch managed memory while it has any work.
        if self.handles.memory(call.to) == "managed":
            timeline.require_done(joined(*timeline.clocks.values()))
        self.performed.append(call)

    def _record(self, call: Call) -> None:
        event, queue = held(self.handles.events, call.handle), self.handles.queue(call)
        need(event.device == call.device)
        need(not self.capture or queue in self.capture.timeline.clocks)
        event.record, event.timeline = self._current.enqueue(queue), self._current

    def _wait(self, call: Call) -> None:
        """Within a capture, this is how another stream joins it."""
        event = self._usable_event(call)
        need(not self.capture or (event.timeline and event.device == call.device))
        self._current.enqueue(self.handles.queue(call), after=event.record)

    def _finish_stream(self, call: Call) -> None:
        self._timeline.finish(self._timeline.clock_of(self.handles.queue(call)))

    def _finish_event(self, call: Call) -> None:
        self._timeline.finish(self._usable_event(call).record)

    def _finish_device(self, call: Call) -> None:
        self._timeline.finish(self._timeline.of_device(call.device))

    def _begin_capture(self, call: Call) -> None:
        need(call.stream >= FIRST_SERIAL)
        self.capture = _Capture(self.handles.queue(call), call.thread)
        self.capture.timeline.enqueue(self.capture.origin)

    def _end_capture(self, call: Call) -> None:
        capture = self.capture
        need(capture and self.handles.queue(call) == capture.origin)
        assert capture
        clocks = capture.timeline.clocks
        need(joined(*clocks.values()) == clocks[capture.origin])
        self.handles.graphs[call.serial] = Graph(call.device, capture.work, capture.uses)
        self.capture = None

    def _launch_graph(self, call: Call) -> None:
        graph = held(self.handles.graphs, call.handle)
        need(graph.device == call.device and graph.work)
        need(all(use.buffer in self.handles.buffers for use in graph.uses))
        end = self._timeline.enqueue(self.handles.queue(call), graph.uses)
        graph.end_of_launches = joined(graph.end_of_launches, end)
        self.performed += graph.work

    def _destroy_graph(self, call: Call) -> None:
        graph = held(self.handles.graphs, call.handle)
        need(graph.device == call.device)
        self._timeline.require_done(graph.end_of_launches)
        del self.handles.graphs[call.handle]

    @property
    def _current(self) -> Timeline:
        return self.capture.timeline if self.capture else self._timeline

    def _usable_event(self, call: Call) -> Event:
        """One that was recorded in a capture means nothing outside it."""
        event = held(self.handles.events, call.handle)
        need(event.timeline in (None, self._current))
        return event


_RULES: dict[str, Callable[[Model, Call], None]] = {
    **dict.fromkeys(("allocate", "make-stream", "make-event"), Model.make),
    **dict.fromkeys(("delay", *WORK), Model._work),
    **dict.fromkeys(("host-write", "look"), Model._on_the_host),
    "release": Model._release,
    "destroy-stream": Model._destroy_stream,
    "destroy-event": Model._destroy_event,
    "record": Model._record,
    "wait": Model._wait,
    "finish-stream": Model._finish_stream,
    "finish-event": Model._finish_event,
    "finish-device": Model._finish_device,
    "begin-capture": Model._begin_capture,
    "end-capture": Model._end_capture,
    "launch-graph": Model._launch_graph,
    "destroy-graph": Model._destroy_graph,
}
