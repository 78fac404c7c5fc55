"""The sorts of handle that a program holds."""

from typing import NamedTuple


class Sort(NamedTuple):
    type: str
    """In C++."""
    field: str
    """Of the call that is given one."""
    makers: tuple[str, ...]
    """Kinds of operation."""
    ender: str = ""


SORTS = {
    "executable": Sort("hipGraphExec_t", "handle", ("instantiate",), "destroy-executable"),
    "graph": Sort("hipGraph_t", "handle", ("make-graph", "clone", "end-capture"), "destroy-graph"),
    "node": Sort("hipGraphNode_t", "node", ("add-node", "find-node")),
    "buffer": Sort("void*", "to", ("allocate",), "release"),
    "module": Sort("LoadedModule", "handle", ("load-module",), "unload-module"),
    "pool": Sort("hipMemPool_t", "handle", ("make-pool",), "destroy-pool"),
    "event": Sort("hipEvent_t", "handle", ("make-event",), "destroy-event"),
    "stream": Sort("hipStream_t", "stream", ("make-stream",), "destroy-stream"),
}
"""In the order in which a program's ending gives them up."""
