"""Turns the lines that the preloaded library wrote into the HIP that a program used."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from conformance.api import roles, snapshots
from conformance.corpus import conditions
from conformance.corpus.effects import LAST_ERROR_FUNCTIONS
from conformance.corpus.model import LAUNCH
from conformance.profiles.usage import Site, Usage, Way

_FULL = "a process made more kinds of call than the trace keeps, so some are missing"
_LOOKUPS = {"hipGetProcAddress", "hipGetDriverEntryPoint"}
# These give addresses whose extent is not followed, and which would pass for the host's.
_UNFOLLOWED = {
    "hipGetSymbolAddress", "hipModuleGetGlobal", "hipLibraryGetGlobal", "hipLibraryGetManaged",
    "hipIpcOpenMemHandle", "hipMemPoolImportPointer", "hipExternalMemoryGetMappedBuffer",
    "hipGraphicsResourceGetMappedPointer", "hipGraphAddMemAllocNode", "hipHostGetDevicePointer",
}  # fmt: skip
_NO_SITE = Site("")


def usage_in(folder: Path, has_survived: bool) -> Usage:
    """Errors count only if the program has survived them."""
    lines = [line.split() for line in sorted(set(_whole_lines(folder)))]
    calls = [words[1:] for words in lines if words[0] == "call"]
    is_host_certain = _UNFOLLOWED.isdisjoint(words[0] for words in calls)
    usage = Usage(is_traced=True)
    for function, status, *facts in calls:
        known = _conditions(function, facts, is_host_certain)
        name = function.removesuffix(roles.PER_THREAD)
        usage.add(name, "function", _NO_SITE, Way.under(known))
        for constant in known.get(conditions.FLAGS, "").split():
            usage.add(constant, "constant", _NO_SITE)
        if int(status) and has_survived and name not in LAST_ERROR_FUNCTIONS:
            usage.uses[name].errors.add(_status_name(function, int(status)))
    if ["note", "full"] in lines:
        usage.cannot_resolve(_NO_SITE, _FULL)
    for name in sorted(_LOOKUPS & usage.uses.keys()):
        usage.cannot_resolve(_NO_SITE, f"calls through what {name} gave are missing")
    return usage


def _whole_lines(folder: Path) -> Iterator[str]:
    for path in folder.glob("*.log"):
        with path.open(encoding="ascii") as stream:
            yield from (line for line in stream if line.endswith("\n"))


def _conditions(function: str, facts: Sequence[str], is_host_certain: bool) -> dict[str, str]:
    named = (fact.partition("=") for fact in facts if "=" in fact)
    known = {name: value for name, _, value in named if is_host_certain or value != "host"}
    chosen = [int(fact) for fact in facts if "=" not in fact]
    tables = list(roles.choices(function).values())
    flags = [name for pair in zip(tables, chosen, strict=True) for name in _constants(*pair)]
    if tables and not roles.has_unknown_flags(function):
        known[conditions.FLAGS] = " ".join(flags)
    if direction := conditions.direction_of(flags):
        known["direction"] = direction
    return known


def _constants(values: Mapping[str, int], chosen: int) -> list[str]:
    """The one with that value, or else the flags that make it up."""
    exact = [name for name, value in values.items() if value == chosen]
    return exact[:1] or [
        n for n, value in values.items() if value.bit_count() == 1 and value & chosen
    ]


def _status_name(function: str, status: int) -> str:
    returns = "hipError_t" if function == LAUNCH else snapshots.functions()[function].returns
    return _statuses(returns).get(status, str(status))


@cache
def _statuses(type_name: str) -> dict[int, str]:
    values = next(one.values for one in snapshots.newest().types if one.name == type_name)
    return {value: name for name, value in reversed(values.items())}
