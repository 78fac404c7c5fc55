"""The rules of `explore` for graphs, modules, pools, mappings and invalid calls. No compiler."""

import contextlib
import tomllib
from random import Random

import msgspec
import pytest

from conformance.corpus.lint import lint
from conformance.corpus.model import Written
from conformance.corpus.sweeps.answers import shipped_answers
from conformance.records.verdicts import Verdict
from conformance.tools.explore.bench import Symptom
from conformance.tools.explore.findings import Finding
from conformance.tools.explore.interpreter import as_case
from conformance.tools.explore.logbook import format_case
from conformance.tools.explore.model import Model
from conformance.tools.explore.operations import of_kind, operations, supplied
from conformance.tools.explore.plan import planned
from conformance.tools.explore.program import Call
from conformance.tools.explore.repertoire import Ban, Repertoire, bans_for
from conformance.tools.explore.shrinking import Shrinker
from conformance.tools.explore.timeline import Invalid
from conformance.tools.explore.wishes import WISH_BYTES, granted
from conformance.tools.explore.writing import as_written

EVERYTHING = Repertoire(frozenset(operations()))
A, B, PINNED, PAGEABLE, STREAM, GRAPH, TWIN, MODULE, POOL = range(2, 11)
FIRST, SECOND, THIRD, EXE, FRESH, CLONE, FOUND, BLOCK = range(100, 108)
"""The serials of the handles that a test makes itself."""
HANDLES = [
    *(Call(f"{kind}-memory", width=8) for kind in ("device", "device", "pinned", "host")),
    *map(Call, ("non-blocking-stream", "graph", "graph", "module", "pool")),
]


def numbered(*calls):
    own = enumerate([*HANDLES, *calls], start=2)
    return [call._replace(serial=call.serial or n) for n, call in own]


def fill(serial, value=1, *after, to=A, graph=GRAPH):
    return Call("fill-node", serial, handle=graph, to=to, width=8, value=value, after=after)


def stir(serial, *after):
    """Makes 5 * A[0] of A[0]."""
    return Call("kernel-node", serial, handle=GRAPH, to=A, source=A, width=1, after=after)


def copy(name, source, **more):
    return Call(name, to=A, source=source, width=8, **more)


def edge(first, then, graph=GRAPH):
    return Call("add-edges", handle=graph, node=then, after=(first,))


def refill(name, value, node=FIRST, **more):
    return Call(name, node=node, handle=EXE, value=value, **{"to": A, "width": 8} | more)


def on(name, handle, serial=0, **more):
    return Call(name, serial, handle=handle, **more)


INSTANTIATE, LAUNCH = on("instantiate", GRAPH, EXE), on("launch-graph", EXE)
ONE_FILL = [fill(FIRST), INSTANTIATE]
AFRESH = [on("instantiate", GRAPH, FRESH), on("launch-graph", FRESH)]
CLONED = [on("clone", GRAPH, CLONE), on("find-node", CLONE, FOUND, node=FIRST)]
UPDATE = on("update", EXE, other=TWIN)
OFF = on("switch-node", EXE, node=FIRST, value=0)
MODULE_KERNEL = on("module-kernel", MODULE, stream=STREAM, to=A, source=A, width=8)
CAPTURED = [
    Call("begin-capture", stream=STREAM),
    MODULE_KERNEL,
    Call("end-capture", CLONE, stream=STREAM),
]
FILL_BLOCK = Call("fill-async", stream=STREAM, to=BLOCK, width=8)
FROM_POOL = on("own-pool-memory", POOL, BLOCK, stream=STREAM, width=8)

RULES = {
    "nodes that race": (False, [fill(FIRST), fill(SECOND), INSTANTIATE]),
    "several roots": (True, [fill(FIRST), fill(SECOND, to=B), INSTANTIATE]),
    "a path through an empty node": (
        True,
        [
            fill(FIRST),
            on("empty-node", GRAPH, SECOND, after=(FIRST,)),
            stir(THIRD, SECOND),
            INSTANTIATE,
        ],
    ),
    "an implied edge": (
        True,
        [fill(FIRST), stir(SECOND, FIRST), stir(THIRD, SECOND), edge(FIRST, THIRD)],
    ),
    "an edge twice": (False, [fill(FIRST), stir(SECOND, FIRST), edge(FIRST, SECOND)]),
    "a cycle": (False, [fill(FIRST), stir(SECOND, FIRST), edge(SECOND, FIRST)]),
    "another graph's node": (False, [fill(FIRST, graph=TWIN), stir(SECOND, FIRST)]),
    "pageable memory in a copy node": (False, [copy("copy-node", PAGEABLE, handle=GRAPH)]),
    "a child that races with a node": (
        False,
        [fill(FIRST), fill(SECOND, graph=TWIN), on("child-node", GRAPH, other=TWIN), INSTANTIATE],
    ),
    "an update that makes a race": (
        False,
        [fill(FIRST), fill(SECOND, to=B), INSTANTIATE, refill("update-fill-node", 2, to=B)],
    ),
    "an update of a fill's extent": (False, [*ONE_FILL, refill("update-fill-node", 2, width=4)]),
    "an update to other memory": (False, [*ONE_FILL, refill("update-fill-node", 2, to=PINNED)]),
    "an update of a copy's direction": (
        False,
        [
            copy("copy-node", B, serial=FIRST, handle=GRAPH),
            INSTANTIATE,
            copy("update-copy-node", PINNED, handle=EXE, node=FIRST),
        ],
    ),
    "a node that came too late": (
        False,
        [fill(SECOND, to=B), INSTANTIATE, fill(FIRST), refill("update-fill-node", 2)],
    ),
    "a node of a destroyed graph": (False, [*ONE_FILL, on("destroy-graph", GRAPH), OFF]),
    "a node after another's update": (False, [*ONE_FILL, fill(SECOND, graph=TWIN), UPDATE, OFF]),
    "an update from another shape": (
        False,
        [
            fill(FIRST),
            fill(SECOND, to=B),
            INSTANTIATE,
            fill(THIRD, graph=TWIN),
            fill(0, 1, THIRD, to=B, graph=TWIN),
            UPDATE,
        ],
    ),
    "an update from a clone": (False, [*ONE_FILL, *CLONED, on("update", EXE, other=CLONE)]),
    "switching a host node": (False, [on("delay-node", GRAPH, FIRST), INSTANTIATE, OFF]),
    "two launches at once": (
        False,
        [on("delay-node", GRAPH), INSTANTIATE, LAUNCH, on("launch-graph", EXE, stream=STREAM)],
    ),
    "a launch on freed memory": (False, [*ONE_FILL, Call("free", to=A), LAUNCH]),
    "destroying what is queued": (True, [*ONE_FILL, LAUNCH, on("destroy-executable", EXE)]),
    "looking before destroyed work ends": (
        False,
        [*ONE_FILL, LAUNCH, on("destroy-executable", EXE), Call("read-back", to=A, width=8)],
    ),
    "unloading under a kernel": (False, [MODULE_KERNEL, on("unload-module", MODULE)]),
    "unloading under a graph": (False, [*CAPTURED, on("unload-module", MODULE)]),
    "unloading after a wait": (
        True,
        [MODULE_KERNEL, Call("finish-device"), on("unload-module", MODULE)],
    ),
    "memory of a destroyed pool": (True, [FROM_POOL, on("destroy-pool", POOL), FILL_BLOCK]),
    "allocating from a destroyed pool": (False, [on("destroy-pool", POOL), FROM_POOL]),
    "unmapping under work": (
        False,
        [Call("mapped-memory", BLOCK, width=8), FILL_BLOCK, Call("unmap", to=BLOCK)],
    ),
    "a refusal in a capture": (False, [CAPTURED[0], Call("fill-of-null", stream=STREAM)]),
}


@pytest.mark.parametrize(("is_valid", "calls"), RULES.values(), ids=RULES)
def test_the_last_call_is_kept_only_if_both_references_define_it(is_valid, calls):
    *earlier, last = numbered(*calls)
    model = Model()
    for call in earlier:
        model.apply(call)
    with contextlib.nullcontext() if is_valid else pytest.raises(Invalid):
        model.apply(last)


RESULTS = {
    "edges decide the order": (5, [stir(SECOND), fill(FIRST), edge(FIRST, SECOND), *AFRESH]),
    "an update": (2, [*ONE_FILL, refill("update-fill-node", 2), LAUNCH]),
    "an update spares a launch": (1, [*ONE_FILL, LAUNCH, refill("update-fill-node", 2)]),
    "an update spares the source": (1, [*ONE_FILL, refill("update-fill-node", 2), *AFRESH]),
    "a change of the source": (2, [*ONE_FILL, refill("set-fill-node", 2), *AFRESH]),
    "which spares the executable": (1, [*ONE_FILL, refill("set-fill-node", 2), LAUNCH]),
    "a whole update": (3, [*ONE_FILL, fill(SECOND, 3, graph=TWIN), UPDATE, LAUNCH]),
    "a node stays off": (0, [*ONE_FILL, OFF, fill(SECOND, 3, graph=TWIN), UPDATE, LAUNCH]),
    "and comes on with its update": (
        2,
        [*ONE_FILL, OFF, refill("update-fill-node", 2), OFF._replace(value=1), LAUNCH],
    ),
    "a clone is apart": (1, [fill(FIRST), *CLONED, refill("set-fill-node", 2, FOUND), *AFRESH]),
    "a child is a copy": (
        4,
        [
            fill(FIRST, 4, graph=TWIN),
            on("child-node", GRAPH, other=TWIN),
            refill("set-fill-node", 2),
            *AFRESH,
        ],
    ),
    "a refusal does nothing": (0, [Call("fill-without-pitch", to=A)]),
}


@pytest.mark.parametrize(("first_byte", "calls"), RESULTS.values(), ids=RESULTS)
def test_each_graph_and_executable_keeps_its_own_parameters(first_byte, calls):
    plan = planned(numbered(*calls), EVERYTHING)
    assert list(plan.program) == numbered(*calls)
    assert next(iter(plan.expected.values()))[0] == first_byte


@pytest.fixture(scope="module")
def plans():
    dice = Random(1)
    return [granted([dice.randbytes(WISH_BYTES) for _ in range(40)], EVERYTHING) for _ in range(60)]


def test_wishes_reach_every_kind_of_operation_and_every_handle_is_given_up(plans):
    reached = {call.operation.kind for plan in plans for call in plan.program}
    assert reached == {one.kind for one in operations().values()}
    for plan in plans:
        made = [step.call.operation.creates for step in plan.steps]
        ended = [step.call.operation.ends for step in plan.steps]
        assert sorted(filter(None, ended)) == sorted(s for s in made if s not in ("", "node"))


def test_every_invalid_call_is_one_that_both_references_refuse():
    for one in of_kind("refuse"):
        assert shipped_answers().of(one.function, one.mistake) not in ("", "hipSuccess"), one.name


def test_a_fault_in_a_refusal_bans_only_the_refusal(corpus):
    steered = EVERYTHING.without(bans_for(corpus.cases["hipMemsetAsync/given/null-dst"]))
    calls = numbered(Call("fill-of-null"), Call("fill-async", to=A, width=8))
    assert list(planned(calls, steered).program) == [*calls[:-2], calls[-1]]


def test_a_ban_covers_each_function_of_an_operation():
    names = {one.name for one in EVERYTHING.without([Ban("hipMemSetAccess")]).choices("allocate")}
    assert {one.name for one in of_kind("allocate")} - names == {"mapped-memory"}


def test_what_needs_a_handle_that_cannot_be_made_is_left_out():
    having = [one for one in operations().values() if one.kind not in ("load-module", "make-pool")]
    left_out = {one.name for one in having} - {one.name for one in supplied(having)}
    assert {"module-kernel", "own-pool-memory"} <= left_out and "kernel" not in left_out


def test_a_fault_of_an_update_is_shrunk_to_one_node_and_blamed_on_the_update():
    def fails(plan):
        """On a shim that ignores this update."""
        others = (call for call in plan.program if call.name != "update-kernel-node")
        return planned(others, EVERYTHING).expected != plan.expected

    chain = [fill(FIRST), stir(SECOND, FIRST), stir(THIRD, SECOND), fill(0, 7, THIRD, to=B)]
    update = stir(0)._replace(name="update-kernel-node", handle=EXE, node=THIRD, value=1)
    plan = planned(numbered(*chain, *CLONED, INSTANTIATE, update, LAUNCH), EVERYTHING)
    shrinker = Shrinker(plan, EVERYTHING, fails)
    shrinker.by_calls()
    assert len(shrinker.best.program) == 6
    finding = Finding(shrinker.best, Symptom(Verdict.FAIL, look=min(shrinker.best.expected)))
    assert finding.function == "hipGraphExecKernelNodeSetParams"


def test_a_drafted_case_can_be_read_again_and_passes_the_lint(plans, corpus):
    plan = max(plans, key=lambda one: len({call.operation.kind for call in one.program}))
    written = as_written(Finding(plan, Symptom(Verdict.FAIL, look=min(plan.expected))))
    (table,) = tomllib.loads(format_case(written))["case"]
    assert table["expect"]["refusal1"] == {"not": "hipSuccess"}
    case = as_case(msgspec.convert(table, Written), corpus)
    assert lint(msgspec.structs.replace(corpus, cases={case.id: case}, helpers={})) == []
