"""The Level Zero driver for the CPU, through the real loader and on PoCL."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import tomlkit

from conformance.build.compiler import Compiler
from conformance.build.driver import driver_variables
from conformance.support.cache import Cache
from conformance.toolchain.discover import discover
from tests.harness import ROOT, STACKS, require

pytestmark = pytest.mark.slow

DATA = ROOT / "tests/data/level_zero"
CHECKS = re.findall(r"^CHECK\((\w+)\)", (DATA / "checks.cpp").read_text(), re.MULTILINE)
VENDORS = STACKS / "pocl/etc/OpenCL/vendors"
VALIDATION = {"ZE_ENABLE_VALIDATION_LAYER": "1", "ZE_ENABLE_PARAMETER_VALIDATION": "1"}
SHIPPED = tomllib.loads((ROOT / "shims/chipstar-level0-cpu.toml").read_text())
LLVM = next((n for n in range(15, 30) if shutil.which(f"llvm-spirv-{n}")), None)


@pytest.fixture(scope="module", autouse=True)
def stack():
    require(Path("/usr/include/level_zero/ze_ddi.h").exists(), "Level Zero's headers and loader")
    require(Path("/usr/include/CL/cl.h").exists(), "OpenCL's headers and loader")
    require((VENDORS / "pocl.icd").exists(), "PoCL")
    require(shutil.which(f"clang-{LLVM}"), "a compiler for SPIR-V")


def shim_in(folder, **changed):
    """No package has chipStar, so the model stands in for it before the shipped driver."""
    own = {"extends": "builtin", "driver": SHIPPED["driver"] | changed, "hint": SHIPPED["hint"]}
    (folder / "over-the-driver.toml").write_text(tomlkit.dumps(own))
    return str(folder / "over-the-driver.toml")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    toolchain = discover(shim_in(tmp_path_factory.mktemp("driver")), None, (), Cache())
    return driver_variables(Compiler(toolchain, Cache(), 2, print))["ZE_ENABLE_ALT_DRIVERS"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The program of checks, with the SPIR-V of its kernels beside it."""
    folder = tmp_path_factory.mktemp("checks")
    to_bitcode = [f"clang-{LLVM}", "-c", "-emit-llvm", "--target=spir64", "-cl-std=CL2.0", "-O0"]
    for source in DATA.glob("*.cl"):
        subprocess.run([*to_bitcode, source], cwd=folder, check=True)
        subprocess.run([f"llvm-spirv-{LLVM}", f"{source.stem}.bc"], cwd=folder, check=True)
    build = ["c++", "-std=c++17", "-pthread", DATA / "checks.cpp", "-lze_loader", "-ldl"]
    subprocess.run([*build, "-o", folder / "checks"], check=True)
    return folder / "checks"


def run(program, driver, check, **variables):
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
def test_the_driver(program, driver, check):
    status, output = run(program, driver, check)
    assert status == 0, output


def test_the_validation_layer_can_stand_before_it(program, driver):
    status, output = run(program, driver, "a_module_with_imports_needs_linking", **VALIDATION)
    assert status == 0, output


def test_it_declines_without_an_opencl_device(program, driver, tmp_path):
    status, output = run(program, driver, CHECKS[0], OCL_ICD_VENDORS=str(tmp_path))
    assert status == 1 and "zeInit" in output
    (hint,) = (hint for hint in SHIPPED["hint"] if re.search(hint["match"], output))
    assert "PoCL" in hint["fix"]


def test_each_probe_gets_the_driver_from_source_and_from_a_bundle(harness, driver):
    shim, case = shim_in(harness.folder), "hipInit/has-the-driver"
    code = """FILE* file = fopen(getenv("ZE_ENABLE_ALT_DRIVERS"), "r");
OBSERVE(is_there, file != nullptr);"""
    own = harness.cases(
        "hipInit", f"name = 'has-the-driver'\ncode = '''{code}'''\nexpect.is_there = true"
    )
    assert harness.command("build", f"--shim={shim}", "--out=bundle", own).status == 0
    assert driver not in (harness.folder / "bundle/manifest.json").read_text()
    for finished in (
        harness.suite(own, f"--case={case}", shim=shim),
        harness.suite(own, f"--case={case}", "--bundle=bundle", shim=None),
    ):
        assert finished.verdicts[case] == "pass"
        assert finished.run.shim.emulated and "Intel's driver" in finished.run.shim.cannot_show
    assert driver in harness.command("repro", case, own, f"--shim={shim}").stdout


def test_the_doctor_names_a_missing_library(harness):
    shim = shim_in(harness.folder, link=["-shared", "-lOpenCL-absent"])
    assert harness.command("doctor", f"--shim={shim}").refused("ocl-icd-opencl-dev")
