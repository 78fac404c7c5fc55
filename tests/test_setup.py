"""A broken set-up gives one message with its fix, from a run and from the doctor alike."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.results.load import load_run
from conformance.run.flags import OF_A_SESSION
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.backends import backends_to_try
from conformance.toolchain.definition import Devices, read_definition
from conformance.toolchain.diagnose import explain_no_device
from conformance.toolchain.discover import discover
from tests.harness import ROOT

pytestmark = pytest.mark.slow

SHIM = """
library = ["{root}/lib/libhip_builtin.so"]
host_flags = ["-I{root}/include"]
[find.root]
what = "My HIP"
markers = ["include/hip/hip_runtime.h"]
variables = ["MY_HIP"]
[[compiler]]
command = ["{cxx}"]
compile = ["-I{root}/include"]
link = ["-L{root}/lib", "-Wl,--no-as-needed", "-lhip_builtin", "-Xlinker", "-rpath={root}/lib"]
"""
ONE = "--case=hipInit/starts-the-runtime"


@pytest.fixture
def installed(harness):
    """A shim of the user's own: a copy of the model, in a folder with a space and an accent."""
    root = harness.folder / "my hïp"
    shutil.copytree(discover("builtin", None, [], Cache()).root, root)
    harness.write("mine.toml", "kernels = false\n" + SHIM)
    return root


def both_refuse(harness, *words, shim="mine.toml", more=(), **how):
    assert harness.suite(ONE, *more, shim=shim, **how).refused(*words, "Fix:")
    assert harness.command("doctor", f"--shim={shim}", *more, **how).refused(*words, "Fix:")


def library(path, source, *flags):
    command = ["c++", "-shared", "-fPIC", "-xc++", "-", "-xnone", "-o", path, *flags]
    subprocess.run(command, input=source.encode(), check=True)


def test_a_shim_of_ones_own_works_and_is_not_served_stale(harness, installed):
    env = {"MY_HIP": installed}
    before = harness.suite(ONE, "--case=hipInit/links", shim="mine.toml", env=env)
    assert before.status == 0, before.text
    assert before.run.shim.name == "mine" and not before.run.shim.model
    header = installed / "include/hip/detail/api.h"
    header.write_text(header.read_text().replace("hipError_t hipInit(", "hipError_t gone("))
    after = harness.suite(ONE, "--case=hipInit/links", shim="mine.toml", env=env)
    assert set(after.verdicts.values()) == {"undeclared"}


def test_a_rebuilt_library_is_measured_anew_but_compiles_only_if_its_names_change(
    harness, installed
):
    names = ("hipGetDeviceCount", "hipGetLastError", "hipInit")

    def run_with(source):
        library(installed / "lib/libhip_builtin.so", source)
        chosen = ["--no-device", "--case=hipInit/links", "-vv"]
        return harness.suite(*chosen, shim="mine.toml", env={"MY_HIP": installed})

    functions = [f'extern "C" int {name}() {{ return 100; }}' for name in names]
    first = run_with("\n".join(functions))
    assert "[asking" in first.text and first.verdicts == {"hipInit/links": "pass"}
    mended = run_with("\n".join([*functions, "int inner() { return 1; }"]))
    assert "[asking" not in mended.text and "[compiling" not in mended.text
    assert mended.run.shim.library_hash != first.run.shim.library_hash
    assert run_with("\n".join(functions[:-1])).verdicts == {"hipInit/links": "unlinked"}


def test_a_shim_that_is_not_installed(harness, installed):
    both_refuse(harness, "My HIP was not found", "MY_HIP")
    both_refuse(harness, "is not My HIP", more=[f"--shim-root={harness.folder}"])


def test_no_compiler(harness):
    both_refuse(harness, "no C++ compiler", shim="builtin", env={"CXX": "no-such-compiler"})


def test_headers_that_do_not_compile(harness, installed):
    (installed / "include/hip/hip_runtime.h").write_text("this is no C++;")
    both_refuse(harness, "hip_runtime.h does not build", env={"MY_HIP": installed})


def test_a_missing_library(harness, installed):
    (installed / "lib/libhip_builtin.so").unlink()
    both_refuse(harness, "libhip_builtin.so is missing", env={"MY_HIP": installed})


def test_a_missing_indirect_library(harness, installed):
    needed = harness.folder / "libOpenCL.so.99"
    library(needed, "int driver() { return 0; }", "-Wl,-soname,libOpenCL.so.99")
    library(
        installed / "lib/libhip_builtin.so", "int driver(); int f() { return driver(); }", needed
    )
    needed.unlink()
    both_refuse(harness, "libOpenCL.so.99", "not found", env={"MY_HIP": installed})


def test_another_hips_headers_in_the_way(harness, installed):
    shutil.copytree(installed / "include", harness.folder / "other")
    shim = SHIM.replace('compile = ["-I{root}/include"]', 'compile = ["-isystem{root}/include"]')
    harness.write("mine.toml", shim)
    env = {"MY_HIP": installed, "CPATH": harness.folder / "other"}
    both_refuse(harness, "another HIP's headers are in the way", env=env)


def test_another_library_in_the_way(harness):
    library(harness.folder / "libhip_builtin.so", "")
    env = {"LD_LIBRARY_PATH": harness.folder}
    both_refuse(harness, "would load", "LD_LIBRARY_PATH", shim="builtin", env=env)


def test_a_mask_that_hides_everything(harness):
    env = {"HIP_VISIBLE_DEVICES": "-1"}
    both_refuse(harness, "HIP_VISIBLE_DEVICES='-1' hides", "--no-device", shim="builtin", env=env)


def test_a_device_that_does_no_work(harness):
    both_refuse(harness, "a copy does not arrive", shim="builtin", faults="hipMemcpy:hollow")


def test_an_architecture_mismatch(harness):
    table = 'flags = ["-DFOR_{arch}"]\ndefault = ["gfx1"]\nspare = ["gfx2", "gfx3"]'
    shim = harness.write("arch.toml", f'extends = "builtin"\n[architectures]\n{table}')
    words = ("built for gfx1", "the device is model", "--offload-arch")
    both_refuse(harness, *words, shim=shim, faults="hipMemcpy:hollow")


def test_a_wrong_platform_variable_is_pointed_out(harness):
    shim = harness.write("amd.toml", 'extends = "builtin"\nenv = { HIP_PLATFORM = "amd" }')
    finished = harness.command("doctor", f"--shim={shim}", env={"HIP_PLATFORM": "nvidia"})
    assert "HIP_PLATFORM is 'nvidia'" in finished.stdout and "HIP_PLATFORM=amd" in finished.stdout


def test_a_device_file_that_is_missing_or_not_permitted(harness, monkeypatch):
    devices = Devices(files=(str(harness.folder / "kfd"),))
    assert "kfd is missing" in explain_no_device(devices, [], [], "", is_local=True).line
    harness.write("kfd", "")
    monkeypatch.setattr("os.access", lambda *_: False)  # Root may open anything.
    assert "kfd is not permitted" in explain_no_device(devices, [], [], "", is_local=True).line


def test_chipstar_without_a_driver_is_explained():
    definition, _ = read_definition("chipstar")
    said = "CHIP error: hipErrorInitializationError (No OpenCL platforms found)"
    error = explain_no_device(definition.devices, definition.hints, [], said, is_local=True)
    assert "no OpenCL or Level Zero driver" in error.line


@pytest.mark.parametrize(
    ("shim", "environ", "names"),
    [
        ("chipstar", {}, ["Level Zero GPU", "OpenCL GPU", "OpenCL CPU", "OpenCL PoCL"]),
        ("chipstar", {"CHIP_BE": "opencl"}, ["OpenCL GPU", "OpenCL CPU", "OpenCL PoCL"]),
        ("chipstar", {"CHIP_DEVICE_TYPE": "cpu"}, ["OpenCL CPU"]),
        ("chipstar", {"CHIP_PLATFORM": "1"}, ["CHIP_BE=level0", "CHIP_BE=opencl"]),
        ("chipstar-level0", {}, ["Level Zero GPU"]),
        ("chipstar-opencl", {}, ["OpenCL GPU", "OpenCL CPU", "OpenCL PoCL"]),
    ],
)
def test_chipstars_back_ends_follow_the_users_variables(shim, environ, names):
    devices = read_definition(shim)[0].devices
    assert [backend.name for backend in backends_to_try(shim, devices, environ)] == names


def test_a_fixed_back_end_never_gives_way():
    devices = read_definition("chipstar-level0")[0].devices
    with pytest.raises(UserError, match="contradicts"):
        backends_to_try("chipstar-level0", devices, {"CHIP_BE": "opencl"})


def test_without_a_shim_only_the_fallback_takes_the_model(harness):
    nowhere = f"--shim-root={harness.folder}"
    stopped = harness.suite(ONE, nowhere, shim="")
    assert stopped.refused("no real shim works") and "chipstar: " in stopped.text


def test_a_failed_set_up_says_one_line_and_nothing_else(harness):
    for finished in (harness.suite(shim="chipstr"), harness.pytest("--shim=chipstr", "-n2")):
        assert finished.status == 2
        assert finished.text == "error: unknown shim 'chipstr'. Fix: did you mean 'chipstar'?\n"


def test_make_run_falls_back_to_the_model_and_says_why(harness):
    chosen = f"{ONE} --shim-root={harness.folder} -p no:cacheprovider"
    settings = [f"BIN={Path(sys.executable).parent}", f"OUT={harness.folder}", f"ARGS={chosen}"]
    command = ["make", "--old-file=.venv/installed", "run", *settings]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    for shim in ("chipstar", "cuda", "hip-cpu", "rocm"):
        assert f"\n  {shim}: " in done.stderr
    assert "builtin (a model" in done.stdout and "report/index.html" in done.stdout
    assert not re.search(
        r"\[compiling|device 0 of|skipped|session starts", done.stdout + done.stderr
    )
    assert load_run(harness.folder / "junit.xml").shim.model
    assert (harness.folder / "report" / "index.html").is_file()


def test_no_text_reaches_a_shell(harness, installed):
    trap = "$(touch pwned)"
    root = installed.rename(harness.folder / trap)
    assert harness.suite(f"--shim-root={root}", shim="mine.toml").refused("could hand to a shell")
    assert harness.suite(ONE, f"--launcher=env 'A={trap};touch pwned'").status == 0
    assert not list(Path(harness.folder).rglob("pwned"))


@pytest.mark.parametrize("command", ["run", "doctor", "sabotage"])
def test_every_command_that_opens_a_shim_takes_every_option(harness, command):
    shown = harness.command(command, "--help").stdout
    assert not [flag for flag in OF_A_SESSION if flag not in shown]


def test_the_doctor_looks_at_the_device_that_was_asked_for(harness):
    assert "Model device 1" in harness.command("doctor", "--shim=builtin", "--device=1").stdout
