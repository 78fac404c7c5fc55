"""Takes out of a kernel all that its fault does not need.

Every cut in the grammar's tree leaves a valid kernel, so this needs tens of builds where a reducer
of text needs thousands.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from conformance.tools.kernels.grammar import Node, plainly_around, simplest


def reduced(
    kernel: Node,
    still_fail: Callable[[Sequence[Node]], Sequence[bool]],
    at_once: int,
    goes_on: Callable[[], bool],
) -> Node:
    """Each trial costs a build, so the largest cuts come first, and none is tried twice."""
    needed: set[tuple[Node, Node]] = set()
    while goes_on():
        untried = (cut for cut in _cuts(kernel) if cut[:2] not in needed)
        cuts = list(islice(sorted(untried, key=lambda cut: cut[2].size), at_once))
        if not cuts:
            break
        verdicts = list(zip(cuts, still_fail([smaller for _, _, smaller in cuts]), strict=True))
        needed |= {cut[:2] for cut, fails in verdicts if not fails}
        kernel = next((cut[2] for cut, fails in verdicts if fails), kernel)
    return kernel


def _cuts(node: Node) -> Iterator[tuple[Node, Node, Node]]:
    """A part, what takes its place, and the whole that results."""
    for at, child in enumerate(node.children):
        own = ((child, other, other) for other in _stand_ins(child))
        for old, new, changed in (*own, *_cuts(child)):
            children = (*node.children[:at], changed, *node.children[at + 1 :])
            yield old, new, replace(node, children=children)


def _stand_ins(node: Node) -> list[Node]:
    """The simplest of its kind, the outermost of that kind within it, and for a production that is
    not plain, a plain one around any of its parts."""
    found = [simplest(node.kind), *_within(node, node.kind)]
    for part in node.children if node.production.name else ():
        found += filter(None, [plainly_around(part, node.kind)])
    return [one for one in dict.fromkeys(found) if one != node]


def _within(parent: Node, kind: str) -> Iterator[Node]:
    for child in parent.children:
        yield from [child] if child.kind == kind else _within(child, kind)
