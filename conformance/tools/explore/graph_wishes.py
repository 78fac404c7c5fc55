"""Wishes that launch graphs, change them, and launch them again."""

import contextlib
from collections.abc import Callable

from conformance.tools.explore.building import grow, node_in, put_in_order, twin_of
from conformance.tools.explore.draft import Draft
from conformance.tools.explore.graph_rules import SWITCHABLE
from conformance.tools.explore.graphs import Node
from conformance.tools.explore.plan import look_at
from conformance.tools.explore.program import Call
from conformance.tools.explore.timeline import Invalid
from conformance.tools.explore.work_wishes import perhaps_delay, reshaped, with_buffers

_TRIES = 4


def new_graph(make: Callable[[Draft, int], int], draft: Draft, stream: int) -> None:
    graph = make(draft, stream)
    executable = draft.add(draft.call("instantiate", handle=graph))
    if draft.dice.random() < 0.8:
        _launch(draft, executable, stream)
    for _ in range(draft.dice.choice([0, 1, 1, 2])):
        _revise(draft, executable, stream)
    for kind, handle in (("destroy-graph", graph), ("destroy-executable", executable)):
        if draft.dice.random() < 0.25:
            draft.add(draft.call(kind, handle=handle))


def revise_any(draft: Draft, stream: int) -> None:
    _revise(draft, draft.one_of(draft.own("executable")), stream)


def _launch(draft: Draft, executable: int, stream: int) -> None:
    """It may look at once, since the next launch would write over the evidence."""
    perhaps_delay(draft, stream)
    draft.add(draft.call("launch-graph", handle=executable, stream=stream))
    written = [use.handle for use in draft.model.graphs[executable].uses if use.writes]
    if written and draft.dice.random() < 0.4:
        buffer = draft.model.handles.live[draft.dice.choice(written)]
        draft.add(look_at(buffer)._replace(thread=draft.thread))


def _revise(draft: Draft, executable: int, stream: int) -> None:
    """Changes an executable or its source. Both then run, since neither may affect the other."""
    source = draft.model.handles.maker(executable, "executable").handle
    for _ in range(_TRIES):
        with contextlib.suppress(Invalid):
            draft.dice.choice(_CHANGES)(draft, executable, source, stream)
            break
    runs = [executable]
    with contextlib.suppress(Invalid):
        if draft.dice.random() < 0.5:
            runs.insert(draft.dice.randrange(2), _instantiated(draft, source))
    for one in runs:
        _launch(draft, one, stream)


def _instantiated(draft: Draft, graph: int) -> int:
    put_in_order(draft, graph)
    return draft.add(draft.call("instantiate", handle=graph))


def _update_node(draft: Draft, executable: int, source: int, stream: int) -> None:
    key, node = _node_for(draft, "update-node", executable)
    call = _setter(draft, "update-node", node, stream)
    if node.child:
        call = call._replace(other=twin_of(draft, node.call.other))
    draft.add(call._replace(handle=executable, node=node_in(draft, source, key)))


def _switch_node(draft: Draft, executable: int, source: int, _: int) -> None:
    nodes = draft.model.graphs[executable].nodes
    off = [key for key, node in nodes.items() if not node.is_enabled]
    able = [key for key, node in nodes.items() if node.call.operation.does in SWITCHABLE]
    key = draft.one_of(able + off * len(able))
    call = draft.call("switch-node", handle=executable, value=int(key in off))
    draft.add(call._replace(node=node_in(draft, source, key)))


def _change_source(draft: Draft, _: int, source: int, stream: int) -> None:
    if draft.dice.random() < 0.3:
        grow(draft, source, stream, 1)
    else:
        _set_node(draft, source, stream)


def _update_from_source(draft: Draft, executable: int, source: int, stream: int) -> None:
    _set_node(draft, source, stream)
    draft.add(draft.call("update", handle=executable, other=source))


def _update_from_twin(draft: Draft, executable: int, source: int, _: int) -> None:
    graphs, call = draft.model.graphs, draft.call("update", handle=executable)
    # No twin is built for an update that its original could not make.
    graphs[executable].updated(graphs[source])
    draft.add(call._replace(other=twin_of(draft, source)))


def _run_a_clone(draft: Draft, executable: int, source: int, stream: int) -> None:
    clone = draft.add(draft.call("clone", handle=source))
    with contextlib.suppress(Invalid):
        _change_source(draft, executable, draft.dice.choice([source, clone]), stream)
    _launch(draft, _instantiated(draft, clone), stream)


def _set_node(draft: Draft, graph: int, stream: int) -> None:
    key, node = _node_for(draft, "set-node", graph)
    draft.add(_setter(draft, "set-node", node, stream)._replace(node=node_in(draft, graph, key)))


def _node_for(draft: Draft, kind: str, graph: int) -> tuple[int, Node]:
    """One that some operation of that kind can change. A captured node has no handle."""
    forms = {one.form for one in draft.repertoire.choices(kind)}
    nodes = draft.model.graphs[graph].nodes.items()
    named = [(key, node) for key, node in nodes if key in draft.model.graphs.places]
    return draft.one_of([(key, node) for key, node in named if node.call.operation.form in forms])


def _setter(draft: Draft, kind: str, node: Node, stream: int) -> Call:
    """Mostly for the same buffers, since others may need other edges."""
    old = node.call
    call = draft.call(kind, lambda one: one.form == old.operation.form)
    if not call.operation.to:
        return call
    if draft.dice.random() < 0.3:
        call = with_buffers(draft, call, stream)
    else:
        call = reshaped(draft, call._replace(to=old.to, source=old.source))
    if kind == "set-node" and draft.dice.random() < 0.3:
        return call
    kept = {"fill": ("to_offset", "width"), "copy": ("value",)}.get(old.operation.does, ())
    return call._replace(**{name: getattr(old, name) for name in kept})


_CHANGES: list[Callable[[Draft, int, int, int], None]] = [
    *[_update_node] * 3,
    *[_switch_node] * 2,
    _change_source,
    _update_from_source,
    _update_from_twin,
    _run_a_clone,
]
