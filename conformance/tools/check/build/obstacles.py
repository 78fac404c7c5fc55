"""Reads what stops a project from building or loading out of what the compiler made and said."""

import re
from collections.abc import Iterator

from conformance.build import messages, spirv
from conformance.build.builder import Builder
from conformance.profiles import names
from conformance.profiles.usage import Obstacle, Site
from conformance.records.verdicts import ABSENT
from conformance.tools.check.build.compiling import Compiled
from conformance.tools.check.build.reach import demangled
from conformance.tools.check.elf import imports_of

_ERROR = re.compile(r"^(?P<file>[^\n]+?)" + messages.ERROR_AFTER_A_FILE, re.MULTILINE)
_UNDEFINED = re.compile(r"undefined (?:\w+ )?symbol: (.+)|Unresolved extern function '(.+)'")
_LAST_WORDS = re.compile(r"[^\n]*(?:Assertion|LLVM ERROR|UNREACHABLE|Invalid|\berror\b)[^\n]*")
_LONGEST_SUBJECT = 60


def obstacles(one: Compiled, builder: Builder) -> Iterator[tuple[Obstacle, Site]]:
    whole_file = Site(str(one.source))
    if one.has_crashed:
        yield _crash(one), whole_file
    else:
        for error in _ERROR.finditer(one.failure):
            yield _error(error["text"]), Site(error["file"], int(error["line"]))
    said = one.failure + _undefined_in_kernels(one, builder)
    symbols = [first or second for first, second in _UNDEFINED.findall(said)]
    for name in dict.fromkeys(demangled(symbols).values()):
        what = "a kernel uses this device function, which has no definition"
        yield Obstacle(name.partition("(")[0], f"{what}: {name}"), whole_file
    for name in _unlinked(one, builder):
        yield Obstacle(name, "it is declared, but the shim's library lacks it"), whole_file


def _error(text: str) -> Obstacle:
    """The same fault in another function or variable is the same cause."""
    missing = messages.missing_names(text)
    if missing:
        return Obstacle(missing[0], f"it does not compile: {text.partition(';')[0]}")
    return Obstacle(text[:_LONGEST_SUBJECT], f"it does not compile: {text}")


def _crash(one: Compiled) -> Obstacle:
    words = found[0] if (found := _LAST_WORDS.search(one.failure)) else one.failure
    level = one.spared_at
    way_out = "at every level of optimisation" if level is None else f"but not at -O{level}"
    return Obstacle("the compiler", f"it crashes, {way_out}: {' '.join(words.split())[-300:]}")


def _undefined_in_kernels(one: Compiled, builder: Builder) -> str:
    """SPIR-V is linked only by the driver, which then refuses every kernel of the file."""
    toolchain = builder.toolchain
    from_driver = toolchain.definition.builds.spirv_from_driver
    if not (one.object and from_driver):
        return ""
    library = toolchain.library.read_bytes() if toolchain.library else b""
    return spirv.undefined_symbols(one.object.read_bytes(), library, from_driver)


def _unlinked(one: Compiled, builder: Builder) -> list[str]:
    presence = builder.target.survey.presence
    imported = (
        (names.classified(name, frozenset()) for name in imports_of(one.object))
        if one.object
        else ()
    )
    used = {found[0] for found in imported if found and found[0] in presence}
    return sorted(name for name in used if presence[name].verdict in ABSENT)
