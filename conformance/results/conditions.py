"""Whether two parts of a run were made in the same way, so that their results may be joined."""

import re
from functools import cache

from conformance.results.model import Run
from conformance.toolchain.definition import read_definition, shipped_names

_OPTIONS = {
    "launcher_digest": "--launcher",
    "repeat": "--repeat",
    "case_timeout": "--case-timeout",
    "isolate": "--isolate",
}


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
    return min((name for name in names if not _is_mask(name)), default="")


def _is_mask(name: str) -> bool:
    """A run does not say which of its variables are masks, so another shim's go by their names."""
    return bool(re.search(r"VISIBLE|MASK", name)) or name in _shipped_masks()


@cache
def _shipped_masks() -> set[str | None]:
    every = [read_definition(name)[0].devices for name in shipped_names()]
    return {name for d in every for name in (d.mask, d.index_variable, *d.other_masks)}
