"""`sabotage --arguments` finds the parameters that no case notices."""

import pytest
from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.owed import listed_reason
from conformance.probes.alterations import alterations
from conformance.records.model import Shim
from conformance.results.depth import (
    Depth,
    Reached,
    Tried,
    covered,
    joined,
    published_depths,
    read_depth,
)

pytestmark = pytest.mark.slow

FILL = """name = "own/{name}"
code = '''
DeviceBuffer buffer(8);
Stream stream;
{hold}
REQUIRE(hipMemsetAsync(buffer.data(), 7, 8, stream));
{look}
'''
expect = {{ seen = true }}"""
DRAINED = "REQUIRE(hipDeviceSynchronize());"
SHALLOW = FILL.format(
    name="shallow", hold="", look=f"{DRAINED} OBSERVE(seen, buffer.read()[3] == 7);"
)
DEEP = FILL.format(
    name="deep",
    hold="Gate gate(stream);",
    look="""std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const bool waited = buffer.is_blank();
    gate.open();
    REQUIRE(hipDeviceSynchronize());
    OBSERVE(seen, waited && buffer.read() == Bytes(8, 7));""",
)


@pytest.mark.parametrize(
    ("case", "noticed", "status"),
    [(SHALLOW, {"value"}, 1), (DEEP, {"dst", "value", "sizeBytes", "stream"}, 0)],
    ids=["shallow", "deep"],
)
def test_a_parameter_is_covered_only_if_a_case_notices_it(harness, case, noticed, status):
    own = [harness.cases("hipMemsetAsync", case), "--case=hipMemsetAsync/own"]
    finished = harness.command("sabotage", "--arguments", "--shim=builtin", *own, "--out=d.json")
    assert finished.status == status, finished.text
    tried = read_depth(harness.folder / "d.json").parameters
    assert {one.parameter for one in tried if one.noticed_by} == noticed and len(tried) == 4
    assert ("hipMemsetAsync(stream)" in finished.stdout) == ("stream" not in noticed)


def test_a_size_is_covered_only_once_it_has_been_given_each_hard_value(harness, corpus):
    odd = DEEP.replace("(8", "(99").replace(" 8,", " 99,")
    own = [harness.cases("hipMemsetAsync", SHALLOW, odd), "--case=hipMemsetAsync/own"]
    finished = harness.command("sabotage", "--arguments", "--shim=builtin", *own, "--out=d.json")
    lacking = "one, past-64-kib, past-64-mib, past-32-bits"
    assert f"never given: hipMemsetAsync(sizeBytes): {lacking}\n" in finished.stdout
    case = corpus.cases["hipMemset/sets-bytes"]
    tried = (Tried("hipMemset", "sizeBytes", case.id, case.fingerprint),)

    def is_covered(*measured):
        values = tuple(Reached("hipMemset", "sizeBytes", tuple(k.split())) for k in measured)
        depth = Depth(shim=Shim("test"), parameters=tried, values=values)
        return covered([depth], corpus)["hipMemset"]["sizeBytes"]

    assert not is_covered("odd past-a-warp")
    assert is_covered("odd past-a-warp", lacking.replace(",", ""))


def test_only_a_real_shim_and_an_unchanged_case_cover(harness, corpus):
    harness.command(
        "sabotage", "--arguments", "--shim=builtin", "--case=hipGetDevice", "--out=d.json"
    )
    model = read_depth(harness.folder / "d.json")
    real = replace(model, shim=replace(model.shim, model=False))
    aged = replace(
        real, parameters=tuple(replace(one, fingerprint="old") for one in real.parameters)
    )
    assert covered([model], corpus) == {}
    assert (
        covered([real], corpus)
        == covered([aged, real], corpus)
        == {"hipGetDevice": {"deviceId": True}}
    )
    assert covered([aged], corpus) == {"hipGetDevice": {"deviceId": False}}


def test_every_parameter_of_the_api_can_be_altered():
    for function in snapshots.functions().values():
        assert {way.position for way in alterations(function)} == set(
            range(len(function.parameters))
        )
    ways = [way.words for way in alterations(snapshots.functions()["hipMemset3DAsync"])]
    assert ways == [
        *("pitch reset", "xsize reset", "ysize reset", "zeroed"),
        *("width reset", "height reset", "depth reset", "another stream"),
    ]


@pytest.mark.exhaustive
def test_a_case_that_fails_alone_covers_nothing(harness):
    broken = SHALLOW.replace("== 7);", "== 8);").replace("own/shallow", "own/broken")
    own = [harness.cases("hipMemsetAsync", SHALLOW, broken), "--case=hipMemsetAsync/own"]
    harness.command("sabotage", "--arguments", "--shim=builtin", *own, "--out=d.json")
    tried = read_depth(harness.folder / "d.json").parameters
    assert {one.noticed_by for one in tried} == {"", "hipMemsetAsync/own/shallow"}


def test_what_is_published_as_covered_is_not_measured_again(harness):
    asked = ["sabotage", "--arguments", "--shim=builtin", "--case=hipGetDevice"]
    assert harness.command(*asked, "--uncovered").refused("nothing to sabotage")


def test_a_later_measurement_replaces_only_its_own_parameters():
    def depth(*tried):
        return Depth(shim=Shim("test"), parameters=tuple(Tried("hipFree", *one) for one in tried))

    found = joined(depth(("a", "case"), ("b", "")), depth(("b", "new"), ("c", "")))
    assert found == depth(("a", "case"), ("b", "new"), ("c", ""))


def test_each_parameter_that_no_case_noticed_has_a_reason():
    tried = [one for depth in published_depths() for one in depth.parameters]
    names = {f"{one.function}({one.parameter})" for one in tried}
    missed = names - {f"{one.function}({one.parameter})" for one in tried if one.noticed_by}
    assert missed and [name for name in missed if not listed_reason("uncovered", name)] == []
