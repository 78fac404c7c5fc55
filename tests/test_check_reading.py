"""`check` reads all that a project compiles, or else gives no clean answer."""

import json

import pytest

from conformance.tools.check.scan import scan
from tests.harness import result, run_of

PEER = "void copy() { hipMemcpyPeer(a, 0, b, 1, 8); }\n"


def database(harness, *commands):
    entries = [{"file": line.split()[-1], "command": f"hipcc {line}"} for line in commands]
    return harness.write("compile_commands.json", json.dumps(entries))


def answer(harness, *arguments):
    run = harness.saved(run_of(result("hipFree/a", effect=True)))
    said = harness.command("check", *arguments, "--against", run, "--format=json")
    return json.loads(said.stdout)["runs"][0]


@pytest.mark.parametrize(
    "flags", ["-isystem far", "-isystemfar", "-idirafter far", "@outer.rsp", "-include far/peer.h"]
)
def test_a_header_is_found_however_the_command_reaches_it(harness, flags):
    harness.write("far/peer.h", PEER)
    harness.write("a.cpp", "#include <peer.h>\n")
    harness.write("outer.rsp", "@inner.rsp")
    harness.write("inner.rsp", '-I"far"')
    assert "hipMemcpyPeer" in scan([database(harness, f"{flags} a.cpp")], frozenset()).uses


def test_a_file_that_is_built_twice_is_read_both_ways(harness):
    harness.write("a.cpp", '#include "a.h"\n')
    harness.write("a.h", f"#if PEER\n{PEER}#endif\n")
    usage = scan([database(harness, "-DPEER=0 a.cpp", "-DPEER=1 a.cpp")], frozenset())
    assert "hipMemcpyPeer" in usage.uses and usage.files == 2


def test_a_database_whose_sources_are_all_missing_is_refused(harness):
    assert harness.command("check", database(harness, "gone.cpp")).refused("gone.cpp", "not read")


@pytest.mark.parametrize("other", ["gone.cpp", "@gone.rsp a.cpp"])
def test_one_file_that_was_not_read_keeps_the_answer_from_being_clean(harness, other):
    harness.write("a.cpp", "void end() { hipFree(p); }\n")
    assert answer(harness, database(harness, "a.cpp"))["outlook"] == "no known obstacle"
    assert answer(harness, database(harness, "a.cpp", other))["outlook"] == "not measured"


def test_a_folder_with_forwarding_headers_is_read(harness):
    for name in ("hip_runtime.h", "hip_runtime_api.h"):
        harness.write(f"src/{name}", f"#include <hip/{name}>\n")
    harness.write("src/a.cpp", PEER)
    assert "hipMemcpyPeer" in scan([harness.folder / "src"], frozenset()).uses


@pytest.mark.parametrize(
    ("header", "library"),
    [
        ("hipblas/hipblas.h", "hipblas"),
        ("hipcub/hipcub.hpp", "hipcub"),
        ("rocprim/block.hpp", "rocprim"),
    ],
)
def test_a_library_over_hip_is_needed_and_not_measured(harness, header, library):
    harness.write("src/a.cpp", f"#include <{header}>\nvoid end() {{ hipFree(p); }}\n")
    for found in (
        answer(harness, "src", "--save-profile=mine.toml"),
        answer(harness, "--workload=mine.toml"),
    ):
        assert (found["outlook"], found["findings"][0]["subject"]) == ("not measured", library)


def test_a_projects_own_folder_named_hip_is_not_taken_for_hips(harness):
    harness.write("hip/fasten.hpp", PEER)
    harness.write("a.cpp", '#include "hip/fasten.hpp"\n')
    usage = scan([database(harness, "a.cpp")], frozenset())
    assert list(usage.uses) == ["hipMemcpyPeer"]
