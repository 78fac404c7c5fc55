"""Finds the code that is written for some platforms only, and that a shim would reach."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from conformance.api.model import parse_version
from conformance.corpus import capabilities
from conformance.profiles import constructs, guards, names
from conformance.profiles.evidence import Evidence
from conformance.profiles.findings import Finding, Outlook
from conformance.profiles.subjects import Call, compiled_calls, finding_at
from conformance.profiles.usage import Usage, Use


class _Habit(NamedTuple):
    """HIP does not promise it, so the shim is not at fault, but the project may still fail."""

    case: str
    observation: str
    otherwise: str
    only_if: str


_TAKEN_BY = {
    constructs.AMD_ASSEMBLY: "__AMDGCN__",
    constructs.AMD_BUILT_IN: "__AMDGCN__",
    constructs.PTX_ASSEMBLY: "__CUDA_ARCH__",
    constructs.NVIDIA_BUILT_IN: "__CUDA_ARCH__",
    constructs.OTHER_ASSEMBLY: "",
}
_WARP_SIZE_CASE = "warpSize/has-this-many-lanes"
_HABITS = {
    constructs.LOCKSTEP: _Habit(
        "warpSize/lanes-keep-in-step",
        "in_step",
        "the lanes of a warp do not keep in step without a barrier",
        "it counts on that",
    ),
    constructs.COMPILER_ATOMICS: _Habit(
        "compiler-atomics/load-a-word",
        "loads",
        "a kernel cannot use __atomic_load_n",
        "it has them in a kernel",
    ),
}
_ACROSS_A_WARP = ("__shfl", "__ballot", "__any", "__all", "__match", constructs.LOCKSTEP)


def platform_findings(usage: Usage, found: Evidence) -> Iterator[Finding]:
    for name in usage.named("construct"):
        use = usage.uses[name]
        if name in _TAKEN_BY:
            yield from _vendor_code(name, use, found)
        elif name in (constructs.NO_BRANCH, constructs.ERROR):
            yield from _dead_end(name, use, found)
        elif name in _HABITS:
            yield from _habit(name, use, found)
        elif name.startswith(constructs.FIELD):
            yield from _removed_field(name, use, found)
        elif name.startswith(constructs.WARP_SIZE):
            yield from _fixed_warp_size(name, usage, found)
        elif name == constructs.DOUBLES_IN_KERNELS and "doubles" in found.run.shim.lacking:
            lacked = capabilities.every()["doubles"].description
            if calls := [(call, list[str]()) for call in compiled_calls(use, found)]:
                yield finding_at(calls, name, "", f"the device says that it lacks {lacked}", use)


def _vendor_code(name: str, use: Use, found: Evidence) -> Iterator[Finding]:
    sides = guards.sides_of(found.run.shim)
    kernels, target = sides.get("device") or sides["host"], _TAKEN_BY[name]
    if kernels.get(target) is not None:
        return
    is_refused = target in kernels
    doubt = [] if is_refused else ["the shim's compiler does not take it"]
    calls = [
        (Call({}, sites, [f"it is built so that {one} holds" for one in unsettled]), doubt)
        for way, sites in use.ways.items()
        if (unsettled := guards.unsettled(way.guards, [kernels])) is not None
    ]
    if calls:
        what = (
            "the shim compiles kernels for another target" if is_refused else "it is not portable"
        )
        yield finding_at(calls, name, "", what, use)


def _removed_field(name: str, use: Use, found: Evidence) -> Iterator[Finding]:
    field = name.removeprefix(constructs.FIELD).strip()
    last = names.removed_fields().get(field)
    calls = [(call, list[str]()) for call in compiled_calls(use, found)]
    if calls and last and parse_version(found.run.shim.hip_version) >= (last + 1,):
        what = f"hipDeviceProp_t has no such field after HIP {last}"
        yield finding_at(calls, field, "", what, use)


def _habit(name: str, use: Use, found: Evidence) -> Iterator[Finding]:
    habit = _HABITS[name]
    seen = found.observed(habit.case)
    calls = [(call, [habit.only_if]) for call in compiled_calls(use, found)]
    if calls and seen is not None and not seen.get(habit.observation):
        yield finding_at(calls, name, habit.case, habit.otherwise, use)


def _fixed_warp_size(name: str, usage: Usage, found: Evidence) -> Iterator[Finding]:
    use, lanes = usage.uses[name], (found.observed(_WARP_SIZE_CASE) or {}).get("lanes")
    spans_warps = any(one.startswith(_ACROSS_A_WARP) for one in usage.uses)
    calls = [(call, ["it counts on that"]) for call in compiled_calls(use, found)]
    if calls and spans_warps and lanes and name != f"{constructs.WARP_SIZE} {lanes}":
        what = f"the source has {name}, and the device's is {lanes}"
        yield finding_at(calls, name, _WARP_SIZE_CASE, what, use)


def _dead_end(name: str, use: Use, found: Evidence) -> Iterator[Finding]:
    """A switch of the project's own that leads to an `#error` is no affair of the shim's."""
    calls = compiled_calls(use, found)
    if name == constructs.ERROR:
        if reached := [(call, list[str]()) for call in calls if not call.doubts]:
            yield finding_at(reached, name, "", "the shim's macros lead here", use)
        return
    # A chain within a kernel needs no branch for the host, nor a host's for the device.
    sides = guards.sides_of(found.run.shim).values()
    ways = {
        way: sites
        for way, sites in use.ways.items()
        if all(guards.unsettled(way.guards, [side]) is not None for side in sides)
    }
    asked = [(c, ["it needs one of them"]) for c in compiled_calls(replace(use, ways=ways), found)]
    if asked and found.run.shim.macros:
        yield finding_at(asked, name, "", "its branches are all for other platforms", use)
    elif asked:
        finding = finding_at(asked, name, "", "the run does not have the shim's macros", use)
        yield replace(finding, outlook=Outlook.NOT_MEASURED, only_if="")
