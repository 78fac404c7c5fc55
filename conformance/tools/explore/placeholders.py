"""Fills the $words of an operation's code: for the interpreter, or for one written call."""

from collections.abc import Mapping
from string import Template

from conformance.tools.explore.operations import Operation
from conformance.tools.explore.program import NULL_STREAM, PER_THREAD_STREAM, Step

DIRECTIONS = (
    "hipMemcpyDefault",
    "hipMemcpyHostToHost",
    "hipMemcpyHostToDevice",
    "hipMemcpyDeviceToHost",
    "hipMemcpyDeviceToDevice",
)
OF_THE_STEP = ("to_device", "source_device", "size")

_OF_THE_CALL = ("width", "height", "depth", "value", "to_pitch", "source_pitch", "device")
_NAMED_STREAMS = {NULL_STREAM: "nullptr", PER_THREAD_STREAM: "hipStreamPerThread"}


def interpreted(operation: Operation) -> str:
    """It takes everything from a `step` and the `handles`."""
    given = operation.arguments.items()
    return Template(operation.code).substitute(
        {name: f"step.{name}" for name in (*_OF_THE_CALL, *OF_THE_STEP)}
        | {word: f"handles.{sort}s[step.{field}]" for word, (sort, field) in given},
        new=f"handles.{operation.creates}s[step.serial]",
        count=f"step.width / {operation.element}",
        direction="kDirections[step.direction]",
        to="at(handles.buffers[step.to], step.to_offset)",
        source="at(handles.buffers[step.source], step.source_offset)",
        after="nodes_before(step, handles).data()",
        after_count="step.after.size()",
    )


def written(step: Step, variables: Mapping[int, str]) -> str:
    """`variables` has that of each handle, by its serial."""
    call, operation, names = step.call, step.call.operation, {**_NAMED_STREAMS, **variables}

    def address(buffer: int, offset: int) -> str:
        return f"at({names[buffer]}, {offset})" if offset else names.get(buffer, "")

    before = ", ".join(names[node] for node in call.after)
    return Template(operation.code).substitute(
        {name: getattr(call, name) for name in _OF_THE_CALL}
        | {name: getattr(step, name) for name in OF_THE_STEP}
        | {word: names[getattr(call, field)] for word, (_, field) in operation.arguments.items()},
        new=names.get(call.serial, ""),
        count=call.width // operation.element,
        direction=step.direction,
        to=address(call.to, call.to_offset),
        source=address(call.source, call.source_offset),
        after=f"std::vector<hipGraphNode_t>{{{before}}}.data()" if before else "nullptr",
        after_count=len(call.after),
    )
