"""Works out from a case's code what it uses and observes, so that nobody lists it by hand."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

import msgspec

from conformance.api import roles, snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.api.model import RTC_HEADER
from conformance.corpus import capabilities, cpp, expectations, work
from conformance.corpus.conditions import BUILD, FLAGS
from conformance.corpus.effects import LAST_ERROR_FUNCTIONS, effects
from conformance.corpus.model import LAUNCH, USERS_PREFIX, Case, Written
from conformance.corpus.sources import spelled_out

_DEVICE_CODE = {"__global__", "__device__", "__constant__", "__managed__"}
# Nearly all the cost of a unit is that of HIP's headers, so small folders share one.
_SHARED_UNITS = {
    "control": {"context", "device", "error", "event", "stream"},
    "allocators": {"ipc", "managed", "peer", "pool", "virtual"},
    "images": {"array", "texture"},
    "modules": {"module", "rtc"},
}


def derive(
    written: Written, file: PurePosixPath, own_unit: bool, helpers: Mapping[str, frozenset[str]]
) -> Case:
    """`helpers` gives the names that each helper uses."""
    api = snapshots.functions()
    own_names = cpp.names(written.whole_code)
    used_helpers = [] if written.standalone else _helpers_behind(own_names, helpers, [])
    names = own_names.union(*(helpers[name] for name in used_helpers))
    calls = sorted(name for name in names if name in api or name == LAUNCH)
    has_kernels = not _DEVICE_CODE.isdisjoint(names.union(*map(cpp.names, written.parts)))
    observes = _observations(written)
    folder = file.parent.name
    subject = api.get(written.function)
    device_name = device_snapshots.names().get(written.function)
    uses_rtc = any(call.startswith("hiprtc") for call in calls) and not written.standalone
    in_kernels = cpp.names(written.globals) if has_kernels else frozenset()
    implied = set() if written.standalone else capabilities.needed_by(names, in_kernels)
    given = msgspec.structs.asdict(written)
    given["source"] = spelled_out(written.source, written.function)
    given["headers"] = tuple(sorted({*written.headers, *([RTC_HEADER] if uses_rtc else [])}))
    given["edge"] = written.edge or any(map(expectations.demands_failure, written.expect.values()))
    given["misuse"] = _is_misuse(written)
    if subject and given["misuse"]:
        codes = api[written.function.removesuffix(roles.PER_THREAD)].codes
        given["expect"] = {
            name: expectations.or_as_listed(expected, codes)
            for name, expected in written.expect.items()
        }
    if written.needs == "two-devices":
        given["conditions"] = written.conditions | {"devices": "two"}
    if chosen := _constants_chosen(written, own_names):
        given["conditions"] = {FLAGS: " ".join(chosen)} | given["conditions"]
    given["requires"] = tuple(sorted({*written.requires, *implied}))
    unit = _unit(written, file, has_kernels and (own_unit or not subject), has_kernels)
    case = Case(
        **given,
        id=f"{written.function}/{written.name}",
        file=str(file),
        area=known.area if (known := subject or device_name) else folder,
        unit="-".join(filter(None, [unit, written.conditions.get(BUILD)])),
        helpers=tuple(used_helpers),
        calls=tuple(calls),
        has_kernels=has_kernels,
        has_threads="thread" in names,
        observes=observes,
        effects=effects(written, observes),
    )
    is_all_work, resting = work.rests_on_work(case, helpers)
    return msgspec.structs.replace(case, is_all_work=is_all_work, rests_on_work=tuple(resting))


def _is_misuse(written: Written) -> bool:
    """A case about the last error must provoke one, but uses its own function rightly."""
    if written.misuse is not None:
        return written.misuse
    is_refused = any(map(expectations.demands_refusal_of_misuse, written.expect.values()))
    return is_refused and written.function not in LAST_ERROR_FUNCTIONS


def _constants_chosen(written: Written, names: Collection[str]) -> list[str]:
    """The attributes, limits and other values of enums that the case asks its function about."""
    direction = roles.roles(written.function).get("direction")
    parameters = known.parameters if (known := snapshots.functions().get(written.function)) else ()
    return [
        name
        for position, values in roles.choices(written.function).items()
        if position != direction and parameters[position].name != "flags"
        for name in values
        if name in names
    ]


def _helpers_behind(
    names: Iterable[str], helpers: Mapping[str, frozenset[str]], within: list[str]
) -> list[str]:
    ordered: list[str] = []
    for name in sorted(name for name in names if name in helpers and name not in within):
        ordered += [*_helpers_behind(helpers[name], helpers, [*within, name]), name]
    return list(dict.fromkeys(ordered))


def _observations(written: Written) -> dict[str, str]:
    code = written.whole_code
    found = {}
    for name, opening, closing in cpp.calls(code):
        if name[0] == "OBSERVE":
            label, _, expression = code[opening.end() : closing.start()].partition(",")
            found[label.strip()] = " ".join(expression.split())
    return found


def _unit(written: Written, file: PurePosixPath, own_unit: bool, has_kernels: bool) -> str:
    """One kernel that a driver cannot compile breaks its whole unit, so kernels are kept apart."""
    folder = file.parent.name
    if written.architectures:
        return f"architectures-{written.architectures}"
    if written.standalone:
        return f"{folder}-standalone"
    if written.needs in ("nothing", "no-device") and not has_kernels:
        return f"{folder}-no-device" if folder.startswith(USERS_PREFIX) else "no-device"
    if written.file_scope:
        return "-".join([folder, written.function, *written.name.split("/")])
    if own_unit or written.defines or written.options or written.parts or written.relocatable:
        # A shim's headers for two kinds of number may not bear each other.
        headers = (PurePosixPath(name).stem.removeprefix("hip_") for name in written.headers)
        apart = headers if written.function in device_snapshots.names() else ()
        flags = map(str.lower, (*written.defines, *written.options))
        return "-".join([folder, file.stem, *apart, *flags])
    if has_kernels:
        return f"{folder}-kernels" if folder.startswith(USERS_PREFIX) else "kernels"
    return next((unit for unit, folders in _SHARED_UNITS.items() if folder in folders), folder)
