"""What the terminal shows fits on it."""

import os
import pty
import re
import subprocess
import sys
import termios

import pytest

from tests.harness import ROOT

pytestmark = pytest.mark.slow

MANY = ["run", "--shim=builtin", "--case=hipStreamDestroy", "--case=hipStreamQuery", "hipMemset"]
FAULTS = "hipStreamDestroy:abort,hipMemset:hollow"


def test_the_help_of_run_is_short_and_begins_with_the_shim(harness):
    lines = harness.command("run", "--help", env={"COLUMNS": 100}).stdout.splitlines()
    assert len(lines) < 60 and "--shim " in "".join(lines[:10])
    assert any("--failed-in" in line for line in lines)


def test_no_flag_is_shown_as_taking_a_value(harness):
    said = harness.command("diff", "--help").stdout + harness.command("--help").stdout
    assert "--strict" in said and "bool" not in said.lower()


def test_many_failures_end_with_their_causes_unless_more_is_asked_for(harness):
    short = harness.command(*MANY, faults=FAULTS)
    assert short.status == 1 and len(short.stdout.splitlines()) < 35
    assert re.search(r"what to fix first:\n1\. ", short.stdout)
    assert (
        "hipStreamDestroy: a call dies (SIGABRT)" in short.stdout and "claim:" not in short.stdout
    )
    assert harness.command(*MANY, "--tb=short", faults=FAULTS).stdout.count("claim:") > 10


def test_a_whole_run_on_the_model_says_what_ran_and_what_to_do_next(full_run):
    assert len(full_run.text.splitlines()) < 20
    assert "says nothing about any real HIP" in full_run.text and "doctor" in full_run.text
    assert "functions work" in full_run.text and "device names" not in full_run.text


def test_a_terminal_gets_a_progress_bar(harness):
    code = "std::this_thread::sleep_for(std::chrono::milliseconds(1500)); OBSERVE(s, hipInit(0));"
    own = harness.cases("slow", f'name = "case"\ncode = "{code}"\nexpect.s = "hipSuccess"')
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [sys.executable, "-m", "conformance", "run", "--shim=builtin", own, "slow"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(command, cwd=harness.folder, env=env, stderr=terminal, check=True)
    assert "| 1/1 cases" in os.read(reader, 1 << 16).decode()


@pytest.mark.parametrize(
    "printed", ["conformance/test_hip.py::links::hipInit/links", "hipInit/*", "device"]
)
def test_a_name_that_we_print_is_accepted(harness, printed):
    assert "hipInit/links" in harness.suite(printed).results
    assert "hipInit/links" in harness.suite(f"--case={printed}").results


def test_repro_takes_the_id_that_pytest_prints(harness):
    failed = harness.suite("hipMalloc/oversized-request", faults="hipMalloc:wrong-code")
    node = re.search(r"FAILED (\S+)", failed.stdout)[1]
    assert harness.command("repro", node).stdout.startswith("// hipMalloc/oversized-request:")
