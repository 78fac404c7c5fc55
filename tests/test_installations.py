"""Shims as people have them. Each stand-in has the real one's layout, around a HIP of one call."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.build import standalone
from conformance.build.compiler import Compiler
from conformance.build.model import Settled
from conformance.records.verdicts import Verdict
from conformance.run.options import Options
from conformance.run.session import open_builder
from conformance.support import processes
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.discover import discover
from tests.harness import Harness, require

pytestmark = pytest.mark.slow

HEADER = """#pragma once
typedef enum hipError_t { hipSuccess = 0 } hipError_t;
#ifdef __cplusplus
extern "C"
#endif
hipError_t hipGetDeviceCount(int* count);
"""
LIBRARY = 'extern "C" int hipGetDeviceCount(int* count) { return *count = 0; }'
WITHOUT_CLANG_FLAGS = """for word; do
  shift
  case $word in --offload-arch=* | -ferror-limit=0) ;; *) set -- "$@" "$word" ;; esac
done"""
# chipStar's hipcc adds the flags that share/.hipInfo records.
CHIPSTAR_HIPCC = f"""{WITHOUT_CLANG_FLAGS}
setting() {{ sed -n "s/^HIP_OFFLOAD_$1_OPTIONS=//p" "$HIP_PATH/share/.hipInfo"; }}
exec c++ "$@" $(setting COMPILE) $(setting LINK)"""
# AMD's takes its clang from HIP_CLANG_PATH, or else from ROCM_PATH, or else from its own prefix.
ROCM_HIPCC = 'exec "${HIP_CLANG_PATH:-${ROCM_PATH:-$HIP_PATH}/lib/llvm/bin}/clang++" "$@"'
FIND_PACKAGE = "find_package/builds-a-host-program"


def write_headers(harness, include, *empty):
    for name in ("hip_runtime.h", "hip_runtime_api.h"):
        harness.write(f"{include}/hip/{name}", HEADER)
    for name in empty:
        harness.write(f"{include}/hip/{name}", "")


def write_library(path):
    path.parent.mkdir(exist_ok=True)
    command = ["c++", "-shared", "-fPIC", "-xc++", "-", "-o", path]
    subprocess.run(command, input=LIBRARY.encode(), check=True)


def write_chipstar(harness, name, library_folder, compile_options):
    root = harness.folder / name
    write_headers(harness, f"{name}/include", "spirv_hip.hh", "spirv_fixups.h")
    harness.script(f"{name}/bin/hipcc", CHIPSTAR_HIPCC)
    lib = root / library_folder
    write_library(lib / "libCHIP.so")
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


def test_a_machine_without_make_is_no_fault_of_the_shim(prefix, corpus, monkeypatch, tmp_path):
    require(shutil.which("cmake"), "CMake")
    compiler = compiler_for("chipstar", prefix)
    (tmp_path / "cmake").symlink_to(shutil.which("cmake"))
    monkeypatch.setenv("PATH", str(tmp_path))
    settled = standalone.settle(corpus.cases[FIND_PACKAGE], compiler, None)
    assert settled == Settled(Verdict.SKIPPED, "make is not installed")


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


def write_rocm(harness, name, has_clang=True):
    write_headers(harness, f"{name}/include", "amd_detail/amd_hip_runtime.h")
    harness.write(f"{name}/lib/libamdhip64.so", "")
    harness.script(f"{name}/bin/hipcc", ROCM_HIPCC)
    if has_clang:
        harness.script(f"{name}/lib/llvm/bin/clang++", f"echo clang version of {name}")
    return harness.folder / name


def find_rocm(root=None):
    return discover("rocm", root, [], Cache())


@pytest.fixture
def only_on_path(monkeypatch):
    """Hides the machine's own ROCm and GPU."""
    return lambda *folders: monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))


@pytest.fixture
def venv(harness):
    """pip's ROCm lies in site-packages, and its hipcc in bin/ is only a starter."""
    root = write_rocm(harness, "venv/lib/site-packages/_rocm_sdk_devel")
    harness.script("venv/bin/hipcc", f'exec {root}/bin/hipcc "$@"')
    harness.script("venv/bin/rocm-sdk", f'[ "$*" = "path --root" ] && echo {root}')
    return harness.folder / "venv"


def test_rocm_from_pip_is_taken_in_the_order_of_path(harness, venv, only_on_path):
    system = write_rocm(harness, "system")
    only_on_path(venv / "bin", system / "bin")
    assert find_rocm().root.name == "_rocm_sdk_devel"
    only_on_path(system / "bin", venv / "bin")
    assert find_rocm().root == system


def test_rocm_from_pip_without_its_headers_is_not_passed_over_in_silence(
    harness, venv, only_on_path
):
    harness.script("venv/bin/rocm-sdk", "echo 'ERROR: no rocm[devel]' >&2; exit 1")
    system = write_rocm(harness, "system")
    only_on_path(venv / "bin", system / "bin")
    (note,) = find_rocm().notes
    assert "no rocm[devel]" in note and note.endswith(f"Took {system}")


def test_rocm_home_is_followed(harness, monkeypatch):
    monkeypatch.setenv("ROCM_HOME", str(write_rocm(harness, "home")))
    assert find_rocm().root.name == "home"


@pytest.fixture(scope="module")
def working_rocm(tmp_path_factory):
    """One that builds programs. The tests share it, and so its survey."""
    harness = Harness(tmp_path_factory.mktemp("working"))
    root = write_rocm(harness, "rocm")
    write_library(root / "lib/libamdhip64.so")
    own = f"-I{root}/include -L{root}/lib -lamdhip64"
    harness.script("rocm/lib/llvm/bin/clang++", f'{WITHOUT_CLANG_FLAGS}\nexec c++ "$@" {own}')
    return root


def test_probes_load_a_rocm_that_the_loader_does_not_know(harness, working_rocm):
    env = {"ROCM_HOME": working_rocm, "HIP_PATH": "/gone"}
    finished = harness.suite("--no-device", "--case=hipGetDeviceCount/links", shim="rocm", env=env)
    assert finished.verdicts == {"hipGetDeviceCount/links": "pass"}, finished.text
    # Without a device, the architecture makes no difference, and gets no note.
    why = "passed over HIP_PATH=/gone: there is no such folder"
    assert finished.stderr == f"note: rocm: {why}. Took {working_rocm}\n"


@pytest.mark.parametrize(
    ("tool", "variable", "value"),
    [
        ("llvm-amdgpu/bin/amdgpu-arch", "PATH", "llvm-amdgpu/bin"),
        ("llvm-amdgpu/bin/amdgpu-arch", "HIP_CLANG_PATH", "llvm-amdgpu/bin"),
        ("rocminfo/bin/rocm_agent_enumerator", "PATH", "rocminfo/bin"),
        ("rocminfo/bin/rocm_agent_enumerator", "ROCMINFO_PATH", "rocminfo"),
    ],
)
def test_spacks_split_prefixes_detect_the_gpu(
    harness, monkeypatch, only_on_path, tool, variable, value
):
    only_on_path(harness.folder)
    monkeypatch.setenv("ROCM_PATH", str(write_rocm(harness, "hip", has_clang=False)))
    assert find_rocm().has_default_architectures
    harness.script(tool, "echo 'warning: 2 nodes are not GPUs' >&2; echo gfx000; echo gfx942")
    monkeypatch.setenv(variable, str(harness.folder / value))
    found = find_rocm()
    assert found.architectures == ("gfx942",)
    assert not found.has_default_architectures and not found.notes


def test_a_default_architecture_is_pointed_out(harness, working_rocm, corpus, capsys):
    shim = harness.write("rocm.toml", 'extends = "rocm"\narchitectures.detect = []')
    options = Options(shim=str(shim), shim_root=working_rocm)
    open_builder(options, corpus, Cache(), lambda _: None)
    assert "builds for gfx90a. For another, give --offload-arch" in capsys.readouterr().err
    open_builder(replace(options, architectures=("gfx90a",)), corpus, Cache(), lambda _: None)
    assert capsys.readouterr().err == ""


def test_a_stale_rocm_path_stops_only_the_search_for_rocm(harness, prefix, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", "/no/such/rocm")
    with pytest.raises(UserError, match=r"ROCM_PATH is '/no/such/rocm', but .* no such folder"):
        find_rocm()
    assert find_rocm(write_rocm(harness, "given")).compiler_version == "clang version of given"
    bare = write_rocm(harness, "bare", has_clang=False)
    assert "/no/such/rocm" not in find_rocm(bare).compiler_version
    monkeypatch.setenv("HIP_PATH", str(prefix))
    assert discover("chipstar", None, [], Cache()).root == prefix


def test_only_hip_path_may_name_another_shim_in_silence(harness, prefix, monkeypatch):
    monkeypatch.setenv("ROCM_HOME", str(write_rocm(harness, "rocm")))
    monkeypatch.setenv("HIP_PATH", str(prefix))
    assert find_rocm().notes == ()
    monkeypatch.setenv("ROCM_PATH", str(prefix))
    assert f"passed over ROCM_PATH={prefix}" in find_rocm().notes[0]


def test_a_stale_variable_is_named_when_nothing_is_found(harness):
    place = '[find.root]\nwhat = "Mine"\nvariables = ["MINE"]\nfolders = []'
    shim = harness.write("mine.toml", f'extends = "hip-cpu"\n{place}')
    finished = harness.command("doctor", f"--shim={shim}", env={"MINE": "/gone"})
    assert finished.refused("Mine was not found", "MINE=/gone", "no such folder")


def test_a_given_root_keeps_to_its_own_clang(harness, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", str(write_rocm(harness, "old")))
    assert find_rocm(write_rocm(harness, "new")).compiler_version == "clang version of new"


def test_a_clang_from_outside_is_taken_and_pointed_out(harness, monkeypatch):
    root = write_rocm(harness, "new")
    monkeypatch.setenv("HIP_CLANG_PATH", str(root / "lib/llvm/bin"))
    assert find_rocm(root).notes == ()
    monkeypatch.setenv("HIP_CLANG_PATH", str(write_rocm(harness, "old") / "lib/llvm/bin"))
    found = find_rocm(root)
    assert found.compiler_version == "clang version of old" and "HIP_CLANG_PATH=" in found.notes[0]


def test_a_runtime_that_was_built_alone_borrows_a_clang_and_says_so(harness, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", str(write_rocm(harness, "whole")))
    found = find_rocm(write_rocm(harness, "runtime", has_clang=False))
    assert found.compiler_version == "clang version of whole"
    assert "no compiler of its own" in found.notes[0]


def test_debians_rocm_keeps_to_its_own_clang(harness, monkeypatch):
    require(shutil.which("hipcc") and Path("/usr/include/hip/amd_detail").is_dir(), "Debian's ROCm")
    monkeypatch.setenv("ROCM_PATH", str(write_rocm(harness, "other")))
    assert failure_of("rocm", Path("/usr")) == ""


def test_no_probe_of_chipstar_gets_a_cache_of_kernels(prefix, monkeypatch):
    monkeypatch.setenv("CHIP_MODULE_CACHE_DIR", "/var/cache/chipstar")
    toolchain = discover("chipstar", prefix, [], Cache())
    shown = processes.run(["env"], env=toolchain.env).output.splitlines()
    assert {"CHIP_MODULE_CACHE_DIR=", "POCL_KERNEL_CACHE=0"} <= set(shown)


def test_a_run_records_how_chipstar_compiles_kernels(harness, prefix):
    env = dict.fromkeys(["CHIP_JIT_FLAGS", "CHIP_LAZY_JIT", "CHIP_OCL_USE_ALLOC_STRATEGY"], "x")
    arguments = [f"--shim-root={prefix}", "--no-device", "--case=hipGetDeviceCount/links"]
    assert harness.suite(*arguments, shim="chipstar", env=env).run.environment == env


@pytest.mark.parametrize("folder", ["lib64", "lib/x86_64-linux-gnu", "targets/x86_64-linux/lib"])
def test_nvrtc_is_linked_and_carried_from_each_layout_of_cuda(harness, monkeypatch, folder):
    write_headers(harness, "hip/include", "nvidia_detail/nvidia_hip_runtime_api.h")
    harness.script("cuda/bin/nvcc", "echo release 12.6")
    names = ["libnvrtc.so.12", "libnvrtc-builtins.so.12.6"]
    for name in ("libcudart_static.a", "libnvrtc.so", *names):
        library = harness.write(f"cuda/{folder}/{name}", "")
    monkeypatch.setenv("CUDA_PATH", str(harness.folder / "cuda"))
    toolchain = discover("cuda", harness.folder / "hip", ["sm_90"], Cache())
    assert {"-lnvrtc", f"-L{library.parent}"} <= set(toolchain.libraries)
    assert [path.name for path in toolchain.carried] == names
