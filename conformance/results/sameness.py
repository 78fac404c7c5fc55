"""Whether two parts of a run were made in the same way, so that their results may be joined."""

import re
from collections.abc import Collection

from msgspec.structs import asdict

from conformance.records.model import Run

_OPTIONS = {
    "launcher_digest": "--launcher",
    "repeat": "--repeat",
    "case_timeout": "--case-timeout",
    "isolate": "--isolate",
}
_SINCE_0_2_0 = ("optimisation", "capabilities")
_UNKNOWN_IF_EMPTY = ("macros", "build_hash")


def differing_fact(one: Run, other: Run, but: Collection[str] = ()) -> str:
    """The first thing that both runs say of their shims, and say differently. Empty if none."""
    first, second = asdict(one.shim), asdict(other.shim)
    unknown = {name for name in _UNKNOWN_IF_EMPTY if not (first[name] and second[name])}
    unknown.update(() if one.settings and other.settings else _SINCE_0_2_0, but)
    return next((n for n in first if n not in unknown and first[n] != second[n]), "")


def differing_option(one: Run, other: Run) -> str:
    """Empty if they agree. Of a run of release 0.1.0, only the launcher's program is known."""
    if one.settings is None or other.settings is None:
        return "--launcher" if one.launcher != other.launcher else ""
    for name, option in _OPTIONS.items():
        if getattr(one.settings, name) != getattr(other.settings, name):
            return option
    return ""


def differing_variable(one: Run, other: Run) -> str:
    """Empty if they agree but for masks, which a scheduler sets for each job."""
    names = {name for name, _ in one.environment.items() ^ other.environment.items()}
    return min((name for name in names if not _is_mask(name, one, other)), default="")


def _is_mask(name: str, *runs: Run) -> bool:
    """A run of release 0.1.0 does not say which of its variables are masks."""
    listed = [run.settings.masks for run in runs if run.settings]
    return any(name in masks for masks in listed) or bool(re.search("VISIBLE|MASK|ORDINAL", name))
