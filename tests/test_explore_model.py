"""The rules by which generated programs are free of races, and the bytes that they must leave."""

import pytest
from hypothesis import given, settings, strategies

from conformance.tools.explore.model import Model
from conformance.tools.explore.operations import operations
from conformance.tools.explore.plan import planned
from conformance.tools.explore.program import Call
from conformance.tools.explore.repertoire import Ban, Repertoire, bans_for
from conformance.tools.explore.timeline import Invalid
from conformance.tools.explore.wishes import WISH_BYTES, granted

EVERYTHING = Repertoire(frozenset(operations()), devices=2)
DEVICE, PINNED, PAGEABLE, BLOCKING, APART, OTHER, EVENT = range(2, 9)
HANDLES = [
    *(Call(f"{kind}-memory", width=8) for kind in ("device", "pinned", "host")),
    *(Call(f"{kind}-stream") for kind in ("blocking", "non-blocking", "non-blocking")),
    Call("event"),
]
WISHES = strategies.lists(strategies.binary(min_size=WISH_BYTES, max_size=WISH_BYTES), min_size=8)


def numbered(*calls):
    return [call._replace(serial=n) for n, call in enumerate([*HANDLES, *calls], start=2)]


def fill(stream, to=DEVICE, **more):
    return Call("fill-async", stream=stream, to=to, **{"width": 8} | more)


def copy(name, to, source, stream=0):
    return Call(name, stream=stream, to=to, source=source, width=8)


def on(name, stream):
    return Call(name, stream=stream, handle=EVENT)


def write(to):
    return Call("host-write", to=to, width=8)


@pytest.mark.parametrize(
    ("is_valid", "calls"),
    [
        (True, [fill(BLOCKING), fill(0)]),
        (False, [fill(APART), fill(0)]),
        (False, [fill(1), fill(1, thread=1)]),
        (True, [fill(APART), on("record", APART), on("wait", OTHER), fill(OTHER)]),
        (False, [on("record", APART), fill(APART), on("wait", OTHER), fill(OTHER)]),
        (
            False,
            [fill(APART), on("record", APART), on("record", 0), on("wait", OTHER), fill(OTHER)],
        ),
        (False, [fill(BLOCKING), on("destroy-stream", BLOCKING), fill(0)]),
        (True, [copy("copy", PINNED, DEVICE), write(PINNED)]),
        (False, [copy("copy-async", PINNED, DEVICE), write(PINNED)]),
        (False, [copy("copy", DEVICE, PAGEABLE), fill(APART)]),
        (False, [copy("copy-async", PAGEABLE, DEVICE), copy("copy-async", DEVICE, PAGEABLE)]),
        (True, [copy("copy-async", PINNED, DEVICE), copy("copy-async", DEVICE, PINNED)]),
        (False, [copy("copy-async", PINNED, DEVICE), copy("copy-async", DEVICE, PINNED, BLOCKING)]),
        (True, [fill(APART), Call("free", to=DEVICE)]),
        (False, [on("begin-capture", APART), fill(OTHER)]),
        (
            False,
            [
                on("begin-capture", APART),
                on("record", APART),
                on("wait", OTHER),
                on("end-capture", APART),
            ],
        ),
        (False, [fill(0, to_offset=1)]),
    ],
)
def test_the_last_call_is_valid_only_if_it_has_one_result(is_valid, calls):
    model = Model()
    *earlier, last = numbered(*calls)
    for call in earlier:
        model.apply(call)
    if is_valid:
        model.apply(last)
        assert model.performed[-1].serial >= last.serial - 1
    else:
        with pytest.raises(Invalid):
            model.apply(last)


def test_a_graph_acts_when_it_is_launched_and_each_time():
    stir = Call("kernel", stream=APART, to=DEVICE, source=DEVICE, width=2, value=1)
    capture = [on("begin-capture", APART), stir, on("end-capture", APART)]
    capture.append(Call("instantiate", handle=len(HANDLES) + 4))
    launch = Call("launch-graph", handle=len(HANDLES) + 5)
    plan = planned(numbered(*capture, fill(0, width=3, value=2), launch, launch), EVERYTHING)
    assert next(iter(plan.expected.values())) == bytes([56, 56, 2, 21, 28, 35, 42, 49])


@settings(max_examples=60)
@given(WISHES)
def test_any_wishes_give_a_valid_program_that_keeps_to_its_bans(wishes):
    banned = Ban("hipMemcpyAsync", frozenset({("source", "pinned")}))
    plan = granted(wishes, EVERYTHING.without([banned, Ban("hipEventQuery")]))
    again = planned(plan.program, EVERYTHING)
    assert (again.steps, again.expected) == (plan.steps, plan.expected)
    for step in plan.steps:
        assert step.call.name != "poll-event"
        assert step.call.name != "copy-async" or not banned.conditions <= step.conditions


def test_a_stream_that_the_wait_for_the_device_misses_is_left_out(corpus):
    case = corpus.cases["hipDeviceSynchronize/waits-for-another-threads-stream"]
    steered = EVERYTHING.without(bans_for(case))
    for stream, is_allowed in ((0, True), (1, False)):
        steps = planned(numbered(fill(stream)), steered).steps
        assert any(step.call.name == "fill-async" for step in steps) == is_allowed
