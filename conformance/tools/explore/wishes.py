"""Turns wishes into a valid program. A wish is a few bytes, and any bytes will do.

Its first four bytes say what is wanted, from which thread, on which device and on which stream.
All of them seed the details. So a wish means much the same when those before it are taken away.
"""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from random import Random

from conformance.tools.explore.building import built, captured
from conformance.tools.explore.draft import Draft
from conformance.tools.explore.graph_wishes import new_graph, revise_any
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.timeline import Invalid
from conformance.tools.explore.work_wishes import look, one_call, release, use_a_pool, work

WISH_BYTES = 8

_THREADS = (0, 0, 0, 0, 0, 1, 1, 2)
_DEVICES = (0, 0, 0, 1)
_STREAMS = (0, 2, 3, 2, 3, 4, 1, 0)
"""The null stream, the per-thread stream, or one of three that are made."""
_TO_RUN_A_GRAPH = ("instantiate", "launch-graph")

_Wish = tuple[tuple[str, ...], Callable[[Draft, int], None]]
"""With the kinds of operation without which it would be wasted."""


def granted(wishes: Iterable[bytes], repertoire: Repertoire) -> Plan:
    draft = Draft(repertoire)
    possible = [grant for kinds, grant in _WISHES if all(map(repertoire.choices, kinds))]
    for wish in wishes:
        what, thread, device, stream = wish[:4]
        draft.dice = Random(wish)
        draft.thread = _THREADS[thread % len(_THREADS)]
        draft.device = _DEVICES[device % len(_DEVICES)] % repertoire.devices
        with contextlib.suppress(Invalid):
            if what and possible:
                grant = possible[what % len(possible)]
                grant(draft, draft.stream_at(_STREAMS[stream % len(_STREAMS)]))
    return draft.plan()


def _on_a_held_handle(kind: str, draft: Draft, stream: int) -> None:
    """For a call that would do nothing with a new one."""
    call = draft.call(kind)
    call = call._replace(handle=draft.one_of(draft.own(call.operation.takes["handle"])))
    draft.add(call._replace(stream=stream) if call.operation.takes_stream else call)


def _each(grant: Callable[[str, Draft, int], None], *kinds: str) -> list[_Wish]:
    return [((kind,), partial(grant, kind)) for kind in kinds]


_WISHES: list[_Wish] = [
    *_each(work, "fill") * 5,
    *_each(work, "copy") * 10,
    *_each(work, "kernel") * 4,
    *_each(work, "host-function") * 2,
    *[(("look",), look)] * 3,
    (("release",), release),
    *_each(one_call, "host-write", "record", "finish-stream", "destroy-stream"),
    *_each(one_call, "refuse") * 3,
    *_each(_on_a_held_handle, "wait", "finish-event", "destroy-event", "unload-module"),
    (("make-pool",), use_a_pool),
    *[(("end-capture", *_TO_RUN_A_GRAPH), partial(new_graph, captured))] * 2,
    *[(("make-graph", *_TO_RUN_A_GRAPH), partial(new_graph, built))] * 3,
    (_TO_RUN_A_GRAPH, revise_any),
    *_each(_on_a_held_handle, "launch-graph"),
]
