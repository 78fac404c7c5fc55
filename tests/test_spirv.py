"""Finding what SPIR-V leaves undefined, on modules that are put together word by word."""

import shutil
import struct
import subprocess
from types import SimpleNamespace

import pytest

from conformance.build import messages, validity
from conformance.build.model import Program
from conformance.build.spirv import half_built_ins, undefined_symbols
from conformance.support.cache import Cache
from conformance.toolchain.definition import read_definition
from tests.harness import require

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


def test_only_a_built_in_on_halves_needs_the_drivers_support_for_them():
    half, pair, single, boolean = 20, 21, 22, 23

    def holding(number, *instructions):
        return instruction(54, 90, number, 0, 92) + b"".join(instructions) + instruction(56)

    names = ["fuses", "fuses_pairs", "asks_for_nan", "calls_one", "converts_a_pair"]
    names += ["adds_and_converts_one", "fuses_floats"]
    program = [HEADING, *(kernel(number, name) for number, name in enumerate(names, start=1))]
    program += (
        instruction(22, half, 16),
        instruction(23, pair, half, 2),
        instruction(22, single, 32),
    )
    program += [
        holding(1, instruction(12, half, 30, 1, 26)),
        holding(2, instruction(12, pair, 31, 1, 26)),
        holding(3, instruction(61, half, 32, 80), instruction(156, boolean, 33, 32)),
        function(4, 1),
        holding(5, instruction(112, pair, 37, 81)),
        holding(6, instruction(129, half, 34, 32, 32), instruction(112, half, 38, 82)),
        holding(7, instruction(12, single, 35, 1, 26), instruction(156, boolean, 36, 35)),
    ]
    needs = [["extended 26"], ["extended 26"], ["156"], ["extended 26"], ["112"], [], []]
    assert half_built_ins(b"".join(program)) == dict(zip(names, needs, strict=True))


VALID = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main"
%void = OpTypeVoid
%word = OpTypeInt 32 0
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%start = OpLabel
OpReturn
OpFunctionEnd"""


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (VALID, "pass", ""),
        (
            VALID.replace("Int 32", "Int 24"),
            "build-error",
            "invalid SPIR-V: Invalid number of bits",
        ),
    ],
)
def test_a_module_within_a_program_is_validated(tmp_path, shared_cache, text, verdict, reason):
    require(shutil.which("spirv-as"), "SPIRV-Tools")
    assembling = ["spirv-as", "--target-env", "spv1.1", "-", "-o", "-"]
    module = subprocess.run(assembling, input=text.encode(), capture_output=True, check=True).stdout
    (tmp_path / "probe").write_bytes(b"\x7fELF" + module + b"what follows in the file")
    programs = [Program(str(tmp_path / "probe"), (), ())]
    makes_spirv, makes_none = (
        SimpleNamespace(definition=read_definition(name)[0]) for name in ("chipstar", "rocm")
    )
    settled = validity.settle(programs, makes_spirv, Cache())
    assert settled.verdict == verdict and settled.reason.startswith(reason)
    assert validity.settle(programs, makes_none, Cache()).verdict == "skipped"
