"""The exit status and the verdicts are right, however pytest is driven."""

import pytest

from tests.harness import score

pytestmark = pytest.mark.slow

FAULT = "hipMalloc:wrong-code"
SOME = ["--case=hipMalloc", "--case=hipStreamQuery", "--case=hipEventQuery"]


@pytest.mark.parametrize("cases", [SOME, pytest.param([], marks=pytest.mark.exhaustive)])
def test_xdist_gives_the_serial_verdicts(harness, cases):
    finished = harness.pytest(*cases, "-n2")
    assert finished.status == 0, finished.text
    assert finished.run.results == harness.suite(*cases).run.results


@pytest.mark.exhaustive
def test_workers_that_share_no_folder_give_the_serial_verdicts(harness):
    serial = harness.suite("--case=hipMalloc/oversized-request", "--case=hipInit", faults=FAULT)
    folders = [harness.folder / name for name in "ab"]
    workers = [f"--tx=popen//chdir={f}//env:HIP_CONFORMANCE_CACHE={f}" for f in folders]
    cases = ["--case=hipMalloc/oversized-request", "--case=hipInit"]
    spread = harness.suite(*cases, "--dist=load", *workers, faults=FAULT)
    assert (spread.status, spread.verdicts) == (1, serial.verdicts), spread.text


@pytest.mark.parametrize("more", [[], ["-n2"]])
def test_stopping_at_the_first_failure_exits_1(harness, more):
    finished = harness.pytest(*SOME, "-x", *more, faults=FAULT)
    assert finished.status == 1, finished.text
    assert finished.blamed == {"hipMalloc"}


def test_k_selects_and_such_a_run_has_no_score(harness):
    finished = harness.pytest("-k", "hipMalloc/oversized-request")
    assert finished.verdicts == {"hipMalloc/oversized-request": "pass"}
    assert finished.status == 0 and score(finished.run) is None


def test_last_failed_reruns_only_the_failures(harness):
    first = harness.pytest(*SOME, faults=FAULT)
    again = harness.pytest(*SOME, "--lf")
    assert set(again.verdicts) == {result.id for result in first.run.results if result.is_fault}
    assert again.status == 0


@pytest.mark.parametrize("selection", [["-k", "no_such_case"], ["--case=hipLaunchKernelGGL"]])
def test_a_run_in_which_nothing_ran_is_never_green(harness, selection):
    assert harness.pytest(*selection).refused("no case ran")


def test_collecting_needs_no_shim(harness):
    finished = harness.command("run", "--collect-only", "-q", "--case=hipStreamDestroy/idle")
    assert finished.status == 0 and "::hipStreamDestroy/idle" in finished.stdout


def test_no_device_checks_links_and_no_device_behaviour_alone(harness):
    finished = harness.suite("--no-device", env={"HIP_VISIBLE_DEVICES": ""})
    assert finished.status == 0, finished.text
    assert finished.verdicts["hipMalloc/links"] == "pass"
    assert finished.verdicts["hipGetDeviceCount/no-device"] == "pass"
    assert finished.verdicts["hipMalloc/oversized-request"] == "skipped"
    assert score(finished.run) is None


@pytest.mark.parametrize(
    ("mask", "device", "name"),
    [("0,1", 1, "Model device 1"), ("1,0", 1, "Model device 0"), ("1", 0, "Model device 1")],
)
def test_device_counts_within_the_schedulers_mask(harness, mask, device, name):
    cases = ["--case=hipGetDeviceCount", "--case=hipDeviceGetPCIBusId"]
    finished = harness.suite(*cases, f"--device={device}", env={"HIP_VISIBLE_DEVICES": mask})
    assert finished.status == 0, finished.text
    assert (finished.run.shim.device, finished.run.shim.device_index) == (name, device)


def test_a_mask_is_never_widened(harness):
    env = {"HIP_VISIBLE_DEVICES": "1"}
    assert harness.suite("--device=1", env=env).refused("there is no device 1")
    look = "hipDeviceProp_t p; REQUIRE(hipGetDeviceProperties(&p, 0)); OBSERVE(name, p.name);"
    case = f'name = "sees"\nvisible = [0]\ncode = "{look}"\nexpect = {{ name = "Model device 1" }}'
    assert harness.suite(harness.cases("mask", case), "--case=mask", env=env).status == 0


@pytest.mark.parametrize("more", [[], ["-n2"]])
def test_processes_on_a_device_are_capped(harness, more):
    lock = harness.folder / "lock"
    launcher = harness.script(
        "one", f'mkdir {lock} || exit 9\n"$@"\nstatus=$?\nrmdir {lock}\nexit $status'
    )
    finished = harness.suite(*SOME, "--isolate", "--processes=1", f"--launcher={launcher}", *more)
    assert finished.status == 0, finished.text


def test_shards_merge_into_the_run_that_they_were_split_from(harness):
    shards = [harness.suite(*SOME, f"--shard={index}/2").path for index in (1, 2)]
    merged = harness.command("merge", *shards, "--out", out := harness.folder / "merged.json")
    merged.path = out
    assert merged.status == 0 and merged.results == harness.suite(*SOME).results


@pytest.mark.exhaustive
def test_shards_merge_into_the_serial_run(harness, full_run):
    shards = [harness.suite(f"--shard={index}/3").path for index in (1, 2, 3)]
    out = harness.folder / "merged.json"
    assert harness.command("merge", shards[0], "--out", out).refused("missing shards: 2/3, 3/3")
    merged = harness.command("merge", *shards, "--out", out)
    merged.path = out
    assert merged.status == 0 and merged.results == full_run.results
    assert score(merged.run) == score(full_run.run)


@pytest.mark.parametrize(
    ("words", "count"),
    [("hipinit/LINKS", 1), ("(hipInit/links or hipFree/links) and test_hip", 2)],
)
def test_k_chooses_as_it_does_elsewhere(harness, words, count):
    assert len(harness.suite("-k", words).results) == count


def test_k_can_leave_cases_out(harness):
    chosen = harness.suite("--case=hipInit/links", "--case=hipFree/links", "-k", "not hipFree")
    assert list(chosen.results) == ["hipInit/links"]
