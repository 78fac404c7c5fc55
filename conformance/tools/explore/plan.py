"""Makes a program whole: checks each call, adds its ending, and works out the right result."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from conformance.tools.explore.contents import seen_by_looks
from conformance.tools.explore.model import Model
from conformance.tools.explore.operations import of_kind
from conformance.tools.explore.program import MOST_CALLS, Call, Program, Step, overlaps
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.timeline import Invalid


@dataclass(frozen=True)
class Plan:
    program: Program
    """Without its ending, which waits for the devices, looks at every buffer and releases all."""
    steps: tuple[Step, ...]
    performed: tuple[Call, ...]

    @cached_property
    def expected(self) -> dict[int, bytes]:
        return seen_by_looks(self.performed)

    @cached_property
    def overlapping(self) -> set[int]:
        """The serials of the calls that are still being made when the next one starts."""
        found: set[int] = set()
        for at, (step, following) in enumerate(zip(self.steps, self.steps[1:], strict=False)):
            if overlaps(step, following) and self.steps[at - 1].call.serial not in found:
                found.add(step.call.serial)
        return found


def take(model: Model, call: Call, repertoire: Repertoire) -> Step:
    step = model.step(call)
    if not repertoire.allows(step):
        raise Invalid
    model.apply(call)
    return step


def planned(calls: Iterable[Call], repertoire: Repertoire) -> Plan:
    """Leaves out each call that is not valid, so any part of a program is a program too."""
    model, steps = Model(), []
    for call in calls:
        with contextlib.suppress(Invalid):
            steps.append(take(model, call, repertoire))
    return ended(model, steps, repertoire)


def ended(model: Model, steps: list[Step], repertoire: Repertoire) -> Plan:
    """`model` has taken the steps. If a capture is still open, its work is done directly."""
    program, steps = tuple(step.call for step in steps), list(steps)
    if model.capture:
        begun = [call for call in program if call.operation.kind == "begin-capture"][-1]
        return planned((call for call in program if call is not begun), repertoire)
    for serial, call in enumerate(_ending(model), start=MOST_CALLS):
        with contextlib.suppress(Invalid):
            steps.append(take(model, call._replace(serial=serial), repertoire))
    return Plan(program, tuple(steps), tuple(model.performed))


def look_at(buffer: Call) -> Call:
    return _on(buffer, "look")._replace(width=buffer.width)


def release_of(buffer: Call) -> Call:
    return _on(buffer, "release")


def _on(buffer: Call, kind: str) -> Call:
    operation = next(one for one in of_kind(kind) if buffer.operation.makes in one.to)
    return Call(operation.name, device=buffer.device, to=buffer.serial)


def _ending(model: Model) -> list[Call]:
    held = {sort: sorted(model.handles.all(sort), key=lambda made: made.serial) for sort in SORTS}
    return [
        *(Call("finish-device", device=device) for device in model.busy_devices),
        *map(look_at, held["buffer"]),
        *(_end_of(made) for name, sort in SORTS.items() if sort.ender for made in held[name]),
    ]


def _end_of(made: Call) -> Call:
    if made.operation.creates == "buffer":
        return release_of(made)
    sort = SORTS[made.operation.creates]
    given: dict[str, Any] = {sort.field: made.serial}
    return Call(of_kind(sort.ender)[0].name, device=made.device, **given)
