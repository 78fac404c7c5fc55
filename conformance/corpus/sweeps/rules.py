"""Crosses each rule of cases/tables/rules.toml with the control of every function."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.model import Function, Parameter
from conformance.api.parameters import is_address, plain_type
from conformance.api.roles import PER_THREAD
from conformance.corpus import cpp
from conformance.corpus.calls import Call
from conformance.corpus.families import members
from conformance.corpus.model import RELEASES, Case, Written
from conformance.corpus.sweeps.answers import EXEMPT, SUCCESSES, Answers, measured_on
from conformance.corpus.sweeps.controls import Control
from conformance.corpus.sweeps.mistakes import is_handle, mistakes
from conformance.support import files
from conformance.support.data_files import TABLES

RULES = "rules"
"""The first part of each such case's name."""
RULES_FILE = TABLES / "rules.toml"

_VARIABLE = re.compile(r"&([\w.]+)")


class _File(Struct, forbid_unknown_fields=True):
    format: int
    rule: list[dict[str, Any]]


def ruled(
    control: Control, answers: Answers, helpers: Mapping[str, frozenset[str]]
) -> Iterator[Case]:
    """A control that keeps its call's status may excuse a refusal, which a rule would not."""
    base, row = control.case, _parts(control, answers)
    for rule in () if control.keeps_status_in else _rules():
        only, but = tuple(rule.get("only", ["*"])), tuple(rule.get("but", []))
        if not cpp.matching([base.function], only) - cpp.matching([base.function], but):
            continue
        exempt = answers.of(base.function, f"{RULES}/{rule['name']}").split()
        table = {"basis": "consensus", "source": measured_on(base.function), "each": ["control"]}
        table |= {key: value for key, value in rule.items() if key not in ("only", "but")}
        for member in members(table, base.function, {"control": [row]}, str(RULES_FILE)):
            if exempt != [EXEMPT]:
                own = files.convert(member, Written, str(RULES_FILE))
                case = control.derived(_around(control, own, exempt), _file(base), helpers)
                # No rule shows what the function is for.
                effects = tuple(name for name in case.effects if name in base.effects)
                yield replace(case, effects=effects, unit=_unit(case))


@cache
def separable_observations() -> dict[str, Any]:
    """Those of the rules from which a function can be exempt, while the rest of its case holds."""
    expected = {name: one for rule in _rules() for name, one in rule["expect"].items()}
    return {name: one for name, one in expected.items() if one in (True, *SUCCESSES.values())}


def _around(control: Control, rule: Written, exempt: list[str]) -> Written:
    base = control.case
    expected = {k: v for k, v in base.expect.items() if k != control.observes_status_as}
    return replace(
        rule,
        name=f"{RULES}/{rule.name}",
        globals=base.globals + rule.globals,
        expect=expected | {k: v for k, v in rule.expect.items() if k not in exempt},
        before={
            version: kept
            for version, old in rule.before.items()
            if (kept := {k: v for k, v in old.items() if k not in exempt})
        },
        reports=(*base.reports, *exempt),
        conditions=base.conditions | rule.conditions,
        needs="two-devices" if base.needs == "two-devices" else rule.needs,
        misuse=bool(rule.misuse),
        since=base.since,
        headers=base.headers,
        requires=base.requires,
        optional=base.optional,
        alone=base.alone,
        once=True,
        seconds=base.seconds,
    )


def _parts(control: Control, answers: Answers) -> dict[str, Any]:
    """What a rule's templates get as `control`."""
    call, base = control.call, control.case
    function = snapshots.functions()[base.function]
    success, lent = SUCCESSES[function.returns], _with_lent_variables(call, function)
    refused = [
        f"refused({lent.given(mistake.parameter, mistake.argument).code});"
        for mistake in mistakes(function, call.arguments)
        if answers.of(base.function, mistake.name) not in ("", success)
    ]
    has_output = any(_is_output(one) and not is_address(one) for one in function.parameters)
    return {
        "function": base.function,
        "setup": call.setup.strip(),
        "call": call.code,
        "rest": control.rest.strip(),
        "success": success,
        "call_with_lent_variables": lent.code,
        "refused_calls": "\n  ".join(refused),
        # A refusal may clear its outputs, and a handle that was released is gone.
        "can_be_refused_afterwards": not has_output and not RELEASES.search(base.function),
        "has_a_handle": any(map(is_handle, function.parameters)),
        # Two uses at once would share the process's settings, or the case's own variables.
        "can_be_nested": not base.must_be_first and (base.has_kernels or not base.globals),
        "uses_the_threads_own_stream": base.function.endswith(PER_THREAD)
        or "hipStreamPerThread" in base.code,
    }


def _with_lent_variables(call: Call, function: Function) -> Call:
    """Only a query is done with a plain address when it returns."""
    for parameter in function.parameters:
        variable = _VARIABLE.fullmatch(call.arguments[parameter.name])
        if variable and ("Get" in function.name or not is_address(parameter)):
            role = "output" if _is_output(parameter) else "input"
            call = call.given(parameter.name, f"lent_variables.{role}({variable[1]})")
    return call


def _is_output(parameter: Parameter) -> bool:
    kind = plain_type(parameter)
    return kind.endswith("**") or (kind.endswith("*") and "const" not in parameter.declaration)


def _file(base: Case) -> PurePosixPath:
    return PurePosixPath(RULES, base.function)


def _unit(case: Case) -> str:
    """A shim may compile and run kernels to set up each variable of a unit, in every process."""
    if "__device__" in cpp.names(case.globals):
        return f"{RULES}-{case.function}"
    return f"{RULES}-kernels" if case.has_kernels else RULES


@cache
def _rules() -> list[dict[str, Any]]:
    return files.read_toml(RULES_FILE, _File, 1).rule
