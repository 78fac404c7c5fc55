"""Shims as people have them. Each stand-in has the real one's layout, around a HIP of one call."""

import shutil
import subprocess

import pytest

from conformance.build import standalone
from conformance.build.compiler import Compiler
from conformance.cache import Cache
from conformance.toolchain.discover import discover
from tests.harness import require

HEADER = """#pragma once
typedef enum hipError_t { hipSuccess = 0 } hipError_t;
#ifdef __cplusplus
extern "C"
#endif
hipError_t hipGetDeviceCount(int* count);
"""
LIBRARY = 'extern "C" int hipGetDeviceCount(int* count) { return *count = 0; }'
# chipStar's hipcc adds the flags that share/.hipInfo records.
CHIPSTAR_HIPCC = """setting() { sed -n "s/^HIP_OFFLOAD_$1_OPTIONS=//p" "$HIP_PATH/share/.hipInfo"; }
for word; do shift; [ "$word" = -ferror-limit=0 ] || set -- "$@" "$word"; done
exec c++ "$@" $(setting COMPILE) $(setting LINK)"""
FIND_PACKAGE = "find_package/builds-a-host-program"


def write_headers(harness, include, *empty):
    for name in ("hip_runtime.h", "hip_runtime_api.h"):
        harness.write(f"{include}/hip/{name}", HEADER)
    for name in empty:
        harness.write(f"{include}/hip/{name}", "")


def write_chipstar(harness, name, library_folder, compile_options):
    root = harness.folder / name
    write_headers(harness, f"{name}/include", "spirv_hip.hh", "spirv_fixups.h")
    harness.script(f"{name}/bin/hipcc", CHIPSTAR_HIPCC)
    lib = root / library_folder
    lib.mkdir(exist_ok=True)
    command = ["c++", "-shared", "-fPIC", "-xc++", "-", "-o", lib / "libCHIP.so"]
    subprocess.run(command, input=LIBRARY.encode(), check=True)
    harness.write(
        f"{name}/share/.hipInfo",
        f"HIP_OFFLOAD_COMPILE_OPTIONS={compile_options}\n"
        f"HIP_OFFLOAD_LINK_OPTIONS=-L{lib} -lCHIP -Wl,-rpath,{lib}\n",
    )
    return root


@pytest.fixture
def build_tree(harness):
    """CMake copies the headers into the tree once, and the flags name those of the source."""
    source = harness.folder / "source"
    write_headers(harness, "source/HIP/include")
    harness.write("source/include/hip/spirv_fixups.h", "")
    harness.write("build/CMakeCache.txt", "")
    harness.write("build/hip-config.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/hip-targets.cmake)")
    options = f"-include {source}/include/hip/spirv_fixups.h -I{source}/include"
    options += f" -I{source}/HIP/include -I{harness.folder}/build/include"
    return write_chipstar(harness, "build", ".", options)


@pytest.fixture
def prefix(harness):
    fixups = harness.folder / "prefix/include/hip/spirv_fixups.h"
    return write_chipstar(harness, "prefix", "lib", f"-include {fixups}")


def compiler_for(shim, root):
    return Compiler(discover(shim, root, [], Cache()), Cache(), 1, lambda _: None)


def failure_of(shim, root):
    source = "#include <hip/hip_runtime.h>\n"
    return compiler_for(shim, root).object_file("test", lambda: source).failure


def linked_view(prefix, option):
    view = prefix.with_name("view")
    subprocess.run(["cp", option, prefix, view], check=True)
    return view


def test_a_build_tree_runs_and_owes_no_cmake_package(harness, build_tree):
    cases = ["--case=hipGetDeviceCount/links", f"--case={FIND_PACKAGE}"]
    finished = harness.suite(f"--shim-root={build_tree}", "--no-device", *cases, shim="chipstar")
    assert finished.status == 0, finished.text
    assert finished.verdicts == {"hipGetDeviceCount/links": "pass", FIND_PACKAGE: "skipped"}
    assert "build tree" in finished.results[FIND_PACKAGE].reason


def test_a_build_tree_follows_its_source(harness, build_tree):
    before = discover("chipstar", build_tree, [], Cache())
    harness.write("source/HIP/include/hip/hip_runtime_api.h", f"{HEADER}int hipAdded(void);\n")
    after = discover("chipstar", build_tree, [], Cache())
    assert before.identity != after.identity and before.headers_hash != after.headers_hash
    listed = harness.command("api", "--shim=chipstar", f"--shim-root={build_tree}")
    assert "hipAdded" in listed.stdout, listed.text


@pytest.mark.parametrize("option", ["-rs", "-rl"], ids=["symbolic", "hard"])
def test_a_prefix_of_links_owns_the_headers_that_they_lead_to(prefix, option):
    assert failure_of("chipstar", linked_view(prefix, option)) == ""


def test_a_prefix_follows_the_folders_that_it_links(harness, prefix):
    header = harness.write("elsewhere/devicelib/math.hh", "")
    (prefix / "include/hip/devicelib").symlink_to(header.parent)
    before = discover("chipstar", prefix, [], Cache()).identity
    header.write_text("// changed")
    assert discover("chipstar", prefix, [], Cache()).identity != before


def test_a_linked_cmake_package_is_the_shims_own(harness, prefix, corpus):
    require(shutil.which("cmake"), "CMake")
    package = f"""add_library(hip::host INTERFACE IMPORTED)
    target_include_directories(hip::host INTERFACE {prefix}/include)
    target_link_libraries(hip::host INTERFACE {prefix}/lib/libCHIP.so)"""
    config = harness.write("elsewhere/cmake/hip/hip-config.cmake", package)
    (prefix / "lib/cmake").symlink_to(config.parent.parent)
    settled = standalone.settle(corpus.cases[FIND_PACKAGE], compiler_for("chipstar", prefix), None)
    assert settled.verdict == "pass"


@pytest.mark.parametrize("other", ["other/include", "rocm/hip/include"])
def test_a_foreign_header_is_caught_through_links_too(harness, prefix, monkeypatch, other):
    write_headers(harness, other)
    monkeypatch.setenv("CPATH", str(harness.folder / other))
    failure = failure_of("chipstar", linked_view(prefix, "-rs"))
    assert f"{other}/hip/hip_runtime.h belongs to another HIP" in failure


def test_a_foreign_header_is_caught_in_a_build_tree(harness, build_tree, monkeypatch):
    write_headers(harness, "other")
    (harness.folder / "source/HIP/include/hip/hip_runtime.h").unlink()
    monkeypatch.setenv("CPATH", str(harness.folder / "other"))
    assert "other/hip/hip_runtime.h belongs to another HIP" in failure_of("chipstar", build_tree)


def test_only_a_build_tree_is_trusted_with_other_folders(harness):
    write_headers(harness, "other")
    root = write_chipstar(harness, "prefix", "lib", f"-I{harness.folder}/other")
    assert "belongs to another HIP" in failure_of("chipstar", root)
