"""Turns wishes into a valid program. A wish is a few bytes, and any bytes will do.

Its first four bytes say what is wanted, from which thread, on which device and on which stream.
All of them seed the details. So a wish means much the same when those before it are taken away.
"""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from random import Random

from conformance.tools.explore.draft import Draft
from conformance.tools.explore.handles import need
from conformance.tools.explore.plan import Plan, look_at, release_of
from conformance.tools.explore.program import FIRST_SERIAL, NULL_STREAM
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.shapes import shaped
from conformance.tools.explore.timeline import Invalid, Queue

WISH_BYTES = 8

_THREADS = (0, 0, 0, 0, 0, 1, 1, 2)
_DEVICES = (0, 0, 0, 1)
_STREAMS = (0, 2, 3, 2, 3, 4, 1, 0)
"""The null stream, the per-thread stream, or one of three that are made."""
_WORK = ("fill", "copy", "copy", "kernel", "host-function")
_FEW_BUFFERS = 2
_TRIES = 4


def granted(wishes: Iterable[bytes], repertoire: Repertoire) -> Plan:
    draft = Draft(repertoire)
    for wish in wishes:
        what, thread, device, stream = wish[:4]
        draft.dice = Random(wish)
        draft.thread = _THREADS[thread % len(_THREADS)]
        draft.device = _DEVICES[device % len(_DEVICES)] % repertoire.devices
        with contextlib.suppress(Invalid):
            if what:
                _WISHES[what % len(_WISHES)](
                    draft, _stream(draft, _STREAMS[stream % len(_STREAMS)])
                )
    return draft.plan()


def _stream(draft: Draft, place: int) -> int:
    if place < FIRST_SERIAL:
        return place
    own = [n for n, made in draft.model.handles.streams.items() if made.device == draft.device]
    place -= FIRST_SERIAL
    return own[place] if place < len(own) else draft.new(draft.call("make-stream"))


def _buffer(draft: Draft, kinds: tuple[str, ...], stream: int, unlike: int, crosses: bool) -> int:
    """Few buffers, so that calls often meet."""
    fitting = [
        serial
        for serial, made in draft.model.handles.buffers.items()
        if made.operation.makes in kinds and serial != unlike
        if made.device == draft.device or made.operation.makes == "host" or crosses
    ]
    if draft.dice.random() < (len(fitting) / _FEW_BUFFERS) * 0.9:
        return draft.dice.choice(fitting)
    return draft.new_buffer(kinds, stream)


def _work(kind: str, draft: Draft, stream: int) -> None:
    if draft.dice.random() < 0.45:
        with contextlib.suppress(Invalid):
            draft.add(draft.call("delay", stream=stream))
    for _ in range(_TRIES):
        with contextlib.suppress(Invalid):
            _on_buffers(kind, draft, stream)
            return


def _on_buffers(kind: str, draft: Draft, stream: int) -> None:
    call, buffers = draft.call(kind), draft.model.handles.buffers
    operation = call.operation
    need(operation.takes_stream or not draft.model.capture)
    to = _buffer(draft, operation.to, stream, 0, operation.crosses)
    unlike = to if kind == "copy" else 0
    source = operation.source and _buffer(
        draft, operation.source, stream, unlike, operation.crosses
    )
    stream = stream if operation.takes_stream else NULL_STREAM
    call = call._replace(to=to, source=source or 0, stream=stream)
    draft.add(shaped(call, buffers[to].width, buffers[source or to].width, draft.dice))


def _graph(draft: Draft, stream: int) -> None:
    """Captures some work, perhaps on two streams, and launches it."""
    origin, side = (_stream(draft, FIRST_SERIAL + n) for n in draft.dice.sample(range(3), 2))
    end, launch = draft.call("end-capture", stream=origin), draft.call("launch-graph")
    draft.add(draft.call("begin-capture", stream=origin))
    streams = [origin]
    with contextlib.suppress(Invalid):
        need(side != origin and draft.dice.random() < 0.5)
        draft.link(Queue(origin, draft.device), end._replace(stream=side))
        streams.append(side)
    for _ in range(draft.dice.randint(1, 4)):
        _work(draft.dice.choice(_WORK), draft, draft.dice.choice(streams))
    if side in streams[1:]:
        draft.link(Queue(side, draft.device), end)
    draft.add(launch._replace(handle=draft.add(end), stream=stream))


def _on_any(table: str, kind: str, draft: Draft, stream: int) -> None:
    """Gives one of the program's events or graphs to an operation of that kind."""
    own = [
        n for n, one in getattr(draft.model.handles, table).items() if one.device == draft.device
    ]
    need(own)
    call = draft.call(kind, handle=draft.dice.choice(own))
    draft.add(call._replace(stream=stream) if call.operation.takes_stream else call)


def _on_stream(kind: str, draft: Draft, stream: int) -> None:
    draft.add(draft.call(kind, stream=stream))


def _record(draft: Draft, stream: int) -> None:
    draft.add(draft.call("record", stream=stream, handle=draft.any_event(draft.device)))


def _look(draft: Draft, _: int) -> None:
    need(buffers := list(draft.model.handles.buffers.values()))
    draft.add(look_at(draft.dice.choice(buffers))._replace(thread=draft.thread))


def _release(draft: Draft, stream: int) -> None:
    need(buffers := list(draft.model.handles.buffers.values()))
    call = release_of(draft.dice.choice(buffers))._replace(thread=draft.thread)
    draft.add(call._replace(stream=stream) if call.operation.takes_stream else call)


_WISHES: list[Callable[[Draft, int], None]] = [
    *[partial(_work, "fill")] * 5,
    *[partial(_work, "copy")] * 10,
    *[partial(_work, "kernel")] * 4,
    *[partial(_work, "host-function")] * 2,
    partial(_on_buffers, "host-write"),
    *[_look] * 3,
    *[_graph] * 2,
    _record,
    _release,
    partial(_on_any, "events", "wait"),
    partial(_on_any, "events", "finish-event"),
    partial(_on_any, "events", "destroy-event"),
    partial(_on_any, "graphs", "launch-graph"),
    partial(_on_stream, "finish-stream"),
    partial(_on_stream, "destroy-stream"),
]
