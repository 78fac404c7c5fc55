"""A graph as a value: its nodes, the order of their work, and which updates it can take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product

from conformance.tools.explore.handles import Handles, need
from conformance.tools.explore.program import Call
from conformance.tools.explore.timeline import Invalid, Use

_INTERCHANGEABLE = ("device", "pinned")


@dataclass(frozen=True)
class Node:
    call: Call
    """It gave the node its present parameters."""
    uses: tuple[Use, ...]
    fixed: tuple[object, ...]
    """What no update of an executable graph may change."""
    child: "Graph | None" = None
    after: frozenset[int] = frozenset()
    is_enabled: bool = True

    def given(self, other: "Node") -> "Node":
        """With the parameters of the other. It keeps its edges, and stays off if it is off."""
        return replace(other, after=self.after, is_enabled=self.is_enabled)

    def updated(self, other: "Node") -> "Node":
        """The same, within the limits that CUDA documents for an executable graph."""
        need(self.fixed == other.fixed and self.call.operation.shape == "line")
        child = self.child and other.child and self.child.updated(other.child)
        return replace(self.given(other), child=child)


@dataclass(frozen=True)
class Graph:
    nodes: Mapping[int, Node] = field(default_factory=dict)
    """In the order of their making, by the serial of that call. A copy keeps those keys."""
    history: tuple[Call, ...] = ()
    """The calls that gave it its shape."""
    origin: int = 0
    """The graph whose nodes stand for this one's, in a call about a clone or an executable."""

    @cached_property
    def uses(self) -> tuple[Use, ...]:
        return tuple(use for node in self.nodes.values() for use in node.uses)

    @cached_property
    def work(self) -> list[Call]:
        """What a launch does to memory, in an order that the edges allow."""
        done: list[Call] = []
        for node in map(self.nodes.__getitem__, self._ancestors):
            if node.child:
                done += node.child.work
            elif node.is_enabled and node.uses:
                done.append(node.call)
        return done

    @cached_property
    def race(self) -> tuple[int, int] | None:
        """Two nodes that need a path between them, and have none."""
        ancestors = self._ancestors
        for first, second in combinations(ancestors, 2):
            pairs = product(self.nodes[first].uses, self.nodes[second].uses)
            if first not in ancestors[second] and any(a.conflicts_with(b) for a, b in pairs):
                return first, second
        return None

    def with_node(self, key: int, node: Node, *history: Call) -> "Graph":
        graph = replace(self, nodes={**self.nodes, key: node}, history=self.history + history)
        need(graph._ancestors)
        return graph

    def updated(self, other: "Graph") -> "Graph":
        """CUDA pairs the nodes of two graphs only if both were built in the same order."""
        need(self._outline == other._outline and not other.race)
        pairs = zip(self.nodes.items(), other.nodes.values(), strict=True)
        return replace(self, nodes={key: own.updated(new) for (key, own), new in pairs})

    @cached_property
    def _ancestors(self) -> dict[int, set[int]]:
        """Each node comes after all of its own. A cycle is invalid."""
        edges = {key: sorted(node.after) for key, node in self.nodes.items()}
        found: dict[int, set[int]] = {}
        try:
            for key in TopologicalSorter(edges).static_order():
                found[key] = set(edges[key]).union(*(found[before] for before in edges[key]))
        except CycleError:
            raise Invalid from None
        return found

    @cached_property
    def _outline(self) -> list[object]:
        """Nothing says in which order a clone gets its edges, so it matches only itself."""
        places = {call.serial: -at for at, call in enumerate(self.history, start=1)}
        return [
            call
            if call.operation.kind == "clone"
            else (
                call.name,
                call.stream,
                call.handle * (call.operation.takes.get("handle") != "graph"),
                [places.get(node, node) for node in (call.node, *call.after)],
            )
            for call in self.history
        ]


def node_of(call: Call, handles: Handles, child: Graph | None = None) -> Node:
    """A graph's work is done later, so it cannot be of the kind that a call may do at once."""
    uses = child.uses if child else tuple(handles.uses(call))
    need(not any(use.at_once for use in uses))
    return Node(call, uses, (call.operation.form, *_fixed(call, handles)), child)


def _fixed(call: Call, handles: Handles) -> tuple[object, ...]:
    """Memory must stay of the same kind and mapping, a copy's direction, and a fill's extent."""
    if call.operation.does not in ("fill", "copy"):
        return ()
    makers = [handles.maker(n, "buffer").operation for n in (call.to, call.source) if n]
    if any(one.makes not in _INTERCHANGEABLE for one in makers):
        return call.to, call.to_offset, call.source, call.source_offset, call.width, call.value
    own = [call.value] if call.operation.does == "copy" else [call.to_offset, call.width]
    return *(one.name for one in makers), *own
