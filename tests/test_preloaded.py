"""Probes under a preloaded library, as emulators and profilers have one."""

import pytest

from tests.harness import ROOT

pytestmark = pytest.mark.slow

IDLE = "hipStreamDestroy/idle"


def test_no_wrapped_function_is_called_before_its_library_is_ready(harness):
    wrapper = harness.preloading((ROOT / "tests/data/wraps_libc.cpp").read_text())
    chosen = [f"--case={IDLE}", "--case=hipMalloc/oversized-request"]
    finished = harness.suite(*chosen, wrapper, faults="hipStreamDestroy:segfault")
    assert finished.verdicts == {IDLE: "crash", "hipMalloc/oversized-request": "pass"}
    assert finished.results[IDLE].got == "SIGSEGV"


def test_a_crash_in_a_librarys_constructor_is_not_the_launchers(harness):
    dying = harness.preloading(
        """#include <cerrno>
        #include <cstring>
        __attribute__((constructor)) void die() {
          if (!strcmp(program_invocation_short_name, "probe")) *(volatile int*)0 = 1;
        }"""
    )
    finished = harness.suite(f"--case={IDLE}", dying)
    assert finished.refused("no device", "SIGSEGV before main")
    assert "launcher" not in finished.text.partition("Fix:")[0]


NESTED = "OBSERVE(status, hipSetDevice(device_attribute(hipDeviceAttributeIntegrated)));"
IN_A_LIST = "REQUIRE(hipSetDevice({device_attribute(hipDeviceAttributeIntegrated)}));" + NESTED
IN_A_THREAD = "in_thread([] { device_attribute(hipDeviceAttributeIntegrated); });" + NESTED


@pytest.mark.parametrize("code", [NESTED, IN_A_LIST, IN_A_THREAD])
def test_a_helper_that_fails_where_no_exception_may_pass_is_no_error(harness, code):
    case = 'name = "{}"\ncode = "{}"\nexpect = {{ status = "hipSuccess" }}'
    plain = "OBSERVE(status, hipSetDevice(0));"
    cases = [case.format("own/a", plain), case.format("own/b", code), case.format("own/c", plain)]
    own = [harness.cases("hipSetDevice", *cases), "--case=hipSetDevice/own"]
    finished = harness.suite(*own, "--launcher=env", faults="hipDeviceGetAttribute:refuse")
    assert list(finished.verdicts.values()) == ["pass", "blocked", "pass"]
    assert finished.blamed == {"hipDeviceGetAttribute"}


def test_a_call_has_not_acted_while_its_arguments_are_worked_out(harness):
    """A failing hipMemcpy is charged to the function under test once that has run."""
    code = "OBSERVE(status, hipSetDevice(DeviceBuffer(4).read<int>()[0]));"
    case = f'name = "own"\ncode = "{code}"\nexpect = {{ status = "hipSuccess" }}'
    refusing = harness.preloading(
        """#include <dlfcn.h>
        extern "C" int hipMemcpy(void* to, const void* from, unsigned long size, int kind) {
          auto real = (decltype(&hipMemcpy))dlsym(RTLD_NEXT, "hipMemcpy");
          return size == 1028 ? 1 : real(to, from, size, kind);
        }"""
    )
    own = [harness.cases("hipSetDevice", case), "--case=hipSetDevice/own"]
    assert harness.suite(*own, refusing).blamed == {"hipMemcpy"}
