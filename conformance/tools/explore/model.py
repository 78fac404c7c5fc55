"""The rules of order that both references keep. A program that obeys them has one right result.

Where a reference promises more, such as that a release waits for other work too, the model counts
on nothing: it only makes programs wait more often than they need to.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from conformance.tools.explore.graph_rules import GRAPH_RULES, Graphs
from conformance.tools.explore.graphs import Node, node_of
from conformance.tools.explore.handles import ON_DEVICE, Handles, need
from conformance.tools.explore.operations import WORK
from conformance.tools.explore.program import FIRST_SERIAL, Call, Step
from conformance.tools.explore.timeline import Clock, Queue, Timeline, Use, joined

_IN_A_CAPTURE = ("delay", *WORK, "record", "wait")


@dataclass
class _Event:
    record: Clock = field(default_factory=dict)
    timeline: Timeline | None = None
    """Where it was last recorded: in a capture, or outside."""


@dataclass
class _Capture:
    origin: Queue
    thread: int
    timeline: Timeline = field(default_factory=Timeline)
    nodes: list[Node] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


class Model:
    def __init__(self) -> None:
        self.handles = Handles()
        self.graphs = Graphs(self.handles)
        self.capture: _Capture | None = None
        self.performed: list[Call] = []
        """The calls that touch memory, in an order that gives the right result."""
        self._timeline = Timeline()
        self._events: dict[int, _Event] = {}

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
        self.handles.check(call)
        if operation.kind in GRAPH_RULES:
            GRAPH_RULES[operation.kind](self.graphs, call)
        else:
            _RULES[operation.kind](self, call)
        self.handles.note(call)
        if self.capture:
            self.capture.calls.append(call)

    def make(self, call: Call) -> None:
        """A handle that is made at the program's start, and so not in the capture that is open."""
        _RULES[call.operation.kind](self, call)
        self.handles.note(call)

    def _leave_the_work_alone(self, call: Call) -> None:
        """What is queued goes on, and a pool's memory stays usable until it is released."""

    def _allocate(self, call: Call) -> None:
        if call.operation.takes_stream:
            self._timeline.enqueue(self.handles.queue(call), [Use(call.serial, writes=True)])
        self.performed.append(call)

    def _release(self, call: Call) -> None:
        (use,), timeline = self.handles.uses(call), self._timeline
        if call.operation.takes_stream:
            timeline.enqueue(self.handles.queue(call), [use])
        else:
            waited_for = timeline.of_device(call.device) if call.operation.waits else timeline.host
            timeline.require(use, waited_for)

    def _make_stream(self, call: Call) -> None:
        if call.operation.makes == "blocking":
            self._timeline.blocking.add(Queue(call.serial, call.device))

    def _destroy_stream(self, call: Call) -> None:
        """Its work goes on, and only its events or the whole device can then be waited for."""
        need(call.stream >= FIRST_SERIAL)
        self._timeline.blocking.discard(self.handles.queue(call))

    def _unload_module(self, call: Call) -> None:
        """Nothing promises that the code stays for a queued kernel, or for a graph."""
        need(not self.graphs.any_uses(call.handle))
        self._timeline.require(Use(call.handle, writes=True), self._timeline.host)

    def _refuse(self, call: Call) -> None:
        """It has one mistake only. It changes nothing, and so races with nothing."""
        self.handles.queue(call)
        self.handles.uses(call)
        sort = call.operation.takes.get("handle")
        need(sort != "event" or self._usable_event(call))
        need(sort not in ("graph", "executable") or self.graphs[call.handle].nodes)

    def _work(self, call: Call) -> None:
        queue = self.handles.queue(call)
        if capture := self.capture:
            node = node_of(call, self.handles)
            need(queue in capture.timeline.clocks)
            capture.timeline.enqueue(queue, node.uses)
            capture.nodes.append(node)
            return
        uses = self.handles.uses(call)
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
        need(not is_look or call.width == self.handles.live[call.to].width)
        timeline.require(Use(use.handle, writes=not is_look), timeline.host)
        # Not every device lets the host touch managed memory while it has any work.
        if self.handles.memory(call.to) == "managed":
            timeline.require_done(joined(*timeline.clocks.values()))
        self.performed.append(call)

    def _record(self, call: Call) -> None:
        queue = self.handles.queue(call)
        need(not self.capture or queue in self.capture.timeline.clocks)
        self._events[call.handle] = _Event(self._current.enqueue(queue), self._current)

    def _wait(self, call: Call) -> None:
        """Within a capture, this is how another stream joins it."""
        event, device = self._usable_event(call), self.handles.live[call.handle].device
        need(not self.capture or (event.timeline and device == call.device))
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
        self.graphs.add_captured(call.serial, capture.nodes, [*capture.calls, call])
        self.capture = None

    def _launch_graph(self, call: Call) -> None:
        """Only CUDA says that an executable's launches take turns, so the program sees to it."""
        graph = self.graphs[call.handle]
        self._timeline.enqueue(self.handles.queue(call), [*graph.uses, Use(call.handle, True)])
        self.performed += graph.work

    @property
    def _current(self) -> Timeline:
        return self.capture.timeline if self.capture else self._timeline

    def _usable_event(self, call: Call) -> _Event:
        """One that was recorded in a capture means nothing outside it."""
        event = self._events.get(call.handle, _Event())
        need(event.timeline in (None, self._current))
        return event


_RULES: dict[str, Callable[[Model, Call], None]] = {
    **dict.fromkeys(
        (
            *("make-event", "make-pool", "load-module", "tune-pool"),
            *("destroy-event", "destroy-pool", "destroy-graph", "destroy-executable"),
        ),
        Model._leave_the_work_alone,
    ),
    **dict.fromkeys(("delay", *WORK), Model._work),
    **dict.fromkeys(("host-write", "look"), Model._on_the_host),
    "allocate": Model._allocate,
    "release": Model._release,
    "make-stream": Model._make_stream,
    "destroy-stream": Model._destroy_stream,
    "unload-module": Model._unload_module,
    "refuse": Model._refuse,
    "record": Model._record,
    "wait": Model._wait,
    "finish-stream": Model._finish_stream,
    "finish-event": Model._finish_event,
    "finish-device": Model._finish_device,
    "begin-capture": Model._begin_capture,
    "end-capture": Model._end_capture,
    "launch-graph": Model._launch_graph,
}
