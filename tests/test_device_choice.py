"""A run stays on the devices that it was given, and measures the one that it names."""

import pytest

from conformance.toolchain.definition import read_definition
from conformance.toolchain.diagnose import explain_no_device

pytestmark = pytest.mark.slow

ONE = "--case=hipInit/starts-the-runtime"
SHOWS_MASK = """name = "own"
visible = [1]
code = 'REQUIRE(hipInit(0)); OBSERVE(mask, getenv("HIP_VISIBLE_DEVICES"));'
expect = { mask = "shown by failing" }"""
LIKE_ROCM = 'extends = "builtin"\n[devices]\nmask_replaces = ["CUDA_VISIBLE_DEVICES"]'


@pytest.mark.parametrize(
    ("env", "device", "mask"),
    [
        ({}, 0, "1"),
        ({"CUDA_VISIBLE_DEVICES": "1,0"}, 0, "0"),
        ({"CUDA_VISIBLE_DEVICES": "1,0"}, 1, "1"),
        ({"CUDA_VISIBLE_DEVICES": "1,0", "HIP_VISIBLE_DEVICES": "0,1"}, 0, "1"),
    ],
)
def test_a_mask_is_narrowed_from_the_one_in_force(harness, env, device, mask):
    own = [harness.cases("hipInit", SHOWS_MASK), "--case=hipInit/own", f"--device={device}"]
    finished = harness.suite(*own, shim=harness.write("like-rocm.toml", LIKE_ROCM), env=env)
    assert finished.results["hipInit/own"].got == mask


def test_rocm_knows_which_mask_its_own_replaces():
    assert read_definition("rocm")[0].devices.mask_replaces == ("CUDA_VISIBLE_DEVICES",)


LIKE_CHIPSTAR = """extends = "builtin"
[devices]
backends = [{ name = "CPU", env = { TYPE = "cpu" } }]
displaced_by = { TYPE = ["NUMBER"] }
index_variable = "NUMBER"
# The script that plays the shim sets the model's own mask, which no real launcher would.
mask = "NO_MASK"
"""
REFUSES_BOTH = '[ -n "$TYPE" ] && [ -n "$NUMBER" ] && NUMBER=-1'
NEEDS_THE_TYPE = '[ -z "$TYPE" ] && NUMBER=-1'


def chosen(harness, rule, *arguments):
    launcher = harness.script("shim", f'{rule}\nHIP_VISIBLE_DEVICES=${{NUMBER:-0}} exec "$@"')
    shim = harness.write("like-chipstar.toml", LIKE_CHIPSTAR)
    return harness.suite(ONE, f"--launcher={launcher}", *arguments, shim=shim, env={"TYPE": "cpu"})


@pytest.mark.parametrize("rule", [REFUSES_BOTH, NEEDS_THE_TYPE])
def test_a_device_number_works_beside_the_users_own_device_type(harness, rule):
    finished = chosen(harness, rule, "--device=1")
    assert finished.status == 0, finished.text
    assert finished.run.shim.device == "Model device 1"
    assert chosen(harness, rule, "--device=2").refused("there is no device 2")


def test_a_number_that_counts_other_devices_is_refused(harness):
    rule = f'{REFUSES_BOTH}\n[ -z "$TYPE" ] && NUMBER=1'
    assert chosen(harness, rule, "--device=1").refused("NUMBER does not count the devices of CPU")


@pytest.mark.parametrize("value", ["", "-1"])
def test_a_mask_that_names_no_device_is_blamed(harness, value):
    finished = harness.suite(ONE, env={"HIP_VISIBLE_DEVICES": value})
    assert finished.refused(f"HIP_VISIBLE_DEVICES={value!r} hides every device")
    assert "unset" not in finished.text


def test_any_other_mask_is_only_mentioned(harness):
    finished = harness.suite(
        ONE, env={"HIP_VISIBLE_DEVICES": "0"}, faults="hipGetDeviceCount:refuse"
    )
    assert finished.refused("the shim sees no device", "HIP_VISIBLE_DEVICES='0'")
    assert "hides" not in finished.text and "unset" not in finished.text


def test_a_failed_set_up_shows_what_the_shim_printed(harness):
    talking = harness.preloading(
        '#include <cstdio>\nextern "C" int hipGetDeviceCount() { return puts("no firmware"); }'
    )
    finished = harness.suite(ONE, talking)
    assert finished.refused("no device") and "no firmware" in finished.text


@pytest.mark.parametrize(
    ("types", "advice"), [(["cpu"], "CHIP_DEVICE_TYPE=pocl"), (["cpu", "pocl"], "install one")]
)
def test_someone_who_has_pocl_is_not_told_to_install_it(types, advice):
    shim = read_definition("chipstar")[0]
    said = "\n".join(f"No OpenCL platforms found with devices of type {name}" for name in types)
    assert advice in explain_no_device(shim.devices, shim.hints, [], said, is_local=True).fix
