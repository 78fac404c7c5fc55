import os
import shlex
import shutil
import subprocess

import pytest

from tests.harness import require
from tests.slurm import AS_LOCALHOST, one_node_slurm

pytestmark = pytest.mark.slow

IDLE = "hipStreamDestroy/idle"
CASES = [f"--case={IDLE}", "--case=hipMalloc/oversized-request"]


@pytest.fixture(scope="module")
def slurm():
    require(shutil.which("slurmctld") and os.geteuid() == 0, "Slurm, and root to start it")
    with one_node_slurm() as env:
        yield env


def srun(*options):
    return "--launcher=" + shlex.join([*AS_LOCALHOST, "srun", "-n1", *options])


def test_under_slurm_each_ending_gets_its_verdict(harness, slurm):
    cases = {
        "hipStreamDestroy:segfault": (IDLE, "crash"),
        "hipDeviceTotalMem:hang": ("hipDeviceTotalMem/bad-ordinal", "timeout"),
        "hipDeviceGetName:exit": ("hipDeviceGetName/bad-ordinal", "crash"),
        "hipDeviceGetUuid:kill": ("hipDeviceGetUuid/bad-ordinal", "error"),
        "hipMalloc:noise": ("hipMalloc/oversized-request", "pass"),
    }
    chosen = [f"--case={case}" for case, _ in cases.values()]
    finished = harness.suite(
        *chosen, srun("--label"), "--case-timeout=3", faults=",".join(cases), env=slurm
    )
    assert finished.verdicts == dict(cases.values()), finished.text
    assert finished.results[IDLE].got == "SIGSEGV"


def test_time_in_slurms_queue_is_not_case_time(harness, slurm):
    # Each probe finds the node taken, for longer than a case may last.
    block = shlex.join(
        [*AS_LOCALHOST, "sbatch", "-Q", "--exclusive", "-o/dev/null", "--wrap=sleep 2"]
    )
    queued = f'case $1 in env) ;; *) {block};; esac\nexec {shlex.join(AS_LOCALHOST)} srun -n1 "$@"'
    launcher = f"--launcher={harness.script('queued', queued)}"
    finished = harness.suite(CASES[1], launcher, "--case-timeout=1", env=slurm)
    assert finished.status == 0, finished.text
    subprocess.run(["scancel", "--user=root"], env=os.environ | slurm, check=True)


def test_slurm_refusing_the_job_blames_no_shim(harness, slurm):
    finished = harness.suite(*CASES, srun("--partition=none"), env=slurm)
    assert finished.refused("the launcher", "cannot start a probe")
    assert "partition" in finished.text


def test_a_launcher_that_fails_halfway_is_an_error(harness):
    body = f"""case $1 in env) exec "$@";; esac
    read -r request
    [ "$request" = {IDLE} ] && exit 1
    (echo "$request"; cat) | "$@" """
    finished = harness.suite(*CASES, f"--launcher={harness.script('fragile', body)}")
    assert finished.verdicts == {IDLE: "error", "hipMalloc/oversized-request": "pass"}
    assert finished.status == 2 and not finished.blamed


def test_a_launcher_that_is_missing_or_runs_nothing(harness):
    assert harness.suite("--launcher=no-such-launcher").refused("no-such-launcher", "not found")
    assert harness.suite("--launcher=true").refused("cannot start a probe")


@pytest.mark.parametrize("launcher", ["mpiexec.mpich -n 1", "valgrind -q"])
def test_other_real_launchers_change_no_verdict(harness, launcher):
    require(shutil.which(launcher.split()[0]), launcher)
    cases = {
        "hipStreamDestroy:segfault": (IDLE, "crash"),
        "hipDeviceGetName:exit": ("hipDeviceGetName/bad-ordinal", "crash"),
        "hipDeviceGetUuid:kill": ("hipDeviceGetUuid/bad-ordinal", "error"),
        "hipMalloc:noise": ("hipDeviceGetPCIBusId/mask/selects-the-named-device", "pass"),
    }
    chosen = [f"--case={case}" for case, _ in cases.values()]
    finished = harness.suite(*chosen, f"--launcher={launcher}", faults=",".join(cases))
    assert finished.verdicts == dict(cases.values()), finished.text


@pytest.mark.parametrize("feed", ['text=$(cat); echo "$text"', "true"])
def test_a_launcher_that_holds_or_drops_the_input_is_at_fault(harness, feed):
    """As `flux run` without -u, which passes nothing on until the input ends."""
    launcher = harness.script("holding", f'case $1 in env) exec "$@";; esac\n({feed}) | "$@"')
    finished = harness.suite(*CASES, f"--launcher={launcher}", "--case-timeout=1")
    assert finished.refused("the launcher", "standard input", "-u")
    assert "no device" not in finished.text


@pytest.mark.parametrize("change", ["-u BACK_END", "BACK_END=cpu", "-u HIP_PROBE_CHECK"])
def test_a_launcher_must_pass_our_variables_on(harness, change):
    backend = '{ name = "GPU", env = { BACK_END = "gpu" } }'
    shim = harness.write("gpu.toml", f'extends = "builtin"\ndevices.backends = [{backend}]')
    finished = harness.suite(*CASES, f"--launcher=env {change}", shim=shim, env={"KEY": "hunter2"})
    assert finished.refused("the launcher", "drops or changes") and "hunter2" not in finished.text


def test_probes_that_land_on_different_devices_give_no_verdicts(harness):
    body = """case $1 in env) exec "$@";; esac
    echo >> turns
    HIP_VISIBLE_DEVICES=$(($(wc -l < turns) / 4 % 2)) exec "$@" """
    finished = harness.suite(*CASES, "--isolate", f"--launcher={harness.script('spread', body)}")
    assert finished.refused("different devices", "--overlap")


def test_a_launcher_starts_in_a_folder_that_other_nodes_have(harness):
    """The far node has the cached programs, but not this run's own folder."""
    require(shutil.which("mpiexec.mpich"), "MPICH")
    body = f'pwd >> {harness.folder}/folders; HIP_PROBE_FOLDER=/absent exec mpiexec.mpich -n 1 "$@"'
    finished = harness.suite(*CASES, f"--launcher={harness.script('far', body)}")
    assert finished.status == 0, finished.text
    assert set((harness.folder / "folders").read_text().splitlines()) == {str(harness.folder)}
