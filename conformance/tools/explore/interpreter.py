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
from conformance.tools.explore.operations import FOLDER, Operation, operations, support_for
from conformance.tools.explore.placeholders import DIRECTIONS, interpreted
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.program import MOST_CALLS, THREADS, Call

UNIT = "explore"

_FIELDS = ("operation", "direction", "to_device", "source_device", "overlaps_next")


def linkable(target: Target) -> list[Operation]:
    presence = target.survey.presence
    present = {name for name, found in presence.items() if found.verdict is Verdict.PASS}
    present |= {LAUNCH} if target.kernels else set()
    own = [one for one in operations().values() if one.needs <= present]
    has_graphs = sum(one.kind in ("end-capture", "destroy-graph") for one in own) == 2
    return [one for one in own if has_graphs or "$graph" not in one.code]


def interpreter_for(target: Target, corpus: Corpus) -> Case:
    """Its id follows from its code, so a bundle that holds another is not taken for it."""
    own, numbers = linkable(target), list(operations())
    main = environment(FOLDER / "templates").get_template("interpreter.cpp.j2")
    code = main.render(
        fields=[*_FIELDS, *Call._fields[1:]],
        slots=MOST_CALLS,
        threads=THREADS,
        directions=DIRECTIONS,
        has_graphs=any("$graph" in one.code for one in own),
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
        own = (numbers[call.name], direction, step.to_device, step.source_device, overlaps)
        fields.append((*own, *call[1:]))
    return " ".join(str(field) for row in fields for field in row)


def _statement(operation: Operation) -> str:
    code = interpreted(operation)
    return f"report_look(step.serial, {code});" if operation.kind == "look" else code
