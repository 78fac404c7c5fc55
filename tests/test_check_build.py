"""`check --build`, with the compiler of the ROCm that is installed."""

import json
import shutil

import pytest

from conformance.profiles.usage import Usage
from conformance.tools.check.build.reach import keep_to, reached_in
from conformance.tools.check.scan import scan
from tests.harness import require

HEAD = "#include <hip/hip_runtime.h>\n"
DEVICE_CODE = """
define spir_kernel void @_Z6kernelPj(ptr %0) {
  call void @_Z6helperPj(ptr %0)
}
define void @_Z6helperPj(ptr %0) {
  call i32 @_Z9atomicAddPjj(ptr %0, i32 1)
}
define i32 @_Z9atomicAddPjj(ptr %0, i32 %1) {
  call i32 @_Z9atomicCASPjjj(ptr %0, i32 1, i32 1)
}
@llvm.compiler.used = appending global [1 x ptr] [ptr @_Z5neverf]
define float @_Z5neverf(float %0) {
  call float @_Z7erfinvff(float %0)
}
"""


@pytest.fixture
def check(harness):
    require(shutil.which("hipcc"), "ROCm")

    def checked(*commands):
        entries = [{"file": line[-1], "arguments": line} for line in commands]
        database = harness.write("project/compile_commands.json", json.dumps(entries))
        before = sorted(database.parent.rglob("*"))
        asked = ["--build", "--shim=rocm", "--offload-arch=gfx90a", "--format=json"]
        finished = harness.command("check", *asked, database)
        assert sorted(database.parent.rglob("*")) == before
        answer = json.loads(finished.stdout)
        findings = answer["runs"][0]["findings"]
        blocking = {f["subject"]: f for f in findings if f["outlook"] == "blocked"}
        assert finished.status == bool(blocking)
        return answer["uses"], blocking

    return checked


@pytest.mark.slow
def test_every_obstacle_is_reported_at_once_by_its_cause_and_nothing_is_run(harness, check):
    harness.write("project/odd $name/gone.h", "int f() { return hipNoSuchThing; }\n")
    harness.write("project/a.cpp", f"{HEAD}#include <gone.h>\nint g() {{ return hipNoSuchThing; }}")
    harness.write(
        "project/b.hip",
        f"{HEAD}__device__ int missing(int);\n__global__ void k(int* p) {{ *p = missing(*p); }}",
    )
    harness.write("project/c.cpp", f"{HEAD}#if __OPTIMIZE__\n#pragma clang __debug crash\n#endif\n")
    ran = harness.folder / "ran"
    hostile = [f"-DWORD=$(touch {ran})", f"-fplugin={ran}", "-o", "a.o"]
    compiler = str(harness.script("own-compiler", f"touch {ran}"))
    _, blocking = check(
        [compiler, *hostile, "-I", "odd $name", "a.cpp"], ["cc", "b.hip"], ["cc", "-O1", "c.cpp"]
    )
    assert blocking.keys() == {"hipNoSuchThing", "missing", "the compiler"}
    sites = [
        (s["file"].split("project/")[1], s["line"]) for s in blocking["hipNoSuchThing"]["sites"]
    ]
    assert sites == [("odd $name/gone.h", 1), ("a.cpp", 3)]
    assert "but not at -O0" in blocking["the compiler"]["what"]
    assert not ran.exists()


@pytest.mark.slow
def test_only_what_kernels_reach_is_held_against_the_run(harness, check):
    source = """template <typename T> __device__ T unused(T v) { return __shfl(v, 1); }
        __global__ void k(float* p) { *p = erff(*p); }"""
    harness.write("project/a.hip", HEAD + source)
    uses, blocking = check(["hipcc", "a.hip"])
    assert "erff" in uses and "__shfl" not in uses and not blocking


def test_the_compiled_overload_replaces_the_scans_guess(harness):
    source = "__global__ void k(Own* p) { atomicAdd(p->at(), 1); erfinvf(1); __popc(1); }"
    usage = scan([harness.write("a.hip", HEAD + source)], frozenset(["atomicAdd", "__popc"]))
    reached = reached_in(DEVICE_CODE)
    assert reached == {("atomicAdd", "unsigned")}
    keep_to(dict.fromkeys(reached, harness.folder), usage, macros={"__popc"})
    assert [way.conditions for way in usage.uses["atomicAdd"].ways] == [(("type", "unsigned"),)]
    assert "erfinvf" not in usage.uses and "__popc" in usage.uses


def test_nothing_is_dropped_while_a_file_did_not_compile():
    usage = Usage()
    usage.add("erfinvf", "function", None)
    keep_to({}, usage, macros=None)
    assert "erfinvf" in usage.uses


def test_it_needs_a_database_and_one_shim(harness):
    source = harness.write("a.hip", HEAD)
    assert harness.command("check", "--build", source).refused("one shim", "--shim")
    assert harness.command("check", "--build", "--shim=rocm", source).refused("compile_commands")
