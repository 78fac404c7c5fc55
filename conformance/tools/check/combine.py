"""Joins what a source shows with what a profile says of the same project."""

from dataclasses import replace

from conformance.profiles import names
from conformance.profiles.usage import Usage


def combined(source: Usage, profile: Usage) -> Usage:
    """A trace settles how the runtime is called. The source adds the kernels and the places, and
    the functions that the traced runs never reached, which must still compile and link."""
    uses = dict(source.uses)
    for name, use in profile.uses.items():
        read = source.uses.get(name)
        is_described = any(way.conditions for way in use.ways)
        if read is None:
            uses[name] = use
        elif profile.is_traced or is_described:
            ways = dict.fromkeys(use.ways, read.sites)
            uses[name] = replace(use, sites=read.sites, count=read.count, ways=ways)
        else:
            uses[name] = replace(read, is_optional=use.is_optional)
    if profile.is_traced:
        unreached = (names.functions() & uses.keys()) - profile.uses.keys()
        uses |= {name: replace(uses[name], is_reached=False) for name in unreached}
    return replace(
        source,
        uses=uses,
        behaviours=profile.behaviours,
        unresolved=[*source.unresolved, *profile.unresolved],
        unresolved_count=source.unresolved_count + profile.unresolved_count,
        gaps=profile.gaps | source.gaps,
        is_traced=profile.is_traced,
    )
