"""Finds each function's control: the written case whose valid call the sweeps start from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.corpus import cpp
from conformance.corpus.calls import Call, arguments_of
from conformance.corpus.model import Case
from conformance.corpus.sweeps.answers import SUCCESSES

_BEFORE_THE_CALL = re.compile(
    r"(?:^|[;{}]|//.*\n)\s*(REQUIRE\(|OBSERVE\((\w+),|const \w+ \w+ =)\s*\Z"
)
_AFTER_THE_CALL = re.compile(r"\s*\)?;")
_LAMBDA = re.compile(r"\[[&=]?\]")


@dataclass(frozen=True)
class Control:
    case: Case
    call: Call
    """The case, cut open at the first call of its function, and without its observations."""


def controls(cases: Iterable[Case], chosen: Mapping[str, str]) -> dict[str, Control]:
    """By function: the case that `chosen` names, or else the plainest."""
    found: dict[str, Control] = {}
    for case in sorted(filter(_is_ordinary_use, cases), key=lambda c: _rank(c, chosen)):
        if case.function not in found and (control := _cut_open(case)):
            found[case.function] = control
    return found


def _is_ordinary_use(case: Case) -> bool:
    function = snapshots.functions().get(case.function)
    is_special = case.standalone or case.architectures or case.changes_environment
    is_valid = not case.edge and case.basis != "unspecified"
    return bool(function and function.returns in STATUS_TYPES and is_valid and not is_special)


def _rank(case: Case, chosen: Mapping[str, str]) -> tuple[object, ...]:
    return (
        chosen.get(case.function) != case.name,
        case.needs == "two-devices",
        case.is_all_work,
        case.alone,
        case.has_kernels,
        not case.basic,
        len(case.calls),
        len(case.code),
        case.id,
    )


def _cut_open(case: Case) -> Control | None:
    """None unless that call is a statement of its own, from which the case can return."""
    own = [call for call in cpp.calls(case.code) if call[0][0] == case.function]
    if not own:
        return None
    name, opening, closing = own[0]
    start = _BEFORE_THE_CALL.search(case.code, 0, name.start())
    end = _AFTER_THE_CALL.match(case.code, closing.end())
    arguments = arguments_of(case.function, case.code, opening.end(), closing.start())
    if not start or not end or not arguments:
        return None
    if start[2] and case.expect[start[2]] not in SUCCESSES.values():
        return None
    before = case.code[: start.start(1)]
    if _LAMBDA.search(before) and not cpp.is_balanced(before):
        return None
    code = case.code[name.start() : closing.end()]
    is_kept = start[1].endswith("=")
    statement = f"{start[1]} {code};" if is_kept else f"REQUIRE({code});"
    call = Call(
        function=case.function,
        globals=_unobserved(case.globals),
        setup=_unobserved(before),
        arguments=arguments,
        rest=statement + _unobserved(case.code[end.end() :]),
    )
    return Control(case, call)


def _unobserved(code: str) -> str:
    """The control's own case judges its effects. Its calls stay, since some of them clean up."""
    return re.sub(r"\bOBSERVE\(\w+,\s*", "(void)(", code)
