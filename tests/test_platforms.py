"""Machines that lack something: file locks, Linux, or a recent Python."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys

import pytest

from conformance.run.execution.slots import device_slot
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from tests.harness import ROOT, result, run_of

pytestmark = pytest.mark.slow

AS_MACOS = """
import os, platform, runpy
platform.system = lambda: "Darwin"
for name in ("sched_getaffinity", "sched_setaffinity", "memfd_create", "pidfd_open", "O_PATH"):
    vars(os).pop(name, None)
runpy.run_module("conformance")
"""


def refuse_locks(monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)


def build_an_entry(folder):
    Cache(folder).entry("key", lambda _: None)


def use_the_cache(folder):
    with Cache(folder).in_use():
        pass


def take_a_slot(folder):
    with device_slot(folder, 1):
        pass


@pytest.mark.parametrize("number", [524, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
@pytest.mark.parametrize("action", [build_an_entry, use_the_cache, take_a_slot])
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch, action, number):
    refuse_locks(monkeypatch, number)
    with pytest.raises(UserError, match=r"cannot lock files .* Fix: set HIP_CONFORMANCE_CACHE"):
        action(tmp_path)


def test_a_full_disk_is_not_taken_for_a_lack_of_locks(tmp_path, monkeypatch):
    refuse_locks(monkeypatch, errno.ENOSPC)
    with pytest.raises(UserError, match="free some space"):
        build_an_entry(tmp_path)


def on_macos(harness, *arguments):
    return harness.command(*arguments, program=("-c", AS_MACOS))


def test_help_and_reading_files_work_on_macos(harness):
    assert "doctor" in on_macos(harness, "--help").stdout
    assert "--shim-root" in on_macos(harness, "doctor", "--help").stdout
    run = harness.saved(run_of(result("hipMalloc/links")))
    finished = on_macos(harness, "report", run, "--out=report")
    assert finished.status == 0 and (harness.folder / "report/index.html").is_file(), finished.text


@pytest.mark.parametrize("command", ["run", "doctor", "build --shim=builtin --out=bundle"])
def test_a_shim_on_macos_is_refused_in_one_line(harness, command):
    finished = on_macos(harness, *command.split())
    assert finished.refused("needs Linux", "macOS", "Fix:")
    assert len(finished.text.splitlines()) == 1, finished.text


def make_run(harness, python):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, harness.folder)
    # The tests may themselves run under make, whose flags and depth would carry over.
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "run", f"PYTHON={python}"]
    done = subprocess.run(command, cwd=harness.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = (done.stdout + done.stderr).splitlines()
    return line


def old_python(harness, name):
    pretend = "import sys; sys.version_info = (3, 8)"
    return harness.script(name, f'[ "$1" = -c ] && exec {sys.executable} -c "{pretend}; $2"')


def test_make_names_an_old_python(harness):
    line = make_run(harness, old_python(harness, "python3"))
    assert "is not Python 3.11 or later" in line and "make run PYTHON=" in line
    assert not (harness.folder / ".venv").exists()


def test_make_names_an_environment_that_an_old_python_left(harness):
    old_python(harness, ".venv/bin/python")
    assert "Fix: remove it" in make_run(harness, sys.executable)
