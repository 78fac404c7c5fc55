"""What a device says that it lacks is skipped, and recorded as data."""

import pytest

from conformance.api import snapshots
from conformance.corpus import capabilities
from conformance.profiles.assess import assess
from conformance.profiles.profile import Profile, usage_of
from conformance.results.load import load_run
from tests.harness import report_of

pytestmark = pytest.mark.slow

ATTRIBUTES = next(t.values for t in snapshots.newest().types if t.name == "hipDeviceAttribute_t")


def denying(harness, attribute):
    return harness.preloading(
        f"""#include <dlfcn.h>
        extern "C" int hipDeviceGetAttribute(int* value, int attribute, int device) {{
          auto real = (decltype(&hipDeviceGetAttribute))dlsym(RTLD_NEXT, "hipDeviceGetAttribute");
          if (attribute != {ATTRIBUTES[attribute]}) return real(value, attribute, device);
          return *value = 0;
        }}"""
    )


def test_a_lacking_capability_skips_its_cases_with_a_field_that_says_so(harness, corpus):
    lacking = denying(harness, "hipDeviceAttributeCanMapHostMemory")
    junit = harness.folder / "junit.xml"
    chosen = ["--case=hipHostGetDevicePointer", "--case=hipMemset", f"--junitxml={junit}"]
    finished = harness.suite(*chosen, lacking, faults="hipHostGetDevicePointer:segfault")
    assert finished.status == 0, finished.text
    assert finished.run.shim.capabilities["mapped-host-memory"] is False
    assert finished.run.shim.capabilities["managed-memory"]
    assert "doubles" not in finished.run.shim.capabilities  # The model does not answer that.
    skipped = {r.id for r in finished.run.results if r.lacks == "mapped-host-memory"}
    cases = [case for case in corpus.cases.values() if case.id in finished.results]
    assert (
        skipped == {case.id for case in cases if "hipHostGetDevicePointer" in case.calls} != set()
    )
    assert load_run(junit) == finished.run
    assert "mapping of host memory" in report_of([junit], corpus)["README.md"]
    needs = usage_of(Profile(name="mine", required=("hipHostGetDevicePointer",)))
    assert assess(needs, finished.run).outlook == "blocked"


def test_a_case_that_does_not_compile_is_skipped_too(harness):
    case = """name = "own"
    requires = ["mapped-host-memory"]
    code = "OBSERVE(status, hipInit(no_such_name));"
    expect = { status = "hipSuccess" }"""
    own = [harness.cases("hipInit", case), "--case=hipInit/own"]
    assert harness.suite(*own).verdicts == {"hipInit/own": "build-error"}
    lacking = denying(harness, "hipDeviceAttributeCanMapHostMemory")
    assert harness.suite(*own, lacking).results["hipInit/own"].lacks == "mapped-host-memory"


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [("", "pass"), ("hipMallocManaged:refuse", "skipped"), ("hipMallocManaged:abort", "blocked")],
)
def test_a_capability_that_shims_deny_wrongly_is_tried_anyway(harness, fault, verdict):
    case = "hipPointerGetAttributes/managed-memory"
    lacking = denying(harness, "hipDeviceAttributeManagedMemory")
    found = harness.suite(f"--case={case}", lacking, faults=fault).results[case]
    assert found.verdict == verdict
    assert found.lacks == ("managed-memory" if verdict == "skipped" else "")


def test_every_array_and_texture_case_needs_images(corpus):
    own = [case for case in corpus.cases.values() if case.area in ("array", "texture")]
    assert {case.function for case in own if "images" not in case.requires} == {
        "hipCreateChannelDesc"
    }


def test_every_capability_is_needed_by_some_case(corpus):
    assert {name for c in corpus.cases.values() for name in c.requires} == set(capabilities.every())


def test_an_unknown_capability_is_refused(harness):
    case = 'name = "a"\nrequires = ["imags"]\ncode = "OBSERVE(s, hipInit(0));"\nexpect = { s = 0 }'
    assert harness.command("lint", harness.cases("hipInit", case)).refused("did you mean 'images'")
