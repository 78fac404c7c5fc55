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

_NUMBERS = ("width", "height", "depth", "value", "to_pitch", "source_pitch")
_NAMED_STREAMS = {NULL_STREAM: "nullptr", PER_THREAD_STREAM: "hipStreamPerThread"}


def interpreted(operation: Operation) -> str:
    """It takes everything from a `step` and the `handles`."""

    def handle(table: str, field: str, maker: str) -> str:
        return f"handles.{table}[step.{'serial' if operation.kind == maker else field}]"

    numbers = {name: f"step.{name}" for name in (*_NUMBERS, "to_device", "source_device")}
    return Template(operation.code).substitute(
        numbers,
        count=f"step.width / {operation.element}",
        direction="kDirections[step.direction]",
        buffer=handle("buffers", "to", "allocate"),
        stream=handle("streams", "stream", "make-stream"),
        event=handle("events", "handle", "make-event"),
        graph=handle("graphs", "handle", "end-capture"),
        to="at(handles.buffers[step.to], step.to_offset)",
        source="at(handles.buffers[step.source], step.source_offset)",
    )


def written(step: Step, names: Mapping[int, str]) -> str:
    """`names` has the variable of each handle, by its serial."""
    call, operation = step.call, step.call.operation

    def handle(serial: int, maker: str) -> str:
        return names.get(call.serial if operation.kind == maker else serial, "")

    def address(buffer: int, offset: int) -> str:
        return f"at({names[buffer]}, {offset})" if offset else names.get(buffer, "")

    return Template(operation.code).substitute(
        {name: getattr(call, name) for name in _NUMBERS},
        to_device=step.to_device,
        source_device=step.source_device,
        count=call.width // operation.element,
        direction=step.direction,
        buffer=handle(call.to, "allocate"),
        stream=handle(call.stream, "make-stream") or _NAMED_STREAMS[call.stream],
        event=handle(call.handle, "make-event"),
        graph=handle(call.handle, "end-capture"),
        to=address(call.to, call.to_offset),
        source=address(call.source, call.source_offset),
    )
