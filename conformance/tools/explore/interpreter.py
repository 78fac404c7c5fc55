"""The one probe that runs every generated program, and the line that describes one to it."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from conformance.build.model import Target
from conformance.corpus.derive import derive
from conformance.corpus.load import names_in
from conformance.corpus.model import LAUNCH, Case, Corpus, Written
from conformance.records.verdicts import Verdict
from conformance.support.cache import digest
from conformance.support.templates import environment
from conformance.tools.explore.operations import Operation, operations, supplied
from conformance.tools.explore.placeholders import DIRECTIONS, OF_THE_STEP, interpreted
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.program import MOST_CALLS, THREADS, Call
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.support import TEMPLATES, support_for

UNIT = "explore"

_FIELDS = (
    "operation",
    "direction",
    "overlaps_next",
    *OF_THE_STEP,
    *Call._fields[1:-1],
    "after_count",
)
_REPORTERS = {"look": "report_look", "refuse": "report_refusal"}


def linkable(target: Target) -> list[Operation]:
    presence = target.survey.presence
    present = {name for name, found in presence.items() if found.verdict is Verdict.PASS}
    present |= {LAUNCH} if target.kernels else set()
    return supplied(one for one in operations().values() if one.needs <= present)


def interpreter_for(target: Target, corpus: Corpus) -> Case:
    """Its id follows from its code, so a bundle that holds another is not taken for it."""
    own, numbers = linkable(target), list(operations())
    made = {"buffer", *(one.creates for one in own)}
    main = environment(TEMPLATES).get_template("interpreter.cpp.j2")
    code = main.render(
        fields=_FIELDS,
        slots=MOST_CALLS,
        threads=THREADS,
        directions=DIRECTIONS,
        sorts={name: sort for name, sort in SORTS.items() if name in made},
        operations={numbers.index(one.name): _statement(one) for one in own},
    )
    written = Written(
        name=digest(code, support_for(code))[:12],
        function=UNIT,
        claim="Runs a generated program to its end",
        basis="documented",
        source="the harness",
        globals=f"{support_for(code)}\n\n{code}",
        code="OBSERVE(finished, interpret());",
        expect={"finished": True},
    )
    return as_case(written, corpus)


def as_case(written: Written, corpus: Corpus) -> Case:
    helpers = names_in(corpus.helpers)
    return derive(written, PurePosixPath(UNIT, "programs"), own_unit=True, helpers=helpers)


def line_for(plan: Plan, delay_milliseconds: int, shown_look: int) -> str:
    numbers = {name: number for number, name in enumerate(operations())}
    fields: list[Iterable[object]] = [(delay_milliseconds, shown_look, len(plan.steps))]
    for step in plan.steps:
        call, direction = step.call, DIRECTIONS.index(step.direction or DIRECTIONS[0])
        overlaps = int(call.serial in plan.overlapping)
        own = (numbers[call.name], direction, overlaps, *(getattr(step, n) for n in OF_THE_STEP))
        fields.append((*own, *call[1:-1], len(call.after), *call.after))
    return " ".join(str(field) for row in fields for field in row)


def _statement(operation: Operation) -> str:
    code = interpreted(operation)
    reporter = _REPORTERS.get(operation.kind)
    return f"{reporter}(step.serial, {code});" if reporter else code
