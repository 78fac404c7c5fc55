"""The rules for building, copying and changing graphs. None of these calls queues any work.

A change to an executable graph holds for later launches only, so it need not wait for any.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from conformance.tools.explore.graphs import Graph, Node, node_of
from conformance.tools.explore.handles import Handles, need
from conformance.tools.explore.program import Call

SWITCHABLE = ("fill", "copy", "kernel")
_MOST_WORK = 24
"""Graphs that hold each other would grow without bound."""


class Graphs:
    def __init__(self, handles: Handles) -> None:
        self._handles = handles
        self._states: dict[int, Graph] = {}
        """Of graphs and of executable graphs."""
        self.places: dict[int, tuple[int, int]] = {}
        """For the handle of each node, its graph and its key there."""

    def __getitem__(self, serial: int) -> Graph:
        """Once its memory is freed, a graph may only be destroyed."""
        live = self._handles.live
        need(serial in live and serial in self._states)
        need(all(use.handle in live for use in self._states[serial].uses))
        return self._states[serial]

    def any_uses(self, handle: int) -> bool:
        live = (graph for n, graph in self._states.items() if n in self._handles.live)
        return any(use.handle == handle for graph in live for use in graph.uses)

    def add_captured(self, serial: int, nodes: Iterable[Node], history: Iterable[Call]) -> None:
        """No call can name its nodes, so a chain may stand for its true edges."""
        chain: dict[int, Node] = {}
        for node in nodes:
            chain[node.call.serial] = replace(node, after=frozenset(list(chain)[-1:]))
        self._states[serial] = Graph(chain, tuple(history))

    def _make(self, call: Call) -> None:
        self._states[call.serial] = Graph()

    def _clone(self, call: Call) -> None:
        self._states[call.serial] = Graph(self[call.handle].nodes, (call,), origin=call.handle)

    def _instantiate(self, call: Call) -> None:
        self._states[call.serial] = replace(self._finished(call.handle), origin=call.handle)

    def _add_node(self, call: Call) -> None:
        graph, node = self[call.handle], self._parameters(call)
        need(call.other != call.handle)
        need(not node.child or len(graph.work) + len(node.child.work) <= _MOST_WORK)
        node = replace(node, after=self._keys(call.after, call.handle))
        self._states[call.handle] = graph.with_node(call.serial, node, call)
        self.places[call.serial] = call.handle, call.serial

    def _add_edges(self, call: Call) -> None:
        """An edge that a path implies is valid. One that is there already is not."""
        graph, (key,) = self[call.handle], self._keys([call.node], call.handle)
        node, more = graph.nodes[key], self._keys(call.after, call.handle)
        need(more and more.isdisjoint(node.after))
        node = replace(node, after=node.after | more)
        self._states[call.handle] = graph.with_node(key, node, call)

    def _find_node(self, call: Call) -> None:
        self.places[call.serial] = call.handle, self._counterpart(call)

    def _set_node(self, call: Call) -> None:
        serial, key = self.places[call.node]
        graph = self[serial]
        need(graph.nodes[key].call.operation.form == call.operation.form)
        self._states[serial] = graph.with_node(key, graph.nodes[key].given(self._parameters(call)))

    def _update_node(self, call: Call) -> None:
        executable, key = self[call.handle], self._counterpart(call)
        changed = executable.with_node(key, executable.nodes[key].updated(self._parameters(call)))
        need(not changed.race)
        self._states[call.handle] = changed

    def _switch_node(self, call: Call) -> None:
        executable, key = self[call.handle], self._counterpart(call)
        need(executable.nodes[key].call.operation.does in SWITCHABLE)
        node = replace(executable.nodes[key], is_enabled=bool(call.value))
        self._states[call.handle] = executable.with_node(key, node)

    def _update(self, call: Call) -> None:
        """After an update from another graph, it is not said whose nodes stand for its own."""
        changed = self[call.handle].updated(self[call.other])
        origin = changed.origin if changed.origin == call.other else 0
        self._states[call.handle] = replace(changed, origin=origin)

    def _finished(self, serial: int) -> Graph:
        graph = self[serial]
        need(graph.nodes and not graph.race)
        return graph

    def _parameters(self, call: Call) -> Node:
        child = self._finished(call.other) if call.operation.does == "child" else None
        return node_of(call, self._handles, child)

    def _keys(self, nodes: Iterable[int], graph: int) -> frozenset[int]:
        places = [self.places.get(node, (0, 0)) for node in nodes]
        need(len(set(places)) == len(places) and all(own == graph for own, _ in places))
        return frozenset(key for _, key in places)

    def _counterpart(self, call: Call) -> int:
        """The key in a clone or an executable, for a node that its origin had then and has now."""
        copy = self[call.handle]
        (key,) = self._keys([call.node], copy.origin)
        need(copy.origin in self._handles.live and key in copy.nodes)
        return key


GRAPH_RULES: dict[str, Callable[[Graphs, Call], None]] = {
    "make-graph": Graphs._make,
    "clone": Graphs._clone,
    "instantiate": Graphs._instantiate,
    "add-node": Graphs._add_node,
    "add-edges": Graphs._add_edges,
    "find-node": Graphs._find_node,
    "set-node": Graphs._set_node,
    "update-node": Graphs._update_node,
    "switch-node": Graphs._switch_node,
    "update": Graphs._update,
}
