"""What `sabotage --arguments` measured, as a file that can be published."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from conformance.api import snapshots
from conformance.api.hard_values import hard_values
from conformance.api.owed import listed_reason
from conformance.corpus.model import Corpus
from conformance.records.model import Shim
from conformance.support import files
from conformance.support.data_files import PUBLISHED_DEPTHS

DEPTH_FORMAT = 1

Coverage = dict[str, dict[str, bool]]
"""By function, whether some case notices each parameter."""


class Tried(Struct, frozen=True, omit_defaults=True):
    function: str
    parameter: str
    noticed_by: str = ""
    """The case that went wrong when it was altered. Empty if none did."""
    fingerprint: str = ""
    """That case's."""
    how: str = ""
    """The alteration that it noticed, or why none was."""


class Reached(Struct, frozen=True):
    function: str
    parameter: str
    kinds: tuple[str, ...]
    """The kinds of hard value that a passing case gave it."""


class Depth(Struct, frozen=True, kw_only=True):
    format: int = DEPTH_FORMAT
    shim: Shim
    parameters: tuple[Tried, ...]
    values: tuple[Reached, ...] = ()


def covered(depths: Sequence[Depth], corpus: Corpus) -> Coverage:
    """Whether a case notices each parameter, and the cases give it all its hard values."""
    lacking = missing_values(depth for depth in depths if not depth.shim.model)
    return {
        function: {name: is_so and not lacking.get((function, name)) for name, is_so in own.items()}
        for function, own in noticed(depths, corpus).items()
    }


def missing_values(depths: Iterable[Depth]) -> dict[tuple[str, str], list[str]]:
    """For each function and parameter that was measured, the hard values that it never got."""
    given: dict[tuple[str, str], set[str]] = defaultdict(set)
    for one in (one for depth in depths for one in depth.values):
        given[one.function, one.parameter].update(one.kinds)
    return {
        (function.name, one.name): [
            k for k in hard_values(one) if k not in given[function.name, one.name]
        ]
        for function in snapshots.functions().values()
        for one in function.parameters
        if (function.name, one.name) in given
    }


def noticed(depths: Iterable[Depth], corpus: Corpus) -> Coverage:
    """For each function that was measured, whether a case notices each parameter on any shim.

    A case that has changed since counts no longer.
    """
    found: Coverage = defaultdict(dict)
    for tried in (tried for depth in depths if not depth.shim.model for tried in depth.parameters):
        case = corpus.cases.get(tried.noticed_by)
        is_noticed = case is not None and case.fingerprint == tried.fingerprint
        own = found[tried.function]
        own[tried.parameter] = own.get(tried.parameter, False) or is_noticed
    return dict(found)


def uncovered(depths: Sequence[Depth], corpus: Corpus) -> list[str]:
    """Each parameter that no case notices, with the reason, and each that lacks a hard value."""
    tried = (tried for depth in depths for tried in depth.parameters if not tried.noticed_by)
    why = {f"{one.function}({one.parameter})": one.how for one in tried}
    return [
        f"{name}: {listed_reason('uncovered', name) or why.get(name, 'its case has changed since')}"
        for name in (
            f"{function}({parameter})"
            for function, own in sorted(noticed(depths, corpus).items())
            for parameter, is_noticed in own.items()
            if not is_noticed
        )
    ] + [
        f"{function}({parameter}): never gets {', '.join(kinds)}"
        for (function, parameter), kinds in sorted(missing_values(depths).items())
        if kinds
    ]


def joined(earlier: Depth, later: Depth) -> Depth:
    """A parameter that was measured again has its later result."""
    tried = {(one.function, one.parameter): one for one in (*earlier.parameters, *later.parameters)}
    values = {(one.function, one.parameter): one for one in (*earlier.values, *later.values)}
    return Depth(shim=later.shim, parameters=tuple(tried.values()), values=tuple(values.values()))


def published_depths() -> list[Depth]:
    return [read_depth(path) for path in sorted(PUBLISHED_DEPTHS.glob("*.json"))]


def read_depth(path: Path) -> Depth:
    return files.read_json(path, Depth, DEPTH_FORMAT)


def write_depth(depth: Depth, path: Path) -> None:
    """One parameter a line, so that it diffs well."""
    text = msgspec.json.encode(depth).decode().replace('{"function":', '\n{"function":')
    files.write_atomically(path, text + "\n")
