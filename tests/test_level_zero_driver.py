"""The Level Zero driver for the CPU, through the real loader and on PoCL."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness import ROOT, STACKS, require

pytestmark = pytest.mark.slow

SOURCES = ROOT / "shims/level-zero-cpu/src"
DATA = ROOT / "tests/data/level_zero"
CHECKS = re.findall(r"^CHECK\((\w+)\)", (DATA / "checks.cpp").read_text(), re.MULTILINE)
VENDORS = Path(os.environ.get("OCL_ICD_VENDORS", STACKS / "pocl/etc/OpenCL/vendors"))
VALIDATION = {"ZE_ENABLE_VALIDATION_LAYER": "1", "ZE_ENABLE_PARAMETER_VALIDATION": "1"}


@pytest.fixture(scope="module")
def stack() -> None:
    require(Path("/usr/include/level_zero/ze_ddi.h").exists(), "Level Zero's headers and loader")
    require(Path("/usr/include/CL/cl.h").exists(), "OpenCL's headers and loader")
    require((VENDORS / "pocl.icd").exists(), "PoCL")
    require(shutil.which("clang-15") and shutil.which("llvm-spirv-15"), "a compiler for SPIR-V")


@pytest.fixture(scope="module")
def driver(stack: None, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("driver")
    compile_ = ["c++", "-std=c++17", "-O1", "-fPIC", "-pthread", "-c"]
    subprocess.run([*compile_, *SOURCES.glob("*.cpp")], cwd=folder, check=True)
    link = ["c++", "-shared", "-pthread", "-Wl,-z,nodelete", "-Wl,-Bsymbolic"]
    subprocess.run([*link, *folder.glob("*.o"), "-lOpenCL", "-odriver.so"], cwd=folder, check=True)
    return folder / "driver.so"


@pytest.fixture(scope="module")
def program(stack: None, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The program of checks, with the SPIR-V of its kernels beside it."""
    folder = tmp_path_factory.mktemp("checks")
    to_bitcode = ["clang-15", "-c", "-emit-llvm", "--target=spir64", "-cl-std=CL2.0", "-O0"]
    for source in DATA.glob("*.cl"):
        subprocess.run([*to_bitcode, source], cwd=folder, check=True)
        subprocess.run(["llvm-spirv-15", f"{source.stem}.bc"], cwd=folder, check=True)
    build = ["c++", "-std=c++17", "-pthread", DATA / "checks.cpp", "-lze_loader", "-ldl"]
    subprocess.run([*build, "-o", folder / "checks"], check=True)
    return folder / "checks"


def run(program: Path, driver: Path, check: str, **variables: str) -> tuple[int, str]:
    settings = {"ZE_ENABLE_ALT_DRIVERS": str(driver), "OCL_ICD_VENDORS": str(VENDORS)}
    settings |= {"POCL_KERNEL_CACHE": "0", "POCL_CACHE_DIR": str(program.parent / "pocl")}
    finished = subprocess.run(
        [program, check],
        cwd=program.parent,
        env=os.environ | settings | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )
    return finished.returncode, finished.stdout


@pytest.mark.parametrize("check", CHECKS)
def test_the_driver(program: Path, driver: Path, check: str) -> None:
    status, output = run(program, driver, check)
    assert status == 0, output


def test_the_validation_layer_can_stand_before_it(program: Path, driver: Path) -> None:
    status, output = run(program, driver, "a_module_with_imports_needs_linking", **VALIDATION)
    assert status == 0, output


def test_it_declines_without_an_opencl_device(program: Path, driver: Path, tmp_path: Path) -> None:
    status, output = run(program, driver, CHECKS[0], OCL_ICD_VENDORS=str(tmp_path))
    assert status == 1 and "zeInit" in output
