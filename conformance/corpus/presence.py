"""Generates a case for each overload of the device API: is it declared, and does it run?"""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from conformance.api.device import snapshots
from conformance.api.device.model import LANGUAGE, Name, Overload, plain_type
from conformance.api.device.rules import RULES_FILE, fits, rules
from conformance.corpus.conditions import TYPE
from conformance.corpus.derive import derive
from conformance.corpus.model import Case, Place, Written

_SOURCE = "ROCm's headers, which declare it"
_KERNEL = """__global__ void call(TrialSlot* memory) {{
  {}
  TrialSlot::sign_off(memory);
}}
"""
_NEVER_LAUNCHED = """__global__ void hold(TrialSlot* memory{}) {{
  {}
}}
"""
_CODE = """const TrialRun trial(call);
OBSERVE(status, trial.status);
OBSERVE(reached_its_end, trial.reached_its_end);
"""
_PLACE = Place("/".join(RULES_FILE.parts[-4:]), 1)


def presence_cases(helpers: Mapping[str, frozenset[str]]) -> Iterator[Case]:
    for name in snapshots.names().values():
        for overload in name.overloads:
            file = PurePosixPath(name.area, f"{unit_of(name, overload)}.toml")
            case = derive(_written(name, overload), file, True, helpers)
            # That a kernel ran says nothing of what the call did.
            yield replace(case, unit=file.stem, effects=(), place=_PLACE)


def unit_of(name: Name, overload: Overload) -> str:
    """A header or a macro that breaks its unit then breaks only the overloads that need it."""
    if fits(name.name, rules().compiled_apart):
        return f"{LANGUAGE}-names-apart"
    own = PurePosixPath(overload.header).stem.removeprefix("hip_") or overload.macro.lower()
    return f"{LANGUAGE}-names-{own or name.area.rpartition('-')[2]}"


def _written(name: Name, overload: Overload) -> Written:
    signature = f"{name.name}({', '.join(overload.parameters)})"
    held = ""
    if not overload.returns:
        does, statement = "uses it", f"TrialSlot::keep(memory, sizeof({name.qualified}));"
        signature = f"The type {name.name}"
    elif fits(name.name, rules().not_executed):
        does, statement = "stands beside one that calls it", ""
        passed = (one for one in overload.parameters if one in rules().passed_to_the_kernel)
        parameters = "".join(f", {one} {rules().made_by[one]}" for one in passed)
        held = _NEVER_LAUNCHED.format(parameters, _call(name, overload))
    else:
        does, statement = "calls it", _call(name, overload)
    deciding = name.deciding_position
    return Written(
        name=overload.case_name,
        function=name.name,
        claim=f"{signature} is declared, and a kernel that {does} loads and runs",
        basis="declared",
        source=_SOURCE,
        conditions={} if deciding is None else {TYPE: plain_type(overload.parameters[deciding])},
        headers=tuple(filter(None, [overload.header])),
        defines=tuple(filter(None, [overload.macro])),
        globals=held + _KERNEL.format(statement),
        code=_CODE,
        expect={"status": "hipSuccess", "reached_its_end": True},
    )


def _call(name: Name, overload: Overload) -> str:
    case_id = f"{name.name}/{overload.case_name}"
    forms = (one for key, one in rules().called_as.items() if fits(case_id, [key]))
    arguments = [
        rules().made_by.get(type_, f"TrialSlot::argument<{type_}>(memory, {position})")
        for position, type_ in enumerate(overload.parameters)
    ]
    form = next(forms, "{name}({all})")
    call = form.format(*arguments, name=name.qualified, all=", ".join(arguments))
    return f"{call};" if overload.returns.endswith("void") else f"TrialSlot::keep(memory, {call});"
