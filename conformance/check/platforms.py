"""Finds the code that is written for some platforms only, and that a shim would reach."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.check import constructs, guards
from conformance.check.evidence import Evidence
from conformance.check.findings import Finding, Outlook
from conformance.check.subjects import Call, compiled_calls, finding_at
from conformance.check.usage import Usage, Use
from conformance.corpus import capabilities

_TAKEN_BY = {
    constructs.AMD_ASSEMBLY: "__AMDGCN__",
    constructs.AMD_BUILT_IN: "__AMDGCN__",
    constructs.PTX_ASSEMBLY: "__CUDA_ARCH__",
    constructs.NVIDIA_BUILT_IN: "__CUDA_ARCH__",
    constructs.OTHER_ASSEMBLY: "",
}
_WARP_SIZE_CASE = "warpSize/has-this-many-lanes"
_LOCKSTEP_CASE = "warpSize/lanes-keep-in-step"
_ACROSS_A_WARP = ("__shfl", "__ballot", "__any", "__all", "__match", constructs.LOCKSTEP)


def platform_findings(usage: Usage, found: Evidence) -> Iterator[Finding]:
    for name in usage.named("construct"):
        use = usage.uses[name]
        if name in _TAKEN_BY:
            yield from _vendor_code(name, use, found)
        elif name in (constructs.NO_BRANCH, constructs.ERROR):
            yield from _dead_end(name, use, found)
        elif name == constructs.LOCKSTEP or name.startswith(constructs.WARP_SIZE):
            yield from _habit_of_warps(name, usage, found)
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


def _habit_of_warps(name: str, usage: Usage, found: Evidence) -> Iterator[Finding]:
    """HIP promises neither, so the device is not at fault, but the project may still fail."""
    if name == constructs.LOCKSTEP:
        case, what = _LOCKSTEP_CASE, "the lanes of a warp do not keep in step without a barrier"
        differs = found.observed(case, "in_step") is False
    else:
        case, lanes = _WARP_SIZE_CASE, found.observed(_WARP_SIZE_CASE, "lanes")
        what = f"the source has {name}, and the device's is {lanes}"
        spans_warps = any(one.startswith(_ACROSS_A_WARP) for one in usage.uses)
        differs = spans_warps and lanes is not None and name != f"{constructs.WARP_SIZE} {lanes}"
    use = usage.uses[name]
    if differs and (
        calls := [(call, ["it counts on that"]) for call in compiled_calls(use, found)]
    ):
        yield finding_at(calls, name, case, what, use)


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
