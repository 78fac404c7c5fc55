"""A run that is killed, signalled or starved loses nothing, and leaves nothing behind."""

import contextlib
import random
import resource
import secrets
import signal
import time
from pathlib import Path

import pytest

from conformance.results.journal import journal_path
from conformance.results.load import load_run
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from tests.harness import eventually, score

pytestmark = pytest.mark.slow

CASES = [f"--case={name}" for name in ("hipMalloc", "hipEventQuery", "hipInit", "hipFree")]
SLOWLY = [*CASES, "--processes=2"]
FAULTS = "hipMalloc:wrong-code,hipEventDestroy:slow"


def journalled(path):
    journal = journal_path(path)
    return journal.read_bytes().count(b"\n") - 1 if journal.exists() else -1


def processes_with(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            found += [path.parent.name] * (marker.encode() in path.read_bytes())
    return found


def hung_run(harness, *arguments, fault="hang-ignoring-term"):
    """A run with some results, and one case that will not end."""
    path, marker = harness.folder / "run.json", secrets.token_hex()
    cases = ["--case=hipInit", "--case=hipStreamDestroy/idle", "--case-timeout=500"]
    process = harness.start(
        *["run", "--shim=builtin", f"--results={path}", *cases, *arguments],
        faults=f"hipStreamDestroy:{fault}",
        env={"MARKER": marker},
    )
    eventually(lambda: journalled(path) >= 4, seconds=200)
    return process, path, marker


@pytest.mark.parametrize("kills", [1, pytest.param(20, marks=pytest.mark.exhaustive)])
def test_runs_killed_at_random_moments_resume_to_the_uninterrupted_one(harness, kills):
    whole = harness.suite(*SLOWLY, faults=FAULTS)
    dice, interrupted = random.Random(6), 0
    for number in range(kills):
        path = harness.folder / f"killed-{number}.json"
        process = harness.start(
            "run", "--shim=builtin", f"--results={path}", *SLOWLY, faults=FAULTS
        )
        progress = dice.randrange(-1, len(whole.results) - 3)
        eventually(lambda: journalled(path) >= progress or process.poll() is not None)  # noqa: B023
        time.sleep(dice.uniform(0, 0.03))
        process.kill()
        process.communicate()
        interrupted += not path.exists()
        resumed = harness.suite(*SLOWLY, "--resume", path=path, faults=FAULTS)
        assert (resumed.status, resumed.run.results) == (1, whole.run.results)
        assert not journal_path(path).exists()
    assert interrupted >= kills / 2


def test_resuming_repeats_no_work_and_refuses_another_run(harness):
    log = harness.folder / "requests"
    spy = harness.script("spy", f'case $1 in env) exec "$@";; esac\ntee -a {log} | "$@"')
    first = harness.suite("--case=hipInit", f"--launcher={spy}")
    assert "hipInit/starts-the-runtime" in log.read_text()
    log.unlink()
    again = harness.suite("--case=hipInit", f"--launcher={spy}", "--resume", path=first.path)
    assert again.status == 0 and "hipInit/" not in log.read_text()
    assert harness.suite("--case=hipFree", "--resume", path=first.path).refused("cannot resume")


@pytest.mark.parametrize("more", [[], ["-n2"]])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_still_writes_both_files_marked_incomplete(harness, number, more):
    junit = harness.folder / "junit.xml"
    process, path, marker = hung_run(harness, f"--junitxml={junit}", *more)
    process.send_signal(number)
    process.communicate(timeout=100)
    assert process.returncode >= 2
    for run in (load_run(path), load_run(junit)):
        assert not run.complete and len(run.results) >= 4 and score(run) is None
        assert not any(result.is_fault for result in run.results)
    assert harness.command("baseline", path).refused("incomplete")
    eventually(lambda: not processes_with(marker))


@pytest.mark.parametrize("more", [[], ["-n2"]])
def test_no_probe_outlives_a_killed_run(harness, more):
    process, _, marker = hung_run(harness, *more)
    process.kill()
    process.wait()
    eventually(lambda: not processes_with(marker), seconds=30)
    process.communicate()


def test_neither_a_forked_child_nor_a_core_file_is_left(harness, shared_cache):
    marker, limit = secrets.token_hex(), resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (limit[1], limit[1]))
    look = "rlimit r; getrlimit(RLIMIT_CORE, &r); (void)hipInit(0); OBSERVE(size, r.rlim_cur);"
    harness.write("own/helpers/rlimit.h", "#include <sys/resource.h>\n")
    own = harness.cases("core", f'name = "off"\ncode = "{look}"\nexpect = {{ size = 0 }}')
    try:
        finished = harness.suite(own, "--case=core", faults="hipInit:fork", env={"MARKER": marker})
    finally:
        resource.setrlimit(resource.RLIMIT_CORE, limit)
    assert finished.status == 0, finished.text
    assert not processes_with(marker)


@pytest.mark.exhaustive
def test_two_cold_runs_share_a_cache_that_a_killed_build_and_damage_cannot_poison(harness):
    cache = harness.folder / "cold cache"
    arguments = ["run", "--shim=builtin", "--case=hipInit/starts-the-runtime"]
    env = {"HIP_CONFORMANCE_CACHE": cache}
    killed = harness.start(*arguments, env=env)
    eventually(lambda: list(cache.glob("scratch/*/entry/include")))
    killed.kill()
    killed.communicate()
    pair = [harness.start(*arguments, env=env) for _ in range(2)]
    outputs = [process.communicate() for process in pair]
    assert [process.returncode for process in pair] == [0, 0], outputs
    assert "compiling" not in harness.command(*arguments, env=env).text
    for program in cache.glob("entries/*/probe"):
        program.write_bytes(b"damaged")
    assert harness.command(*arguments, env=env).status == 0


def test_a_full_disk_is_an_error_that_is_not_kept(harness):
    full = harness.write("full", "")
    fail = f'if [ -e {full} ] && grep -qs mine/case unit.cpp; then echo "No space left on device"'
    env = {"CXX": harness.script("c++", f'{fail}; exit 1; fi\nexec c++ "$@"')}
    case = 'name = "case"\ncode = "OBSERVE(s, hipInit(0));"\nexpect = { s = "hipSuccess" }'
    arguments = [harness.cases("mine", case), "--case=mine"]
    starved = harness.suite(*arguments, env=env)
    assert starved.refused("No space left") and starved.verdicts == {"mine/case": "error"}
    full.unlink()
    assert harness.suite(*arguments, env=env).verdicts == {"mine/case": "pass"}


def test_editing_one_case_rebuilds_only_its_unit(harness, full_run):
    for number in (1, 2):
        case = f'name = "case"\ncode = "OBSERVE(n, abs({number}));"\nexpect = {{ n = {number} }}'
        finished = harness.command(
            "run", "-v", "--shim=builtin", harness.cases("edited", case), *CASES, "--case=edited"
        )
        steps = [line for line in finished.stderr.splitlines() if line.startswith("[")]
        assert steps == ["[compiling user-extra (1 case)]"]


def test_the_cache_is_bounded_and_drops_the_oldest_first(tmp_path, monkeypatch):
    monkeypatch.setenv("HIP_CONFORMANCE_CACHE_MB", "2")
    cache, entries = Cache(tmp_path), []
    for key in "abcd":
        with cache.in_use():
            entries.append(cache.entry(key, lambda f: (f / "data").write_bytes(bytes(900_000))))
        time.sleep(0.02)
    assert [entry.exists() for entry in entries] == [False, False, True, True]


def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="HIP_CONFORMANCE_CACHE"):
        Cache(tmp_path / "file").entry("key", print)
