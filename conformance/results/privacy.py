"""Keeps user names, host names and paths out of what a run publishes."""

import contextlib
import getpass
import os
import re
import shlex
import socket
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from conformance.records.model import Result, Run
from conformance.support.data_files import CASES, PACKAGE, SHIMS

T = TypeVar("T")

_PATH = re.compile(
    r"""
    (?P<address> https?://\S+ )
    | (?: (?<![\w./-]) -{1,2}[A-Za-z][\w-]*  # A flag with its folder, such as -isystem/opt.
        | (?<![\w./]) \.{0,2} )
      /+
      (?: (?=[^\s/]) (?: [^/\n:;'"`] | (?<=\w)'(?=\w) ){1,255} (?<![\s(\[<=,]) /+ )+
      (?= (?P<rest> [^/\n:;'"`]{0,255} ) )
    """,
    re.VERBOSE,
)
"""The folders of a path. They may hold spaces, so words between two slashes can go with them."""
_NAMES_OF_CASES = {"id", "function", "area", "blocked_by", "observation", "name", "called"}
"""Other files refer to a case by these, which its author chose."""
_MOST_WORDS_OF_A_FOLDER = 8
_SHORTEST_NAME = 2
_HIDDEN = "[private]"


def allowed_environment(names: Iterable[str | None]) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(filter(None, names)) if name in os.environ}


def scrubbed_run(run: Run) -> Run:
    """A launcher's arguments name accounts and nodes, so only its program is kept."""
    program = next(iter(shlex.split(run.launcher)), "")
    return replace(
        run,
        shim=replace(_scrubbed(run.shim), name=scrub(run.shim.name)),
        selection=scrub(run.selection),
        launcher=scrub(Path(program).name),
        environment=_scrubbed(run.environment),
        results=tuple(map(scrubbed_result, run.results)),
    )


def scrubbed_result(result: Result) -> Result:
    return replace(_scrubbed(replace(result, output="")), output=_scrubbed_output(result.output))


def scrub(text: str) -> str:
    """Names go even from inside a longer word, unless that word is one of the suite's own."""
    if not text:
        return text
    text = _without_paths(text) if "/" in text else text
    for name in _private_names():
        if name in text.lower() and not _is_ordinary(name):
            text = _without_name(text, name)
    return text


def is_same_text(one: str, other: str) -> bool:
    """Whether or not either has been scrubbed."""
    return one == other or not {one, scrub(one)}.isdisjoint({other, scrub(other)})


def _scrubbed(value: T) -> T:
    """Every text that it holds, so that a new field is private without anyone's thinking of it."""
    held: Any = value
    if type(held) is str:
        held = scrub(held)
    elif isinstance(held, tuple):
        held = tuple(map(_scrubbed, held))
    elif isinstance(held, dict):
        held = {key: _scrubbed(one) for key, one in held.items()}
    elif isinstance(held, Struct):
        own = ((k, v) for k, v in asdict(held).items() if v and not _is_kept(k))
        held = replace(held, **{name: _scrubbed(one) for name, one in own})
    return cast(T, held)


def _is_kept(field: str) -> bool:
    """A hash may spell a name by chance."""
    return field in _NAMES_OF_CASES or field.endswith(("_hash", "fingerprint", "expectations"))


def _scrubbed_output(output: str) -> str:
    """Nothing is compared with what a shim printed, so there even an ordinary name can go."""
    output = scrub(output)
    for name in _private_names() if output else ():
        output = re.sub(rf"(?<![\w\[])(?i:{re.escape(name)})\b", _HIDDEN, output)
    return output


def _without_paths(text: str) -> str:
    home = os.environ.get("HOME", "").rstrip("/")
    text, kept, position = text.replace(home, "/home") if home else text, [], 0
    while found := _PATH.search(text, position):
        kept += [text[position : found.start()], found["address"] or ".../"]
        position = found.end() + (0 if found["address"] else _last_folder(found))
    return "".join([*kept, text[position:]])


def _last_folder(path: re.Match[str]) -> int:
    """The length of a path's last name if that is a folder here, and else 0."""
    folder, rest = path[0][path[0].index("/") :], path["rest"]
    ends = [word.end() for word in re.finditer(r"\w+|\)", rest)][:_MOST_WORDS_OF_A_FOLDER]
    return max((end for end in ends if os.path.isdir(folder + rest[:end])), default=0)  # noqa: PTH112


def _without_name(text: str, name: str) -> str:
    pattern = anywhere = f"(?i:{re.escape(name)})"
    if len(name) == _SHORTEST_NAME:  # Two letters turn up inside other words by chance.
        pattern = rf"(?<![A-Za-z]){pattern}(?![a-z])"

    def hidden(word: re.Match[str]) -> str:
        return word[0] if word[0].lower() in _own_words() else re.sub(pattern, _HIDDEN, word[0])

    return re.sub(rf"(?<!\w)\w*{anywhere}\w*", hidden, text)


def _is_ordinary(name: str) -> bool:
    """A user called "host" or "1000" cannot be told from a value, and must not change a pin."""
    return name.isdigit() or name in _own_words()


@cache
def _own_words() -> frozenset[str]:
    """All that the suite itself can say. Read only once a name has turned up in some text."""
    sources = [*PACKAGE.rglob("*.py"), *CASES.rglob("*.*"), *SHIMS.glob("*.toml")]
    text = " ".join(path.read_text("latin-1") for path in sources if path.is_file())
    return frozenset(re.findall(r"\w+", " ".join(set(text.lower().split()))))


@cache
def _private_names() -> tuple[str, ...]:
    """In lower case. The longest first, since one may hold another."""
    names = {socket.gethostname(), socket.gethostname().partition(".")[0]}
    with contextlib.suppress(KeyError, OSError):
        names.add(getpass.getuser())
    # A scheduler's messages name the nodes of the job.
    names.add(os.environ.get("SLURMD_NODENAME", ""))
    private = (name.lower() for name in names - {"root"} if len(name) >= _SHORTEST_NAME)
    return tuple(sorted(set(private), key=lambda name: (-len(name), name)))
