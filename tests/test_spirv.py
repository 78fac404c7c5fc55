"""Finding what SPIR-V leaves undefined, on modules that are put together word by word."""

import struct

from conformance.build import messages
from conformance.build.spirv import undefined_symbols

HEADING = struct.pack("<5I", 0x07230203, 0x00010000, 0, 99, 0)
EXPORT, IMPORT = 0, 1


def instruction(code, *operands):
    def encoded(one):
        if isinstance(one, int):
            return struct.pack("<I", one)
        return one.encode().ljust(len(one) // 4 * 4 + 4, b"\0")

    body = b"".join(map(encoded, operands))
    return struct.pack("<HH", code, len(body) // 4 + 1) + body


def kernel(number, name):
    return instruction(15, 6, number, name)


def linkage(number, name, kind):
    return instruction(71, number, 41, name, kind)


def function(number, *callees):
    calls = b"".join(instruction(57, 90, 91, callee) for callee in callees)
    return instruction(54, 90, number, 0, 92) + calls + instruction(56)


PROGRAM = b"".join(
    [
        b"\x7fELF and other bytes",
        HEADING,
        kernel(1, "_ZN6case_14callEv"),
        kernel(2, "_ZN7case_124callEv"),
        linkage(10, "missing", IMPORT),
        linkage(11, "in_the_library", IMPORT),
        linkage(12, "__spirv_own", IMPORT),
        function(1, 11, 12),
        function(2, 3),
        function(3, 3, 10),
        b"what follows in the file",
    ]
)
LIBRARY = HEADING + linkage(1, "in_the_library", EXPORT) + function(1)


def test_only_the_kernel_that_reaches_a_missing_function_is_charged():
    said = undefined_symbols(PROGRAM, LIBRARY, "__spirv_.*")
    assert messages.undefined_in_kernels(said) == {12: "missing"}


def test_without_the_library_its_functions_are_missing_too():
    said = undefined_symbols(PROGRAM, b"", "__spirv_.*")
    assert messages.undefined_in_kernels(said) == {1: "in_the_library", 12: "missing"}


def test_a_program_without_spirv_lacks_nothing():
    assert undefined_symbols(b"\x7fELF", b"", "__spirv_.*") == ""
