"""Chooses which bytes of its buffers a call touches."""

from random import Random

from conformance.tools.explore.program import DEFAULT_DIRECTION, Call

_MOST_FOR_A_KERNEL = 5000
"""An emulator takes seconds for more."""


def shaped(call: Call, to_size: int, source_size: int, dice: Random) -> Call:
    operation, room = call.operation, min(to_size, source_size)
    element = operation.element
    if operation.mistake:
        return call
    if operation.does == "copy":
        call = call._replace(value=DEFAULT_DIRECTION * (dice.random() < 0.25))
    else:
        call = call._replace(value=dice.randrange(min(256**element, 2**31)))
    if operation.shape == "line":
        most = min(room, _MOST_FOR_A_KERNEL if operation.does == "kernel" else room) // element
        count = dice.choice([most, most, dice.randint(1, most), dice.randint(1, 16)])
        call = call._replace(width=count * element)
    else:
        height, depth = dice.randint(1, 5), dice.randint(1, 3) if operation.shape == "box" else 1
        widest = room // ((height + 1) * depth)
        width = dice.randint(1, widest)
        to_pitch, source_pitch = (dice.choice([width, dice.randint(width, widest)]) for _ in "ts")
        call = call._replace(width=width, height=height, depth=depth, to_pitch=to_pitch)
        call = call._replace(source_pitch=source_pitch if operation.source else 0)
    to_offset = _offset(to_size - call.room(call.to_pitch), element, dice)
    if not operation.source:
        return call._replace(to_offset=to_offset)
    source_offset = _offset(source_size - call.room(call.source_pitch), element, dice)
    is_in_place = call.to == call.source
    return call._replace(
        to_offset=to_offset, source_offset=to_offset if is_in_place else source_offset
    )


def _offset(spare: int, element: int, dice: Random) -> int:
    return dice.choice([0, spare, dice.randint(0, spare)]) // element * element
