"""Keeps user names, host names and paths out of what a run publishes."""

import contextlib
import getpass
import os
import re
import socket
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from conformance.results.model import Result, Run

_FOLDERS = re.compile(r"(?<![\w.:/])(?:-[IL])?/(?:[^\s/:'\"`(),;]+/)+")
_SHORTEST_NAME = 2


def allowed_environment(names: Iterable[str | None]) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(filter(None, names)) if name in os.environ}


def scrubbed_run(run: Run) -> Run:
    """A launcher's arguments name accounts and nodes, so only its program is kept."""
    return replace(
        run,
        shim=replace(run.shim, compiler=scrub(run.shim.compiler)),
        launcher=Path(run.launcher.partition(" ")[0]).name,
        environment={name: scrub(value) for name, value in run.environment.items()},
        results=tuple(map(scrubbed_result, run.results)),
    )


def scrubbed_result(result: Result) -> Result:
    if not (result.reason or result.output or result.observed):
        return result
    return replace(
        result,
        reason=scrub(result.reason),
        output=scrub(result.output),
        got=_without_paths(result.got),
        observed={
            name: _without_paths(value) if isinstance(value, str) else value
            for name, value in result.observed.items()
        },
    )


def scrub(text: str) -> str:
    return _private_names().sub("[private]", _without_paths(text))


def _without_paths(text: str) -> str:
    """Names stay in what baselines pin: a user called "host" must not change a pin."""
    home = os.environ.get("HOME", "").rstrip("/")
    return _FOLDERS.sub(".../", text.replace(home, "/home") if home else text)


@cache
def _private_names() -> re.Pattern[str]:
    names = {socket.gethostname(), socket.gethostname().partition(".")[0]}
    with contextlib.suppress(KeyError, OSError):
        names.add(getpass.getuser())
    # A scheduler's messages name the nodes of the job.
    names.add(os.environ.get("SLURMD_NODENAME", ""))
    private = sorted((n for n in names - {"root"} if len(n) >= _SHORTEST_NAME), key=len)
    return re.compile("|".join([*(rf"\b{re.escape(n)}\b" for n in reversed(private)), "(?!)"]))
