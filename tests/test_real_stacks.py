"""The real stacks that registries have. There is no GPU, so they are compiled and linked."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance.api import snapshots
from conformance.api.device.parse import declarations, names_of
from conformance.api.model import parse_version
from conformance.run.options import Options
from conformance.run.session import open_builder
from conformance.support.cache import Cache
from conformance.support.data_files import SNAPSHOTS
from tests.harness import STACKS, require

pytestmark = pytest.mark.slow

ROCM = ["--shim=rocm", "--shim-root=/usr"]
CUDA = ["--shim=cuda", f"--shim-root={STACKS / 'hip-5.7/usr'}"]
SOME_UNITS = ["launch-ordering", "language-votes", "sweeps-event"]
VOTES_BEFORE_SM_70 = {"__all", "__any", "__ballot"}
UNLINKED_IN_5_2 = {
    "hipLaunchHostFunc",
    "hipGraphKernelNodeGetAttribute",
    "hipGraphKernelNodeSetAttribute",
    "hipTexRefGetMipMappedArray",
}


@pytest.fixture
def rocm():
    has_headers = Path("/usr/include/hip/amd_detail").is_dir()
    require(shutil.which("hipcc") and has_headers, "Debian's ROCm")


@pytest.fixture
def cuda(monkeypatch):
    require((STACKS / "cuda/bin/nvcc").exists() and (STACKS / "hip-5.7").exists(), "HIP over CUDA")
    monkeypatch.setenv("CUDA_PATH", str(STACKS / "cuda"))


def not_compiling(harness, shim):
    """The subjects of the cases that a stack cannot build, though it has the functions."""
    finished = harness.command("build", *shim, "--out=bundle")
    assert finished.status == 0, finished.text
    units = json.loads((harness.folder / "bundle/manifest.json").read_text())["units"].values()
    assert sum(len(program["case_ids"]) for unit in units for program in unit["programs"]) > 800
    return {
        case.partition("/")[0]
        for unit in units
        for case, found in unit["settled"].items()
        if found["verdict"] == "build-error" or "does not compile" in found.get("reason", "")
    }


@pytest.mark.exhaustive
def test_every_case_compiles_with_rocm(harness, rocm):
    # ROCm 5.2 lacks members of the groups, and the image instructions for this architecture.
    groups = {"thread_block", "thread_block_tile", "tiled_partition", "coalesced_group"}
    instructions = {
        "tex1DLod", "tex2DLod", "tex3DLod", "texCubemapLod", "texCubemapLayeredLod", "tex1DGrad",
        "tex2DGrad", "tex3DGrad", "tex1DLayeredGrad", "tex2DLayeredGrad", "tex2Dgather",
    }  # fmt: skip
    wrong_templates = {"tex2DLayered", "surfCubemapLayeredwrite"}
    assert not_compiling(harness, ROCM) == groups | instructions | wrong_templates


@pytest.mark.exhaustive
def test_every_case_compiles_over_cuda(harness, cuda):
    # These are faults of HIP 5.7's wrappers.
    integers_for_pointers = {
        "hipMemAddressFree", "hipMemAddressReserve", "hipMemGetAccess", "hipMemMap", "hipMemUnmap",
    }  # fmt: skip
    wrong_template = {"hipOccupancyMaxPotentialBlockSizeWithFlags"}
    faults = VOTES_BEFORE_SM_70 | integers_for_pointers | wrong_template
    without_operators = {"int2", "float4", "double3"}  # CUDA's vectors have none.
    assert not_compiling(harness, CUDA) == faults | without_operators


@pytest.mark.parametrize(
    ("stack", "root", "faults"),
    [
        ("rocm", Path("/usr"), set()),
        pytest.param(
            "cuda", STACKS / "hip-5.7/usr", VOTES_BEFORE_SM_70, marks=pytest.mark.exhaustive
        ),
    ],
)
def test_a_sample_of_the_units_compiles(request, corpus, stack, root, faults):
    request.getfixturevalue(stack)
    builder = open_builder(Options(shim=stack, shim_root=root), corpus, Cache(), print)
    units = [builder.unit(name) for name in SOME_UNITS]
    built = [case for unit in units for program in unit.programs for case in program.case_ids]
    settled = {case: found.verdict for unit in units for case, found in unit.settled.items()}
    assert len(built) > len(settled)  # These old headers lack the newer ways to launch.
    assert {corpus.cases[c].function for c in settled if settled[c] == "build-error"} == faults


def test_rocms_headers_give_the_committed_snapshot(harness, rocm):
    listed = json.loads(harness.command("api", *ROCM, "--json").stdout)
    snapshot = snapshots.at_or_below(parse_version(listed["version"]))
    assert [f["name"] for f in listed["functions"]] == [f.name for f in snapshot.functions]


DEVICE_HEADER = """
#define __device__ __attribute__((device))
typedef unsigned own_uint;
struct float2 {};
__device__ own_uint __popc(const own_uint x);
__device__ float modff(float x, float* __restrict part);
__device__ float __ocml_inner(float x);
float only_on_the_host(float x);
namespace detail { __device__ int hidden(); }
template <typename MaskT> __device__ int __any_sync(MaskT mask, int value);
"""


def test_clangs_tree_gives_the_public_device_names(harness, rocm):
    harness.write("amd_own.h", DEVICE_HEADER)
    source = harness.write("a.hip", '#include "amd_own.h"\n__device__ int elsewhere();')
    clang = next(Path("/usr/bin").glob("clang++-*"))
    flags = "-nogpuinc -nogpulib --cuda-device-only -fsyntax-only -Xclang -ast-dump=json"
    tree = json.loads(subprocess.check_output([clang, *flags.split(), source]))
    assert {
        name.name: ([one.parameters for one in name.overloads], name.documented)
        for name in names_of(declarations(tree), {"modff"})
    } == {
        "__any_sync": ([("unsigned long long", "int")], False),
        "__popc": ([("unsigned int",)], False),
        "float2": ([()], True),
        "modff": ([("float", "float *")], True),
    }


@pytest.mark.exhaustive
def test_rocms_headers_give_the_committed_device_snapshot(harness, rocm):
    listed = json.loads(harness.command("api", *ROCM, "--device", "--json").stdout)
    version = ".".join(listed["version"].split(".")[:2])
    kept = json.loads((SNAPSHOTS / f"device/rocm-{version}.json").read_text())
    assert [n["overloads"] for n in listed["names"]] == [n["overloads"] for n in kept["names"]]


def test_the_nvidia_wrappers_are_listed(harness, cuda):
    listed = harness.command("api", *CUDA).stdout
    assert "hipError_t hipMalloc(void** ptr, size_t size);" in listed


def test_rocm_without_a_device(harness, rocm):
    require(not Path("/dev/kfd").exists(), "a machine without an AMD GPU")
    assert harness.suite(*ROCM, shim="").refused("/dev/kfd is missing", "--no-device")
    finished = harness.suite(*ROCM, "--no-device", "-k", "links or no-device", shim="")
    assert finished.verdicts["hipGetDeviceCount/no-device"] == "pass"
    unlinked = {r.function for r in finished.run.results if r.verdict == "unlinked"}
    if finished.run.shim.hip_version.startswith("5.2"):
        assert unlinked == UNLINKED_IN_5_2
    assert "hipMalloc" not in unlinked


def test_headers_too_old_for_this_cuda_are_one_finding(harness, cuda):
    root = shutil.copytree(STACKS / "hip-5.7/usr/include", harness.folder / "old/include").parent
    wrappers = root / "include/hip/nvidia_detail/nvidia_hip_runtime_api.h"
    wrappers.write_text(wrappers.read_text().replace("cudaMemGetInfo", "cudaRemovedSince"))
    finished = harness.command("doctor", "--shim=cuda", f"--shim-root={root}")
    assert finished.refused("too old for this CUDA", "CUDA_PATH")
