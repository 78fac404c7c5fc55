"""Which names belong to HIP."""

import re
from functools import cache, lru_cache

from conformance.api import snapshots
from conformance.api.model import parse_version
from conformance.corpus.model import LAUNCH
from conformance.profiles.usage import Kind

_ABI_SUFFIX = re.compile(r"(R0\d{3}|_spt)$")


@lru_cache(maxsize=4096)
def classified(name: str, language: frozenset[str]) -> tuple[str, Kind] | None:
    """The public name and its kind. `language` has the kernel language's names that we test."""
    public = _ABI_SUFFIX.sub("", name)
    if public in functions() or public in language:
        return public, "function"
    return (name, "constant") if name in constants() else None


@cache
def functions() -> frozenset[str]:
    """Those of every snapshot: one that HIP has since dropped is not the project's own."""
    return frozenset({LAUNCH, *(f.name for api in snapshots.every() for f in api.functions)})


@cache
def constants() -> frozenset[str]:
    found: set[str] = set()
    for api in snapshots.every():
        found.update(api.constants, *(type_.values for type_ in api.types))
    return frozenset(found - {"hipDeviceProp_t"})


@cache
def removed_fields() -> dict[str, int]:
    """Those of the device's properties, each with the last major version of HIP that had it."""
    found: dict[str, int] = {}
    for api in snapshots.every():
        properties = next(one for one in api.types if one.name.startswith("hipDeviceProp_t"))
        found |= {field.name: parse_version(api.version)[0] for field in properties.fields}
    return {name: last for name, last in found.items() if name not in snapshots.newest().names()}
