"""A profile: what a workload needs of HIP, as TOML that people can edit."""

from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from conformance.corpus import conditions
from conformance.profiles import names
from conformance.profiles.usage import Kind, Site, Usage, Use, Way
from conformance.support import files
from conformance.support.data_files import PROFILES
from conformance.support.errors import UserError, suggestion
from conformance.support.text import one_line

PROFILE_FORMAT = 1

_GUARDS = "if"
_Row = dict[str, str | tuple[str, ...]]


class Profile(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    format: int = PROFILE_FORMAT
    name: str = ""
    title: str = ""
    """The project's name as its makers write it."""
    source: str = ""
    """What was read, with its commit."""
    method: str = ""
    """How it was made, and whether the project was run."""
    headers: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    behaviours: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    unmeasured: tuple[str, ...] = ()
    traced: bool = False
    unreached: tuple[str, ...] = ()
    constructs: tuple[str, ...] = ()
    errors: dict[str, tuple[str, ...]] = {}
    calls: dict[str, tuple[_Row, ...]] = {}
    """For a name, the conditions of each way in which it is used, and the `#if` around that."""

    @property
    def subjects(self) -> tuple[str, ...]:
        headers = (name.removeprefix("hip/") for name in self.headers)
        return (*headers, *self.required, *self.optional)


def shipped_profiles() -> list[Profile]:
    return [read_profile(path.stem) for path in sorted(PROFILES.glob("*.toml"))]


def read_profile(name_or_file: str) -> Profile:
    shipped = [path.stem for path in PROFILES.glob("*.toml")]
    path = PROFILES / f"{name_or_file}.toml" if name_or_file in shipped else Path(name_or_file)
    if not path.suffix and not path.exists():
        raise UserError(f"unknown workload {name_or_file!r}", suggestion(name_or_file, shipped))
    document = {"name": path.stem} | files.parse_toml(path)
    files.check_format(document, path, PROFILE_FORMAT)
    profile = files.convert(document, Profile, path)
    if not (profile.subjects or profile.behaviours):
        raise UserError(f"{path}: it needs nothing", "list some functions under 'required'")
    listed = {*profile.subjects, *profile.constants, *profile.constructs}
    for name in (profile.calls.keys() | profile.errors.keys()) - listed:
        raise UserError(
            f"{path}: it describes calls of {name!r:.60}, which it does not need",
            "list that under 'required' or 'optional', or take it out of [calls] and [errors]",
        )
    for name, rows in profile.calls.items():
        for way in map(_way_in, rows):
            conditions.check(dict(way.conditions), f"{path}: calls of {name}")
    return profile


def _way_in(row: _Row) -> Way:
    lists = {key: (value,) if isinstance(value, str) else value for key, value in row.items()}
    guards = lists.pop(_GUARDS, ())
    return Way.under({key: " ".join(words) for key, words in lists.items()}, guards)


def check_names(profile: Profile, ids: Collection[str], place: str) -> None:
    """A misspelt name would otherwise be a need that is never checked."""
    subjects = names.functions() | {case_id.partition("/")[0] for case_id in ids}
    for name in (*profile.required, *profile.optional):
        if name not in subjects:
            raise UserError(f"{place}: unknown function {name!r}", suggestion(name, subjects))
    for name in profile.behaviours:
        if not any(covers(name, case_id) for case_id in ids):
            raise UserError(f"{place}: unknown case {name!r}", suggestion(name, ids))


def covers(behaviour: str, case_id: str) -> bool:
    """A behaviour is a case, or a family of cases."""
    return f"{case_id}/".startswith(f"{behaviour}/")


def needed_by(profile: Profile, ids: Collection[str]) -> set[str]:
    check_names(profile, ids, profile.name)
    needs = (*profile.subjects, *profile.behaviours)
    return {case_id for case_id in ids if any(covers(name, case_id) for name in needs)}


def usage_of(profile: Profile) -> Usage:
    usage, site = Usage(behaviours=profile.behaviours, is_traced=profile.traced), Site(profile.name)
    listed: dict[Kind, tuple[str, ...]] = {
        "header": tuple(name.removeprefix("hip/") for name in profile.headers),
        "function": (*profile.required, *profile.optional),
        "constant": profile.constants,
        "construct": profile.constructs,
    }
    for kind, own in listed.items():
        for name in own:
            for row in profile.calls.get(name) or [{}]:
                usage.add(name, kind, site, _way_in(row))
            usage.uses[name].errors.update(profile.errors.get(name, ()))
            usage.uses[name].is_reached = name not in profile.unreached
    for name in set(profile.optional) - set(profile.required):
        usage.uses[name].is_optional = True
    for what in profile.unresolved:
        usage.cannot_resolve(site, what)
    usage.gaps = dict.fromkeys(profile.unmeasured, (site, "the profile lists this as not measured"))
    usage.shows_constants = profile.traced or bool(profile.constants)
    usage.shows_constructs = bool(profile.constructs)
    return usage


def format_profile(usage: Usage, name: str, source: str) -> str:
    import tomlkit  # Only saving needs it.

    functions = usage.named("function")
    lists = {
        "headers": ([f"hip/{header}" for header in usage.named("header")], ""),
        "required": ([f for f in functions if not usage.uses[f].is_optional], ""),
        "optional": (
            [f for f in functions if usage.uses[f].is_optional],
            "Move here what the project can do without: a fault in these is only a risk.",
        ),
        "behaviours": (
            usage.behaviours,
            'Cases that it relies on, such as "hipMalloc/oversized-request": a fault blocks it.',
        ),
        "constants": (usage.named("constant"), "The codes and flags that it names."),
        "constructs": (usage.named("construct"), "What else its source has that can matter."),
        "unresolved": (
            [
                what if site.file in ("", name) else f"{site}: {what}"
                for site, what in usage.unresolved
            ],
            "What is known to be missing here.",
        ),
    }
    document = tomlkit.document()
    document.update({"format": PROFILE_FORMAT, "name": name, "source": one_line(source)})
    if usage.is_traced:
        document["traced"] = True
    if usage.gaps:
        lists["unmeasured"] = sorted(usage.gaps), "While one is listed, no run can clear it."
    if unreached := [f for f in functions if not usage.uses[f].is_reached]:
        lists["unreached"] = unreached, "No traced run called these, so they need only link."
    for key, (items, comment) in lists.items():
        document.add(tomlkit.nl())
        if comment:
            document.add(tomlkit.comment(comment))
        document[key] = tomlkit.item([one_line(item) for item in items]).multiline(True)
    if errors := {f: sorted(usage.uses[f].errors) for f in functions if usage.uses[f].errors}:
        document["errors"] = errors
    calls = tomlkit.table()
    for used, use in sorted(usage.uses.items()):
        if (ways := _telling_ways(use)) != [Way()]:
            calls[used] = rows = tomlkit.array().multiline(True)
            for way in ways:
                rows.append(row := tomlkit.inline_table())
                row.update(dict(way.conditions) | ({_GUARDS: way.guards} if way.guards else {}))
    document["calls"] = calls
    return tomlkit.dumps(document)


def _telling_ways(use: Use) -> list[Way]:
    """A way says nothing more if the same is also done under fewer `#if`."""
    ways = sorted(use.ways, key=lambda way: (way.conditions, way.guards))
    return [
        way
        for way in ways
        if not any(o.conditions == way.conditions and {*o.guards} < {*way.guards} for o in ways)
    ]
