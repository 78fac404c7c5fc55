"""What a fault may have done to the device, or to the next case of its process."""

import pytest

from tests.harness import threaded_shim

pytestmark = pytest.mark.slow

LEAVES_A_MARK = 'setenv("MARK", "1", 1);'


def broken_while_there_is(dead, harness):
    """Its copies are slow, so that checks of the device are far apart."""
    return harness.preloading(f"""#include <dlfcn.h>
    #include <unistd.h>
    extern "C" int hipMemcpy(void* to, const void* from, unsigned long size, int kind) {{
      usleep(100000);
      if (access("{dead}", F_OK) == 0) return 999;
      const auto real = reinterpret_cast<decltype(hipMemcpy)*>(dlsym(RTLD_NEXT, "hipMemcpy"));
      return real(to, from, size, kind);
    }}""")


def test_a_wrong_value_on_a_device_that_has_stopped_working_accuses_no_one(harness):
    dead = harness.folder / "dead"
    code = f'fclose(fopen("{dead}", "w")); OBSERVE(n, 0);'
    own = harness.cases("mine", f"name = 'wrong'\ncode = '{code}'\nexpect.n = 1")
    finished = harness.suite(own, "--case=mine", broken_while_there_is(dead, harness))
    assert finished.refused("the device stopped working")
    assert finished.verdicts == {"mine/wrong": "error"}


def test_an_error_code_in_a_brief_outage_accuses_no_one(harness):
    dead = harness.folder / "dead"
    outage = f'fclose(fopen("{dead}", "w")); OBSERVE(status, hipSetDevice(99));'
    own = harness.cases(
        "mine",
        "name = 'before'\ncode = 'OBSERVE(n, 0);'\nexpect.n = 1",
        f"name = 'during'\ncode = '{outage}'\nexpect.status = 'hipSuccess'",
        f"""name = 'then'\ncode = 'remove("{dead}"); OBSERVE(n, 0);'\nexpect.n = 1""",
    )
    options = "--case=mine", "--processes=1", broken_while_there_is(dead, harness)
    assert harness.suite(own, *options).verdicts["mine/during"] == "error"


def after_a_wrong_result(harness, first, expected):
    """Two cases of the kernel language. The second says whether it ran after the first."""
    usual = 'function = "__popc"\nglobals = "__global__ void idle() {}"'
    launch = "hipLaunchKernelGGL(idle, 1, 1, 0, 0);"
    own = harness.cases(
        "pair",
        f"name = 'own/a'\n{usual}\ncode = '{launch} {LEAVES_A_MARK} {first}'\nexpect.n = 1",
        f"""name = 'own/b'\n{usual}\ncode = '{launch} OBSERVE(n, !!getenv("MARK"));'
        expect.n = {expected}""",
    )
    verdicts = harness.suite(own, "--case=__popc/own", shim=threaded_shim(harness)).verdicts
    assert verdicts["__popc/own/a"] != "pass"
    return verdicts["__popc/own/b"]


def test_a_process_goes_on_after_a_kernel_that_only_computes_a_wrong_value(harness):
    assert after_a_wrong_result(harness, "OBSERVE(n, 0);", expected="true") == "pass"


@pytest.mark.parametrize("first", ["OBSERVE(n, 0);", "REQUIRE(hipSetDevice(99)); OBSERVE(n, 0);"])
def test_the_next_case_is_not_the_victim_of_a_wrong_result(harness, first):
    assert after_a_wrong_result(harness, first, expected="false") == "pass"


def test_a_process_ends_after_a_refused_call(harness):
    refused = "REQUIRE(hipSetDevice(99)); OBSERVE(n, 0);"
    assert after_a_wrong_result(harness, refused, expected="true") == "fail"
