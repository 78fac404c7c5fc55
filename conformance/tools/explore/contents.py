"""What each buffer holds whenever the program looks at it."""

from collections.abc import Iterable
from functools import cache

from conformance.tools.explore.program import Call

LARGEST_BUFFER = 300_000


def seen_by_looks(performed: Iterable[Call]) -> dict[int, bytes]:
    """By the serial of each look."""
    buffers: dict[int, bytearray] = {}
    seen = {}
    for call in performed:
        kind = call.operation.kind
        if kind == "allocate":
            buffers[call.serial] = bytearray(_starting_bytes(call))
        elif kind == "look":
            seen[call.serial] = bytes(buffers[call.to])
        else:
            to_rows = call.rows(call.to_offset, call.to_pitch)
            for row, data in zip(to_rows, _written(call, buffers), strict=True):
                buffers[call.to][row] = data
    return seen


def _starting_bytes(call: Call) -> bytes:
    if call.operation.makes == "pool":
        return bytes([call.value]) * call.width
    return _pattern()[: call.width].translate(_stirring(1, call.value))


def _written(call: Call, buffers: dict[int, bytearray]) -> list[bytes]:
    operation = call.operation
    if not operation.source:
        element = call.value.to_bytes(operation.element, "little")
        return [element * (call.width // operation.element)] * (call.height * call.depth)
    source = buffers[call.source]
    rows = [bytes(source[row]) for row in call.rows(call.source_offset, call.source_pitch)]
    return rows if operation.does == "copy" else [rows[0].translate(_stirring(5, call.value))]


@cache
def _pattern() -> bytes:
    return bytes((i * 7 + i // 251) % 256 for i in range(LARGEST_BUFFER))


@cache
def _stirring(factor: int, addend: int) -> bytes:
    return bytes((byte * factor + addend) % 256 for byte in range(256))
