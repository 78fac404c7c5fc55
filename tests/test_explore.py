"""`explore`, as a user runs it: on the sound model, and with faults planted over it."""

import re
import subprocess

import junitparser
import pytest

from benchmarks.planted import first_finding, launcher_for, planted_faults, planting_library
from tests.harness import result, run_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def library(tmp_path_factory, shared_cache):
    return planting_library(tmp_path_factory.mktemp("planted"))


def explore(harness, *arguments, programs=60, shim="--shim=builtin", **how):
    budget = ["--seed=1", f"--programs={programs}", "--processes=2"]
    return harness.command("explore", shim, *budget, *arguments, **how)


def findings(finished):
    return re.findall(
        r"^finding: (\w+)/explored/\w+: (.*), after (\d+) call", finished.stdout, re.M
    )


def outcomes(harness):
    (suite,) = junitparser.JUnitXml.fromfile(str(harness.folder / "explored/junit.xml"))
    return {case.name: [type(one).__name__ for one in case.result] for case in suite}


def test_the_sound_model_gives_no_finding_and_a_seed_gives_the_same_programs(harness):
    first, again = explore(harness, programs=150), explore(harness, programs=150)
    assert first.status == 0, first.text
    counts = [
        re.search(r"0 findings in 150 programs of (\d+) calls", f.stdout) for f in (first, again)
    ]
    assert counts[0][1] == counts[1][1]
    assert outcomes(harness) == {"explore/programs": []}


def test_a_planted_fault_becomes_a_program_and_a_case_that_show_it(harness, library):
    """The fault is no race, so that each attempt shows it."""
    planted = launcher_for("unaligned-fill-swaps-bytes", library)
    found = explore(harness, planted, programs=150)
    assert found.status == 1, found.text
    function, what, _ = findings(found)[0]
    assert what.startswith("wrong data")
    assert ["Failure"] in outcomes(harness).values()

    own = ["--cases=explored/cases", f"--case={function}/explored"]
    assert set(harness.suite(*own).verdicts.values()) == {"pass"}
    assert set(harness.suite(*own, planted).verdicts.values()) == {"fail"}
    assert harness.command("lint", "--cases=explored/cases").status == 0

    source = next((harness.folder / "explored").glob(f"{function}-*.cpp")).read_text()
    harness.write("repro.cpp", source)
    subprocess.run(
        re.search(r"^//   (.*)", source, re.M)[1], shell=True, cwd=harness.folder, check=True
    )
    assert subprocess.run(["./repro"], cwd=harness.folder).returncode == 0
    command = [*planted.partition("=")[2].split(), "./repro"]
    assert subprocess.run(command, cwd=harness.folder).returncode == 1


def test_work_that_overtakes_what_it_must_wait_for_is_found(library):
    """Which program shows a race is up to the scheduler, so the search goes on until one does."""
    _, line = first_finding("created-streams-never-block", library, seed=1, seconds=300)
    assert "wrong data" in line


def test_it_goes_on_after_a_finding_and_reports_each_fault_once(harness):
    faults = "hipMemsetD32Async:segfault,hipMemcpyDtoD:refuse,hipStreamDestroy:abort"
    found = findings(explore(harness, faults=faults, programs=120))
    assert sorted((function, what.split()[-1]) for function, what, _ in found) == [
        ("hipMemcpyDtoD", "hipErrorUnknown"),
        ("hipMemsetD32Async", "SIGSEGV"),
        ("hipStreamDestroy", "SIGABRT"),
    ]
    assert all(int(calls) <= 3 for *_, calls in found)


@pytest.mark.parametrize(
    ("fault", "said"), [("hang", "no end in time"), ("abort-at-exit", "SIGABRT at exit")]
)
def test_a_hang_and_a_bad_exit_are_findings(harness, fault, said):
    found = explore(harness, "--case-timeout=0.7", faults=f"hipHostRegister:{fault}", programs=8)
    ((function, what, calls),) = findings(found)
    assert (function, calls) == ("hipHostRegister", "1") and what.endswith(said)


ENDLESS_FILL = """
#include <unistd.h>
extern "C" int hipLaunchHostFunc(void* stream, void (*function)(void*), void* data);
extern "C" int hipMemsetD16Async(void*, unsigned short, size_t, void* stream) {
  return hipLaunchHostFunc(stream, [](void*) { pause(); }, nullptr);
}
"""


def test_work_that_never_ends_is_blamed_and_not_the_wait_for_it(harness):
    found = explore(harness, "--case-timeout=0.5", harness.preloading(ENDLESS_FILL), programs=25)
    assert {function for function, *_ in findings(found)} == {"hipMemsetD16Async"}, found.text


ONE_LOST_FILL = """
#include <dlfcn.h>
#include <sys/stat.h>
#include <cstddef>
extern "C" int hipMemsetD32(void* to, int value, size_t count) {
  const auto real = reinterpret_cast<decltype(&hipMemsetD32)>(dlsym(RTLD_NEXT, "hipMemsetD32"));
  static const bool is_unlucky = mkdir(FOLDER "/struck", 0700) == 0;
  return real(to, value + is_unlucky, count);
}
"""


def test_wrong_data_that_comes_only_once_is_a_finding(harness):
    race = harness.preloading(ONE_LOST_FILL.replace("FOLDER", f'"{harness.folder}"'))
    found = explore(harness, race, programs=150)
    assert found.status == 1 and "seen once" in found.stdout, found.text
    assert {what[:10] for _, what, _ in findings(found)} == {"wrong data"}
    assert not (harness.folder / "explored/not-seen-again").exists()


LENIENT_HOST_FUNCTION = """
#include <dlfcn.h>
extern "C" int hipLaunchHostFunc(void* stream, void (*function)(void*), void* data) {
  const auto real = (decltype(&hipLaunchHostFunc))dlsym(RTLD_NEXT, "hipLaunchHostFunc");
  return function ? real(stream, function, data) : 0;
}
"""


@pytest.mark.exhaustive
def test_an_invalid_call_that_is_accepted_becomes_a_case_that_shows_it(harness):
    lenient = harness.preloading(LENIENT_HOST_FUNCTION)
    found = explore(harness, lenient, programs=100)
    assert findings(found) == [
        ("hipLaunchHostFunc", "hipLaunchHostFunc gave hipSuccess for null-fn", "1")
    ]
    own = ["--cases=explored/cases", "--case=hipLaunchHostFunc/explored"]
    assert set(harness.suite(*own).verdicts.values()) == {"pass"}
    assert set(harness.suite(*own, lenient).verdicts.values()) == {"fail"}


@pytest.mark.parametrize("fault", ["kill", "lose-device"])
def test_the_machines_trouble_is_no_finding(harness, fault):
    found = explore(harness, faults=f"hipEventRecord:{fault}")
    assert found.status == 2 and not findings(found) and "Traceback" not in found.text
    assert outcomes(harness)["explore/programs"] == ["Error"]


def test_it_steers_round_what_a_run_or_a_baseline_knows(harness, corpus):
    case = next(c for c in corpus.cases.values() if c.function == "hipEventRecord" and c.basic)
    run = harness.saved(run_of(result(case.id, "crash")))
    baseline = harness.write("known.toml", f'[[known]]\ncases."{case.id}" = "crash: SIGABRT"')
    for known in (run, baseline):
        found = explore(harness, f"--known={known}", faults="hipEventRecord:abort")
        assert found.status == 0 and "Left out as broken: hipEventRecord." in found.stdout


def test_what_the_shim_lacks_is_left_out(harness):
    found = explore(harness, faults="hipEventQuery:unlinked", programs=20)
    assert found.status == 0 and re.search("Left out as absent: .*hipEventQuery", found.stdout)


def test_bad_input_is_refused(harness):
    assert explore(harness, "--known=nothing.json").refused("nothing.json")
    harness.write("taken", "a file")
    assert explore(harness, "--out=taken").refused("taken")


@pytest.mark.exhaustive
@pytest.mark.parametrize("fault", planted_faults())
def test_each_planted_fault_is_found(harness, library, fault):
    assert findings(explore(harness, launcher_for(fault, library), programs=5000))
