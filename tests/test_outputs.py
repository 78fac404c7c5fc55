"""A command destroys nothing, joins only what belongs together, and passes nothing old for new."""

import os
import signal
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest
from msgspec.structs import replace

from conformance.records.model import Settings
from conformance.results.gate import Gate
from conformance.results.journal import interrupted_run, journal_path
from conformance.results.load import load_run
from conformance.results.merge import merge
from conformance.results.runfile import format_run
from conformance.run.recording import Recording
from conformance.support.errors import UserError
from conformance.tools.check.scan import scan
from tests.harness import ROOT, eventually, result, run_of

QUICK = "--case=hipInit/links"
FINISHED = format_run(run_of(result("f/a")))
USUAL = Settings(repeat=1, case_timeout=10, isolate=False, launcher_digest="a")
OTHERWISE = [
    ({"settings": replace(USUAL, repeat=2)}, "--repeat"),
    ({"settings": replace(USUAL, case_timeout=1)}, "--case-timeout"),
    ({"settings": replace(USUAL, isolate=True)}, "--isolate"),
    ({"settings": replace(USUAL, launcher_digest="b")}, "--launcher"),
    ({"settings": None, "launcher": "valgrind"}, "--launcher"),
]


def junit_error(path):
    return next(ElementTree.parse(path).iter("error")).get("message")


def in_a_shell(harness, line, *arguments, **streams):
    """`line` starts the command as "$@"."""
    return subprocess.run(
        ["bash", "-c", line, "bash", sys.executable, "-m", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        cwd=harness.folder,
        stderr=subprocess.PIPE,
        text=True,
        timeout=200,
        **streams,
    )


def test_a_failed_set_up_leaves_its_error_and_keeps_the_finished_run_aside(harness):
    path, junit = harness.write("run.json", FINISHED), harness.write("j.xml", "<old/>")
    path.chmod(0o600)
    for _ in range(2):
        failed = harness.suite("--launcher=./gone", "--junitxml=j.xml", path=path)
        assert failed.refused("was not found") and "run.json.previous" in failed.stderr
        assert not path.exists() and "was not found" in junit_error(junit)
        assert (harness.folder / "run.json.previous").read_text() == FINISHED
    with pytest.raises(UserError, match="holds no run"):
        load_run(junit)
    assert harness.suite(QUICK, "--junitxml=j.xml", path=path).status == 0
    assert {p.name for p in harness.folder.iterdir() if p.is_file()} == {"j.xml", "run.json"}
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_second_run_is_refused_and_a_killed_one_leaves_nothing_old(harness):
    path, junit = harness.write("run.json", FINISHED), harness.write("j.xml", "<old/>")
    options = ["--case=hipStreamDestroy/idle", "--junitxml=j.xml"]
    first = harness.start(
        *["run", "--shim=builtin", f"--results={path}", "--case-timeout=500", *options],
        faults="hipStreamDestroy:hang",
    )
    eventually(journal_path(path).exists, seconds=200)
    assert harness.suite(QUICK, path=path).refused("another run is writing")
    first.kill()
    first.communicate()
    assert not path.exists() and "was killed" in junit_error(junit)
    assert (harness.folder / "run.json.previous").read_text() == FINISHED
    assert harness.suite(QUICK, path=path).status == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--results=own/a/kept.toml", "--baseline=link"],
        ["run", "--junitxml=link", "--results=own/a/kept.toml"],
        ["run", "--results=link", "--cases=own"],
        ["run", "--junitxml=link", "--workload=own/a/kept.toml"],
        ["merge", "run.json", "--out=./run.json"],
        ["baseline", "run.json", "--out=run.json"],
    ],
    ids=" ".join,
)
def test_an_output_is_never_another_of_the_commands_files(harness, arguments):
    kept, run = harness.write("own/a/kept.toml", "format = 1"), harness.write("run.json", FINISHED)
    (harness.folder / "link").symlink_to(kept)
    more = ["--shim=builtin", QUICK] if arguments[0] == "run" else []
    assert harness.command(*arguments, *more).refused("also uses that file")
    assert (kept.read_text(), run.read_text()) == ("format = 1", FINISHED)


def test_a_full_disk_under_the_run_file_does_not_cost_the_junit(harness):
    finished = harness.suite(QUICK, "--junitxml=j.xml", path="/dev/full")
    assert finished.refused("cannot write /dev/full", "No space")
    assert [r.id for r in load_run(harness.folder / "j.xml").results] == ["hipInit/links"]


@pytest.mark.parametrize(
    ("front", "line"),
    [
        *(("conformance diff", line) for line in ('"$@"', '"$@" >/dev/full', '"$@" >&-')),
        ("conformance run", '"$@" >/dev/full'),
        ("pytest conformance", '"$@"'),
        ("pytest conformance", '"$@" >&-'),
    ],
)
def test_lost_output_is_no_finding_and_costs_no_file(harness, line, front):
    path = harness.write("run.json", FINISHED)
    options = ["--shim=builtin", QUICK, f"--results={path}", "-p", "no:cacheprovider"]
    arguments = {
        "conformance run": ["conformance", "run", *options],
        "pytest conformance": ["pytest", ROOT / "conformance", *options],
        "conformance diff": ["conformance", "diff", path, path],
    }
    unread, pipe = os.pipe()
    os.close(unread)
    ended = in_a_shell(harness, line, *arguments[front], stdout=pipe)
    os.close(pipe)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr, ended.stderr
    assert "cannot write to standard output" in ended.stderr and load_run(path).complete


@pytest.mark.parametrize("limit", [10, 12, 14])
def test_too_few_open_files_are_explained(harness, limit):
    arguments = ["conformance", "run", "--shim=builtin", QUICK, "--results=r", "--junitxml=j"]
    ended = in_a_shell(harness, f'ulimit -n {limit}; "$@" >&2', *arguments)
    assert ended.returncode == 2 and "Too many open files" in ended.stderr, ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_killed_worker_is_no_finding(harness):
    harness.write(
        "dies.py",
        "import os\n"
        "def pytest_runtest_call():\n"
        "    if os.environ.get('PYTEST_XDIST_WORKER') == 'gw0':\n"
        f"        os.kill(os.getpid(), {int(signal.SIGKILL)})\n",
    )
    finished = harness.suite(QUICK, "-n1", "-p", "dies")
    assert finished.refused("Fix:", "--resume")


def test_check_reads_any_depth_of_folders(tmp_path):
    folders = [tmp_path]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    source = folders[-1] / "a.cpp"
    source.write_text("int main() { hipInit(0); }")
    try:
        assert scan([tmp_path], frozenset()).files == 1
    finally:  # pytest's own clean-up recurses.
        source.unlink()
        for folder in reversed(folders[1:]):
            folder.rmdir()


@pytest.mark.parametrize(
    ("facts", "words"), [*OTHERWISE, ({"environment": {"HSA_XNACK": "1"}}, "HSA_XNACK")]
)
def test_merge_refuses_shards_that_were_run_otherwise(facts, words):
    one = run_of(result("f/a"), shard=(1, 2), settings=USUAL)
    other = run_of(result("f/b"), shard=(2, 2), **{"settings": USUAL, **facts})
    with pytest.raises(UserError, match=f"different {words}"):
        merge([("a", one), ("b", other)])


@pytest.mark.parametrize("mask", ["ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "MY_DEVICE_MASK"])
def test_each_shard_may_have_its_own_mask(mask):
    shards = [
        (n, run_of(result(f"f/{n}"), shard=(int(n), 2), environment={mask: n, "HSA_XNACK": "1"}))
        for n in "12"
    ]
    assert merge(shards).environment == {"HSA_XNACK": "1"}


@pytest.mark.parametrize(("facts", "words"), OTHERWISE)
def test_resume_refuses_other_options(harness, facts, words):
    earlier = run_of(result("f/a"), settings=USUAL)
    path = harness.saved(earlier)
    assert interrupted_run(path, earlier) == earlier
    with pytest.raises(UserError, match=f"its {words} differs"):
        interrupted_run(path, run_of(**facts))


def test_the_journal_outlives_a_run_file_that_cannot_be_written(harness):
    path = harness.folder / "run.json"
    recording = Recording(run_of(), path, harness.folder / "j.xml", private=False, earlier=[])
    recording.add(result("f/a"))
    path.mkdir()
    with pytest.raises(UserError, match="cannot write"):
        recording.write(recording.run(["f/a"]), Gate(), is_slim=False)
    assert interrupted_run(path, run_of()).results == load_run(harness.folder / "j.xml").results
