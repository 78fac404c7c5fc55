"""Puts graphs together in a draft: node by node, by capture, or as the twin of another."""

import contextlib

from conformance.tools.explore.draft import Draft
from conformance.tools.explore.graphs import node_of
from conformance.tools.explore.handles import need
from conformance.tools.explore.program import FIRST_SERIAL, Call
from conformance.tools.explore.timeline import Invalid, Queue
from conformance.tools.explore.work_wishes import any_work, reshaped, with_buffers

_DENSITIES = (0, 0.3, 0.3, 0.6, 1)
"""How many of the earlier nodes a new one depends on."""


def built(draft: Draft, stream: int, most_nodes: int = 7) -> int:
    graph = draft.add(draft.call("make-graph"))
    grow(draft, graph, stream, draft.dice.randint(1, most_nodes))
    return graph


def grow(draft: Draft, graph: int, stream: int, count: int) -> None:
    """Adds nodes, and then edges, which may lead to an earlier node or be implied by others."""
    dice, graphs = draft.dice, draft.model.graphs
    need(all(key in graphs.places for key in graphs[graph].nodes))
    for _ in range(count):
        with contextlib.suppress(Invalid):
            call = with_buffers(draft, draft.call("add-node", handle=graph), stream)
            if call.operation.does == "child":
                call = call._replace(other=_child(draft, graph, stream, most_nodes=count // 2))
            draft.add(call._replace(after=_some_nodes(draft, graph)))
    for _ in range(dice.randint(0, 3)):
        with contextlib.suppress(Invalid):
            key = draft.one_of(list(graphs[graph].nodes))
            node = node_in(draft, graph, key)
            after = tuple(one for one in _some_nodes(draft, graph)[:2] if one != node)
            draft.add(draft.call("add-edges", handle=graph, node=node, after=after))
    put_in_order(draft, graph)


def put_in_order(draft: Draft, graph: int) -> None:
    """No path joins two nodes that race, so an edge in either direction makes no cycle."""
    while race := draft.model.graphs[graph].race:
        first, then = (node_in(draft, graph, key) for key in draft.dice.sample(race, 2))
        draft.add(draft.call("add-edges", handle=graph, node=then, after=(first,)))


def node_in(draft: Draft, graph: int, key: int) -> int:
    """The handle of a node, which a clone must be asked for."""
    graphs = draft.model.graphs
    for handle, place in graphs.places.items():
        if place == (graph, key):
            return handle
    original = node_in(draft, graphs[graph].origin, key)
    return draft.add(draft.call("find-node", handle=graph, node=original))


def captured(draft: Draft, _stream: int) -> int:
    """Some work, perhaps on two streams."""
    origin, side = (draft.stream_at(FIRST_SERIAL + n) for n in draft.dice.sample(range(3), 2))
    end = draft.call("end-capture", stream=origin)
    draft.add(draft.call("begin-capture", stream=origin))
    streams = [origin]
    with contextlib.suppress(Invalid):
        need(side != origin and draft.dice.random() < 0.5)
        draft.link(Queue(origin, draft.device), end._replace(stream=side))
        streams.append(side)
    for _ in range(draft.dice.randint(1, 4)):
        any_work(draft, draft.dice.choice(streams))
    if side in streams[1:]:
        draft.link(Queue(side, draft.device), end)
    return draft.add(end)


def twin_of(draft: Draft, graph: int) -> int:
    """Makes the same calls again, with other values where an update may change them."""
    original, handles = draft.model.graphs[graph], draft.model.handles
    need(original.nodes and not original.origin)
    # A capture that broke off would swallow the rest of the program.
    given = {n for call in original.history for n in (call.stream, call.handle, call.other)}
    need(all(n < FIRST_SERIAL or n in handles.live for n in given))
    is_captured = original.history[0].operation.kind == "begin-capture"
    twins = {} if is_captured else {graph: draft.add(draft.call("make-graph"))}
    for call in original.history:
        again = _varied(draft, call).renamed(twins)._replace(thread=draft.thread)
        twins[call.serial] = draft.add(again)
    return twins[original.history[-1].serial if is_captured else graph]


def _varied(draft: Draft, call: Call) -> Call:
    if not call.operation.to:
        return call
    handles, moved = draft.model.handles, reshaped(draft, call)
    fixed = node_of(call, handles).fixed
    choices = (moved, moved._replace(value=call.value), call._replace(value=moved.value), call)
    return next(one for one in choices if node_of(one, handles).fixed == fixed)


def _some_nodes(draft: Draft, graph: int) -> tuple[int, ...]:
    density = draft.dice.choice(_DENSITIES)
    keys = [key for key in draft.model.graphs[graph].nodes if draft.dice.random() < density]
    draft.dice.shuffle(keys)
    return tuple(node_in(draft, graph, key) for key in keys)


def _child(draft: Draft, parent: int, stream: int, most_nodes: int) -> int:
    others = [serial for serial in draft.own("graph") if serial != parent]
    if most_nodes and not (others and draft.dice.random() < 0.5):
        return built(draft, stream, most_nodes)
    return draft.one_of(others)
