"""Finds each function's control: the written case whose valid call generated cases start from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.model import STATUS_TYPES
from conformance.corpus import cpp
from conformance.corpus.calls import Call, arguments_of
from conformance.corpus.derive import derive
from conformance.corpus.model import Case, Place, Written
from conformance.corpus.places import moved
from conformance.corpus.sweeps.answers import SUCCESSES

_BEFORE_THE_CALL = re.compile(
    r"(?:^|[;{}]|//.*\n)\s*(REQUIRE\(|OBSERVE\((\w+),|const \w+ \w+ =)\s*\Z"
)
_AFTER_THE_CALL = re.compile(r"\s*\)?;")
_LAMBDA = re.compile(r"\[[&=]?\]")


@dataclass(frozen=True)
class Control:
    """A case, cut open at the first call of its function."""

    case: Case
    call: Call
    rest: str
    """The statements after the call."""
    keeps_status_in: str = ""
    """The start of the declaration whose value the call is, if it is one."""
    observes_status_as: str = ""

    def derived(
        self, written: Written, file: PurePosixPath, helpers: Mapping[str, frozenset[str]]
    ) -> Case:
        """For a case that is made from this one, and so has no lines of its own."""
        case, place = derive(written, file, False, helpers), self.case.place
        calls = {key: line for key, line in place.lines.items() if key in self.case.calls}
        line = calls.get(case.function, place.line)
        origins = moved(case.whole_code, self.case, f"{place.path}:{line}")
        own_place = Place(place.path, line, calls, tuple(origins))
        return replace(case, place=own_place, made_from=self.case.name)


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
    if not start or not end or arguments is None:
        return None
    if start[2] and case.expect[start[2]] not in SUCCESSES.values():
        return None
    before = case.code[: start.start(1)]
    if _LAMBDA.search(before) and not cpp.is_balanced(before):
        return None
    call = Call(function=case.function, setup=before, arguments=arguments)
    kept_in = start[1] if start[1].endswith("=") else ""
    return Control(case, call, case.code[end.end() :], kept_in, start[2] or "")
