"""Turns a shim's headers into C that pycparser can read."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from conformance.support import processes
from conformance.support.errors import UserError

# The real C library is full of compiler extensions. These stand in for it, empty.
_LIBC_HEADERS = [
    "assert.h", "float.h", "inttypes.h", "limits.h", "math.h", "stdarg.h", "stdbool.h",
    "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "time.h",
]  # fmt: skip
_LIBC_TYPES = [
    "size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "bool", "FILE",
    *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)),
]  # fmt: skip
_EXTENSIONS = [
    "-D__attribute__(x)=", "-D__declspec(x)=", "-D__asm__(x)=", "-D_Pragma(x)=", "-D_Alignas(x)=",
    "-D__extension__=", "-D__inline__=inline", "-D__inline=inline", "-D__restrict__=",
]  # fmt: skip

_DEFINE = re.compile(r"^#define (\w+)(\S*) ?(.*)$", re.MULTILINE)
_LITERAL_OR_BRACE = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|\)\s*\{|[{}]')


def preprocess(compiler: str, flags: Sequence[str], source: Sequence[str]) -> str:
    """The lines of `source` preprocessed as C, with the `#define` lines kept."""
    with tempfile.TemporaryDirectory() as folder:
        libc = Path(folder)
        for name in _LIBC_HEADERS:
            (libc / name).touch()
        lines = [f"typedef int {name};" for name in _LIBC_TYPES]
        (libc / "api.c").write_text("\n".join([*lines, *source, ""]))
        command = [compiler, "-E", "-P", "-dD", "-w", "-x", "c", "-nostdinc", "-I.", *_EXTENSIONS]
        done = processes.run([*command, *flags, "api.c", "-o", "api.i"], cwd=libc)
        if done.status != 0:
            raise UserError(
                "the headers cannot be read as C",
                "for C++-only headers, run the suite: its compiler finds what they declare",
                done.output[:2000],
            )
        return (libc / "api.i").read_text("utf-8", "replace")


def macros(preprocessed: str) -> dict[str, str]:
    """The macros that take no arguments."""
    return {name: body.strip() for name, args, body in _DEFINE.findall(preprocessed) if not args}


def declarations(preprocessed: str) -> str:
    """The code without the C++ of NVIDIA's wrappers: bodies, templates and default arguments."""
    code = _without_bodies(re.sub(r"^\s*#.*$", "", preprocessed, flags=re.MULTILINE))
    code = re.sub(r"\btemplate\s*<[^;]*;", "", code)
    return re.sub(r"=\s*\w+(?=\s*(,[^(){};]*)?\);)", "", code)


def _without_bodies(code: str) -> str:
    kept, start, depth = [], 0, 0
    for match in _LITERAL_OR_BRACE.finditer(code):
        token = match[0]
        if depth == 0:
            if token.startswith(")"):
                kept.append(code[start : match.start()] + ");")
                depth = 1
        elif token.endswith("{"):
            depth += 1
        elif token == "}":
            depth -= 1
            start = match.end()
    return "".join(kept) + code[start:]
