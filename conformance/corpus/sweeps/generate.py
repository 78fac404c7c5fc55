"""Writes a case for each bad argument, by putting a bad call before a control's valid one."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from conformance.api import roles, snapshots
from conformance.corpus.derive import derive
from conformance.corpus.effects import LAST_ERROR_FUNCTIONS
from conformance.corpus.model import Bounds, Case, Expectation, Place, Written
from conformance.corpus.places import moved
from conformance.corpus.sweeps.answers import REFUSED, STATUS, SUCCESSES, Answers
from conformance.corpus.sweeps.controls import Control, controls
from conformance.corpus.sweeps.mistakes import Mistake, mistakes

SWEEP = "given"
"""The first part of each generated case's name."""

_MEASURED = "ROCm and HIP over CUDA, as measured in the published runs"
_STOOD_IN_FOR = "ROCm, as measured; stand-in: the plain call of HIP over CUDA, as measured"
_UNSETTLED = "Generated from the signature. The references differ, or not both of them can run it"


def sweeps(
    written: Iterable[Case], answers: Answers, helpers: Mapping[str, frozenset[str]]
) -> Iterator[Case]:
    for name, control in sorted(controls(written, answers.controls).items()):
        function, place = snapshots.functions()[name], control.case.place
        file = PurePosixPath(f"sweeps-{function.area.replace(' ', '-')}", name)
        calls = {key: line for key, line in place.lines.items() if key in control.case.calls}
        for mistake in mistakes(function, control.call.arguments):
            case = derive(_case(control, mistake, answers), file, False, helpers)
            line = calls.get(name, place.line)
            origins = moved(case.whole_code, control.case, f"{place.path}:{line}")
            yield replace(
                case,
                unit="sweeps-kernels" if case.has_kernels else case.unit,
                place=Place(place.path, line, calls, tuple(origins)),
                control=control.case.name,
            )


def _case(control: Control, mistake: Mistake, answers: Answers) -> Written:
    base = control.case
    success = SUCCESSES[snapshots.functions()[base.function].returns]
    answer = answers.of(base.function, mistake.name)
    expected: Expectation = Bounds(other_than=success) if answer == REFUSED else answer
    outcome = {REFUSED: "is refused", success: "succeeds"}.get(answer, f"gives {answer}")
    must_refuse = answer not in ("", success)
    source = _STOOD_IN_FOR if base.function.endswith(roles.PER_THREAD) else _MEASURED
    is_of_no_bytes = mistake.position == roles.roles(base.function).get("size")
    return Written(
        name=f"{SWEEP}/{mistake.name}",
        function=base.function,
        claim=f"A call with {mistake.words} {outcome}"
        if answer
        else f"What a call with {mistake.words} does",
        basis="consensus" if answer else "unspecified",
        source=source if answer else _UNSETTLED,
        code=_code(control, mistake, None if must_refuse else success),
        globals=control.call.globals,
        expect={STATUS: expected} if answer else {},
        since=base.since,
        headers=base.headers,
        needs="two-devices" if base.needs == "two-devices" else "device",
        requires=base.requires,
        edge=True,
        misuse=must_refuse or not (answer or is_of_no_bytes),
        conditions={"size": "zero"} if is_of_no_bytes else {},
        # One that returns early leaves the control's state behind.
        alone=base.alone or not must_refuse,
        seconds=base.seconds,
    )


def _code(control: Control, mistake: Mistake, ends_on: str | None) -> str:
    """A bad call that is accepted may have done the valid one's work, so the case ends there."""
    bad_call = control.call.given(mistake.parameter, mistake.argument).code
    if ends_on:
        lines = [
            f"const auto answer_to_mistake = {bad_call};",
            f"OBSERVE({STATUS}, answer_to_mistake);",
            f"if (answer_to_mistake == {ends_on}) return;",
        ]
    else:
        lines = [f"OBSERVE({STATUS}, {bad_call});"]
    if not LAST_ERROR_FUNCTIONS.isdisjoint(control.case.calls):
        lines.append("(void)hipGetLastError();")
    return control.call.setup + "\n".join([*lines, control.call.rest])
