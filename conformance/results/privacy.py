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

from conformance.data_files import CASES, PACKAGE, SHIMS
from conformance.results.model import Event, Result, Run, Value

_FOLDERS = re.compile(r"(?<![\w.:/])(?:-[IL])?/+(?:[^\s/:'\"`(),;]+/+)+")
_SHORTEST_NAME = 2
_HIDDEN = "[private]"


def allowed_environment(names: Iterable[str | None]) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(filter(None, names)) if name in os.environ}


def scrubbed_run(run: Run) -> Run:
    """A launcher's arguments name accounts and nodes, so only its program is kept."""
    described = ("version", "device", "compiler", "library", "substituted")
    return replace(
        run,
        shim=replace(run.shim, **{name: scrub(getattr(run.shim, name)) for name in described}),
        launcher=scrub(Path(run.launcher.partition(" ")[0]).name),
        environment={name: scrub(value) for name, value in run.environment.items()},
        results=tuple(map(scrubbed_result, run.results)),
    )


def scrubbed_result(result: Result) -> Result:
    texts = ("got", "steady", "expected", "location", "reason")
    return replace(
        result,
        **{name: scrub(getattr(result, name)) for name in texts},
        output=_scrubbed_output(result.output),
        observed={name: _scrubbed_value(value) for name, value in result.observed.items()},
        attempts=tuple(replace(attempt, got=scrub(attempt.got)) for attempt in result.attempts),
        trace=tuple(map(_scrubbed_event, result.trace)),
    )


def scrub(text: str) -> str:
    """Names go even from inside a longer word, unless that word is one of the suite's own."""
    if not text:
        return text
    text = _without_paths(text)
    for name in _private_names():
        if name in text and not _is_ordinary(name):
            text = _without_name(text, name)
    return text


def is_same_text(one: str, other: str) -> bool:
    """Whether or not either has been scrubbed."""
    return one == other or not {one, scrub(one)}.isdisjoint({other, scrub(other)})


def _scrubbed_output(output: str) -> str:
    """Nothing is compared with what a shim printed, so there even an ordinary name can go."""
    output = scrub(output)
    for name in _private_names():
        output = re.sub(rf"(?<![\w\[]){re.escape(name)}\b", _HIDDEN, output)
    return output


def _scrubbed_event(event: Event) -> Event:
    if found := event.difference:
        found = replace(found, got=scrub(found.got), expected=scrub(found.expected))
    return replace(event, value=_scrubbed_value(event.value), difference=found)


def _scrubbed_value(value: Value) -> Value:
    return scrub(value) if isinstance(value, str) else value


def _without_paths(text: str) -> str:
    home = os.environ.get("HOME", "").rstrip("/")
    return _FOLDERS.sub(".../", text.replace(home, "/home") if home else text)


def _without_name(text: str, name: str) -> str:
    pattern = re.escape(name)
    if len(name) == _SHORTEST_NAME:  # Two letters turn up inside other words by chance.
        pattern = rf"(?<![A-Za-z]){pattern}(?![a-z])"

    def hidden(word: re.Match[str]) -> str:
        return word[0] if word[0] in _own_words() else re.sub(pattern, _HIDDEN, word[0])

    return re.sub(rf"(?<!\w)\w*{re.escape(name)}\w*", hidden, text)


def _is_ordinary(name: str) -> bool:
    """A user called "host" or "1000" cannot be told from a value, and must not change a pin."""
    return name.isdigit() or name in _own_words()


@cache
def _own_words() -> frozenset[str]:
    """All that the suite itself can say. Read only once a name has turned up in some text."""
    sources = [*PACKAGE.rglob("*.py"), *CASES.rglob("*.*"), *SHIMS.glob("*.toml")]
    text = " ".join(path.read_text("latin-1") for path in sources if path.is_file())
    return frozenset(re.findall(r"\w+", " ".join(set(text.split()))))


@cache
def _private_names() -> tuple[str, ...]:
    """The longest first, since one may hold another."""
    names = {socket.gethostname(), socket.gethostname().partition(".")[0]}
    with contextlib.suppress(KeyError, OSError):
        names.add(getpass.getuser())
    # A scheduler's messages name the nodes of the job.
    names.add(os.environ.get("SLURMD_NODENAME", ""))
    private = (name for name in names - {"root"} if len(name) >= _SHORTEST_NAME)
    return tuple(sorted(private, key=lambda name: (-len(name), name)))
