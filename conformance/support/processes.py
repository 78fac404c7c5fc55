"""Starts every child process, without a shell, and sees to it that none outlives this one."""

import atexit
import contextlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from conformance.support import clock

_MARK_VARIABLE = "HIP_CONFORMANCE_OWNER"
_MOST_OUTPUT_BYTES = 8 << 20
NOT_STARTED = 127


class StoppedError(Exception):
    """The run is ending, so no further process is started."""


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    timed_out: bool = False


class _Family:
    """Our children carry a mark in their environment. A guardian ends them when we are gone."""

    def __init__(self) -> None:
        self.mark = secrets.token_hex(16)
        self.lock = threading.Lock()
        self.guardian: subprocess.Popen[bytes] | None = None
        self.stopped = False
        self.held_environment: dict[str, str] | None = None

    def guard(self, environment: Mapping[str, str]) -> None:
        if self.stopped:
            raise StoppedError
        if self.guardian is None:
            script = str(Path(__file__).with_name("guardian.py"))
            self.guardian = subprocess.Popen(
                [sys.executable, "-I", "-S", script, f"{_MARK_VARIABLE}={self.mark}"],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def end(self) -> None:
        with self.lock:
            if self.guardian:
                self.guardian.communicate()
                self.guardian = None


_family = _Family()
atexit.register(_family.end)


def start(
    command: Sequence[str],
    *,
    env: Mapping[str, str | None] | None = None,
    cwd: Path | None = None,
    stdin: int = subprocess.DEVNULL,
    output: int | IO[bytes] = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    """Starts `command` in a process group of its own, with `env` added to our environment.

    A variable whose value is None is taken out.
    """
    ours = _family.held_environment or _environment()
    wanted = {**ours, **(env or {}), _MARK_VARIABLE: _family.mark}
    with _family.lock:
        _family.guard(ours)
        return subprocess.Popen(
            command,
            env={name: value for name, value in wanted.items() if value is not None},
            cwd=cwd,
            stdin=stdin,
            stdout=output,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )


def run(
    command: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    seconds: float = 900,
) -> Finished:
    """Runs a tool to its end. Its messages are in English, since we read them."""
    with tempfile.TemporaryFile() as log:
        try:
            process = start(command, env={**(env or {}), "LC_ALL": "C"}, cwd=cwd, output=log)
        except OSError as error:
            return Finished(NOT_STARTED, f"{command[0]}: {error.strerror}")
        ended, timed_out = threading.Event(), threading.Event()

        def keep_time() -> None:
            if not clock.wait(ended, seconds):
                timed_out.set()
                signal_group(process, signal.SIGKILL)

        try:
            # A thread, because `wait` with a time limit polls, and so answers late.
            threading.Thread(target=keep_time, daemon=True).start()
            process.wait()
        finally:
            ended.set()
            signal_group(process, signal.SIGKILL)
        log.seek(0)
        output = log.read(_MOST_OUTPUT_BYTES).decode(errors="replace")
    return Finished(process.wait(), output, timed_out.is_set())


def run_in_our_place(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Runs a user's own command as a shell would, and gives its status, negative for a signal.

    It has our streams, descriptors and process group, and what it leaves running stays.
    """
    with subprocess.Popen(command, env={**_environment(), **env}, close_fds=False) as process:
        # The terminal sends its signals to the whole group, so those need no passing on.
        before = {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGINT, signal.SIGQUIT)}
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
            before[number] = signal.signal(number, lambda caught, _: process.send_signal(caught))
        try:
            return process.wait()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


@contextlib.contextmanager
def environment_held() -> Iterator[None]:
    """Children get the environment as it is now, though pytest changes it with every test."""
    before, _family.held_environment = _family.held_environment, _environment()
    try:
        yield
    finally:
        _family.held_environment = before


def _environment() -> dict[str, str]:
    """A plain copy raises KeyError if another thread takes a variable out meanwhile."""
    return {name: value for name in os.environ if (value := os.environ.get(name)) is not None}


@contextlib.contextmanager
def all_stopped() -> Iterator[None]:
    """Ends every child, and starts no other while the block waits for the threads that own them."""
    _family.stopped = True
    try:
        _family.end()
        yield
    finally:
        _family.stopped = False
