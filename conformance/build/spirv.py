"""Finds the functions that a program's SPIR-V needs, and that a driver may not find.

No linker looks at those. The driver does, at the first launch, and then refuses every kernel of
the module. Reading them here keeps one missing function from costing all others their verdicts.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_START = re.compile(rb"\x03\x02\x23\x07\x00[\x00-\x09]\x01\x00")
_HEADING_BYTES = 20
_ENTRY_POINT, _FUNCTION, _FUNCTION_END, _CALL, _DECORATE = 15, 54, 56, 57, 71
_LINKAGE, _IMPORT = 41, 1
_EXTENDED, _FLOAT_TYPE, _VECTOR_TYPE = 12, 22, 23
# A driver makes a call of an extended instruction, of those from OpIsNan to OpUnordered, and of a
# conversion of a vector.
_CLASSIFYING, _CONVERTING = range(156, 164), (109, 110, 111, 112, 115)


@dataclass
class _Module:
    kernels: dict[str, int] = field(default_factory=dict)
    callees: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    imports: dict[int, str] = field(default_factory=dict)
    exports: set[str] = field(default_factory=set)
    half_types: set[int] = field(default_factory=set)
    half_values: set[int] = field(default_factory=set)
    vector_types: set[int] = field(default_factory=set)
    half_built_ins: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Those that each function calls, by the numbers of their instructions."""

    def note_halves(self, function: int, code: int, words: tuple[int, ...]) -> None:
        if code == _FLOAT_TYPE and words[1] == 16:
            self.half_types.add(words[0])
        elif code == _VECTOR_TYPE:
            self.vector_types.add(words[0])
            if words[1] in self.half_types:
                self.half_types.add(words[0])
        elif function and len(words) > 1 and words[0] in self.half_types:
            self.half_values.add(words[1])
        if code == _EXTENDED:
            operands = words[1:2]
        elif code in _CLASSIFYING or (code in _CONVERTING and words[0] in self.vector_types):
            operands = words[1:]
        else:
            return
        if not self.half_values.isdisjoint(operands):
            instruction = f"extended {words[3]}" if code == _EXTENDED else str(code)
            self.half_built_ins[function].add(instruction)

    def imports_of(self, function: int) -> list[str]:
        return sorted(self.imports[one] for one in self.reached(function) if one in self.imports)

    def reached(self, function: int) -> set[int]:
        reached, waiting = {function}, [function]
        while waiting:
            new = self.callees[waiting.pop()] - reached
            reached |= new
            waiting += new
        return reached


@lru_cache(maxsize=1)
def exports(library: bytes) -> frozenset[str]:
    return frozenset(name for module in _modules(library) for name in module.exports)


def undefined_symbols(program: bytes, library: bytes, from_the_driver: str) -> str:
    """As a linker would word them. The shim's `library` may hold modules that it links in."""
    defined = exports(library)
    return "".join(
        f"error: undefined symbol: {name}\n>>> referenced by {kernel}\n"
        for module in _modules(program)
        for kernel, function in module.kernels.items()
        for name in module.imports_of(function)
        if name not in defined and not re.fullmatch(from_the_driver, name)
    )


def half_built_ins(program: bytes) -> dict[str, list[str]]:
    """Those of each kernel. A driver without OpenCL's extension cl_khr_fp16 may lack any."""
    return {
        kernel: sorted({one for f in module.reached(function) for one in module.half_built_ins[f]})
        for module in _modules(program)
        for kernel, function in module.kernels.items()
    }


def modules_in(binary: bytes) -> Iterator[bytes]:
    for found in _START.finditer(binary):
        body = found.start() + _HEADING_BYTES
        size = sum(4 + len(raw) for _, _, raw in _instructions(binary, body))
        yield binary[found.start() : body + size]


def _modules(binary: bytes) -> Iterator[_Module]:
    for start in _START.finditer(binary):
        module, function = _Module(), 0
        for code, words, raw in _instructions(binary, start.start() + _HEADING_BYTES):
            if code == _ENTRY_POINT:
                module.kernels[_text(raw[8:])] = words[1]
            elif code == _DECORATE and words[1] == _LINKAGE and words[-1] == _IMPORT:
                module.imports[words[0]] = _text(raw[8:])
            elif code == _DECORATE and words[1] == _LINKAGE:
                module.exports.add(_text(raw[8:]))
            elif code == _FUNCTION:
                function = words[1]
            elif code == _CALL:
                module.callees[function].add(words[2])
            module.note_halves(function, code, words)
        yield module


def _instructions(binary: bytes, position: int) -> Iterator[tuple[int, tuple[int, ...], bytes]]:
    """A module does not hold its length. It ends where no function follows a function."""
    previous = 0
    while position + 4 <= len(binary):
        code, count = struct.unpack_from("<HH", binary, position)
        raw = binary[position + 4 : position + 4 * count]
        if len(raw) != 4 * (count - 1) or (previous == _FUNCTION_END and code != _FUNCTION):
            return
        yield code, struct.unpack(f"<{count - 1}I", raw), raw
        position, previous = position + 4 * count, code


def _text(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode(errors="replace")
