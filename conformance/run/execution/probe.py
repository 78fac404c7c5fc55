"""One probe process: asks it for cases, and finds out how it ended."""

import contextlib
import os
import secrets
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.judge.trace import FROM_OUTSIDE, Kind, Trace, in_words, signal_name
from conformance.probes.protocol import RecordReader
from conformance.records.model import NO_END
from conformance.support import clock, limits, processes

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2
_LAST_RESORT_MARGIN = 30
_MOST_STRETCH = 5
"""How many times its limit a case may take, if it spends the rest waiting for a core."""
_FATAL = {signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT}
_SIGNAL_BASE = 128


@dataclass(frozen=True)
class Launch:
    launcher: Sequence[str]
    env: Mapping[str, str | None]
    mask: str
    """`VARIABLE=position,...`, with which the probe narrows the mask that it is given."""
    folder: Path | None
    """None for the user's own."""
    objection_to: Callable[[str], str]
    """Why a probe that says where it is must not run there. Empty if it may."""


class Probe:
    """Use it in a `with`, which leaves nothing of it running."""

    def __init__(self, program: str, launch: Launch, most_seconds: float, most_bytes: int) -> None:
        nonce = secrets.token_hex(8)
        self._launcher, self._objection_to = launch.launcher, launch.objection_to
        self._reader = RecordReader(nonce)
        self._started = False
        self._is_ready = False
        """It has reached `main`, so only its input can keep it from beginning a case."""
        self._most_bytes = most_bytes
        self._is_hog = False
        """We ended it, before it could take the machine's memory."""
        self._exit_call: str | None = None
        self._trace = Trace()
        self._problem = ""
        # A launcher's process is not the probe, whose waiting then cannot be seen.
        self._stretch = 1 if launch.launcher else _MOST_STRETCH
        last_resort = str(int(most_seconds * self._stretch) + _LAST_RESORT_MARGIN)
        command = [*launch.launcher, program, nonce, last_resort, *filter(None, [launch.mask])]
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self._process = processes.start(
                command, env=launch.env, cwd=launch.folder, stdin=subprocess.PIPE
            )
        except OSError as error:
            self._problem = f"{command[0]} cannot be started: {error.strerror}"

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    @property
    def is_alive(self) -> bool:
        return self._process is not None

    def ask(self, request: str, seconds: float) -> Trace:
        trace = self._trace = Trace()
        if self._problem or self._process is None or self._process.stdin is None:
            trace.note("error", self._problem)
            return trace
        with contextlib.suppress(OSError):  # A dead probe is noticed below.
            self._process.stdin.write(request.encode() + b"\n")
        # Time in a scheduler's queue is not case time.
        self._read_until(lambda: self._started, None if self._launcher else 60 + seconds)
        self._await(lambda: trace.ended or any(e.kind == "error" for e in trace.events), seconds)
        return trace

    def close(self, seconds: float) -> None:
        """Lets it exit. A bad exit goes into the trace of the last case."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._await(lambda: False, seconds)

    def _await(self, is_done: Callable[[], bool], seconds: float) -> None:
        process, trace = self._process, self._trace
        assert process
        if not self._read_while_it_has_time(is_done, seconds):
            status = process.poll()
            if ending := self._timeout() if status is None else self._ending(status):
                trace.note(*ending)
            self._stop()
        said = self._reader.take_output(to_the_end=not self.is_alive)
        trace.output = "\n".join(filter(None, [trace.output, said]))

    def _read_while_it_has_time(self, is_done: Callable[[], bool], seconds: float) -> bool:
        """Our own compilers and probes can crowd out a driver that is compiling kernels."""
        process, given, earned = self._process, 0.0, seconds
        assert process
        while earned - given > _POLL_SECONDS or not given:
            if self._read_until(is_done, earned - given):
                return True
            if process.poll() is not None:
                break
            waited = clock.seconds_waiting_for_a_core(process.pid)
            given, earned = earned, min(seconds + waited, seconds * self._stretch)
        return False

    def _read_until(self, is_done: Callable[[], bool], seconds: float | None) -> bool:
        """False if time ran out or the process ended. A forked child may keep the pipe open."""
        process = self._process
        assert process and process.stdout
        deadline = clock.running_seconds() + seconds if seconds is not None else float("inf")
        while not is_done():
            has_exited = process.poll() is not None
            if has_exited:
                deadline = min(deadline, clock.running_seconds() + _GRACE_SECONDS)
            elif not self._is_hog and limits.bytes_held(process.pid) > self._most_bytes:
                self._is_hog = True
                processes.signal_group(process, signal.SIGKILL)
            if clock.running_seconds() > deadline:
                return False
            if not select.select([process.stdout], [], [], 0 if has_exited else _POLL_SECONDS)[0]:
                if has_exited:
                    return False
            elif chunk := os.read(process.stdout.fileno(), 1 << 16):
                self._take(chunk)
            elif has_exited:
                return False
            else:
                time.sleep(0.001)
        return True

    def _take(self, chunk: bytes) -> None:
        for record in self._reader.feed(chunk):
            if record == ("hello",):
                self._started = True
            elif record == ("ready",):
                self._is_ready = True
            elif record[0] == "place":
                if objection := self._objection_to(record[-1]):
                    self._trace.note("error", objection)
                    self._problem = objection
            elif record[0] == "exit":
                self._exit_call = record[-1]
            else:
                self._trace.add(record)

    def _timeout(self) -> tuple[Kind, str] | None:
        if not self._started:
            return "error", "the probe never started"
        if self._awaits_input:
            return "error", self._no_input()
        if self._trace.abandoned:
            return None
        if self._launcher and self._trace.ended and self._exit_call == "0":
            return None  # The probe is done; a scheduler may take its time to say so.
        return None if self._trace.has_died else ("timeout", NO_END)

    def _ending(self, status: int) -> tuple[Kind, str] | None:
        """Only what the probe's own process did is a crash."""
        who = f"the launcher {self._launcher[0]}" if self._launcher else "the probe"
        how = in_words(status)
        if not self._started:
            return "error", f"{who} ended with {how} before any case"
        if self._trace.has_died or self._trace.abandoned or (status == 0 and self._trace.ended):
            return None
        if self._is_hog:
            return "crash", "memory use without bound"
        if self._awaits_input and self._exit_call == "0" and self._launcher:
            return "error", self._no_input()
        if -status in FROM_OUTSIDE:
            return "error", f"{who} was ended from outside, by {how}"
        if self._exit_call is not None and not (self._trace.ended and self._exit_call == "0"):
            return "crash", f"exit status {self._exit_call}"
        if not self._launcher or status == 0:
            return "crash", how
        for number in (-status, status - _SIGNAL_BASE):
            if number in _FATAL:
                return "crash", signal_name(number)
        return "error", f"{who} ended with {how}"

    @property
    def _awaits_input(self) -> bool:
        return self._is_ready and not (self._trace.begun or self._trace.has_died)

    def _no_input(self) -> str:
        if not self._launcher:
            return "the probe never got its input"
        return (
            f"the launcher {self._launcher[0]} started the probe, but did not pass its standard"
            " input on line by line (`flux run` needs -u for that)"
        )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        if self._launcher and process.poll() is None:
            # A launcher needs a moment to pass the end on to the far node.
            processes.signal_group(process, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
        processes.signal_group(process, signal.SIGKILL)
        for pipe in filter(None, (process.stdin, process.stdout)):
            pipe.close()
        # A process stuck in a driver cannot be killed, and must not hold up the run.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
