"""Writes a case for each bad argument, by putting a bad call before a control's valid one."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from conformance.api import roles, snapshots
from conformance.corpus.effects import LAST_ERROR_FUNCTIONS
from conformance.corpus.model import SWEEP, Bounds, Case, Expectation, Written
from conformance.corpus.sweeps.answers import REFUSED, STATUS, SUCCESSES, Answers, measured_on
from conformance.corpus.sweeps.controls import Control
from conformance.corpus.sweeps.mistakes import Mistake, mistakes

_UNSETTLED = "Generated from the signature. The references differ, or not both of them can run it"


def sweeps(
    control: Control, answers: Answers, helpers: Mapping[str, frozenset[str]]
) -> Iterator[Case]:
    function = snapshots.functions()[control.case.function]
    file = PurePosixPath(f"sweeps-{function.area.replace(' ', '-')}", function.name)
    for mistake in mistakes(function, control.call.arguments):
        case = control.derived(_case(control, mistake, answers), file, helpers)
        yield replace(case, unit="sweeps-kernels" if case.has_kernels else case.unit)


def _case(control: Control, mistake: Mistake, answers: Answers) -> Written:
    base = control.case
    success = SUCCESSES[snapshots.functions()[base.function].returns]
    answer = answers.of(base.function, mistake.name)
    expected: Expectation = Bounds(other_than=success) if answer == REFUSED else answer
    outcome = {REFUSED: "is refused", success: "succeeds"}.get(answer, f"gives {answer}")
    must_refuse = answer not in ("", success)
    is_of_no_bytes = mistake.position == roles.roles(base.function).get("size")
    return Written(
        name=f"{SWEEP}/{mistake.name}",
        function=base.function,
        claim=f"A call with {mistake.words} {outcome}"
        if answer
        else f"What a call with {mistake.words} does",
        basis="consensus" if answer else "unspecified",
        source=measured_on(base.function) if answer else _UNSETTLED,
        code=_code(control, mistake, None if must_refuse else success),
        globals=_unobserved(base.globals),
        expect={STATUS: expected} if answer else {},
        since=base.since,
        headers=base.headers,
        needs="two-devices" if base.needs == "two-devices" else "device",
        requires=base.requires,
        edge=True,
        misuse=must_refuse or not (answer or is_of_no_bytes),
        conditions={"size": "zero"} if is_of_no_bytes else {},
        alone=base.alone,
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
    call, kept_in = control.call, control.keeps_status_in
    lines.append(f"{kept_in} {call.code};" if kept_in else f"REQUIRE({call.code});")
    return _unobserved(call.setup) + "\n".join(lines) + _unobserved(control.rest)


def _unobserved(code: str) -> str:
    """The control's own case judges its effects. Its calls stay, since some of them clean up."""
    return re.sub(r"\bOBSERVE\(\w+,\s*", "(void)(", code)
