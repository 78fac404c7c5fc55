"""Asks the first two questions of every function: is it declared, and does it link?"""

import re
import struct
from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.device.rules import rules
from conformance.api.macros import OF_VERSIONS
from conformance.api.model import Api, Function, Version
from conformance.api.owed import is_too_new, why_not_owed
from conformance.build import messages
from conformance.build.compiler import Built, Compiler
from conformance.build.failure import machine_trouble
from conformance.build.macros import platform_macros
from conformance.build.model import Settled, Survey
from conformance.records.verdicts import Verdict
from conformance.support.cache import digest, file_digest, tree_digests
from conformance.support.data_files import SNAPSHOTS
from conformance.support.errors import UserError
from conformance.support.processes import Finished
from conformance.toolchain.diagnose import explain_build
from conformance.toolchain.locate import host_compiler
from conformance.toolchain.model import Headers

_LABEL_BYTES = 120
_FORMS = ("own", "snapshot", "address", "anything")
"""Ways to refer to a function, best first. Only C++-only headers get past the first."""


def survey(compiler: Compiler) -> Survey:
    found = compiler.derived(("survey", tree_digests(SNAPSHOTS)), Survey, _survey)
    # The program is an entry of its own, which may have been evicted or damaged.
    return found if compiler.cache.holds(found.links_program) else _survey(compiler)


def hip_version(constants: dict[str, int]) -> Version:
    return tuple(constants[name] for name in OF_VERSIONS if name in constants)


def own_api(headers: Headers) -> Api:
    from conformance.api.parse import parse_headers  # A warm run has no need of pycparser.

    compiler, prelude = host_compiler("c++")[0], headers.definition.api_prelude
    return parse_headers(compiler, headers.host_flags, headers.include, prelude)


def _survey(compiler: Compiler) -> Survey:
    toolchain = compiler.toolchain
    compiler.progress(f"asking {toolchain.definition.name} what it declares and links")
    has_rtc = _check_headers(compiler)
    declared, constants = _declared(compiler, has_rtc)
    try:
        own = {function.name: function for function in own_api(toolchain).functions}
    except UserError as error:
        if machine_trouble(Finished(1, error.detail)):
            raise
        own = {}
    symbols = {function.symbol: name for name, function in own.items() if function.symbol}
    settled, program = _Linker(compiler, own, has_rtc).link(declared)
    version = hip_version(constants)
    for name in snapshots.functions().keys() - declared:
        if toolchain.implemented is None:
            excuse = why_not_owed(name, version)
        else:
            excuse = "" if name in toolchain.implemented else "the model does not implement it"
        reason = f"not in the headers; not owed: {excuse}" if excuse else "not in the headers"
        settled[name] = Settled(
            Verdict.UNDECLARED,
            reason,
            owed=not excuse,
            excused_by_version=is_too_new(name, version),
        )
    presence = dict(sorted(settled.items()))
    macros, files = platform_macros(compiler), _files_hash(compiler, program)
    return Survey(constants, presence, symbols, str(program.program), macros, files)


def _files_hash(compiler: Compiler, program: Built) -> str:
    """Of the compiler, all that the shim's headers include, and the archives that programs link.

    It goes by content alone, so that it is the same wherever the shim is installed.
    """
    toolchain = compiler.toolchain
    others = [name for name in rules().headers if (toolchain.include / name).is_file()]
    read = {name: one for name, one in program.outcome.inputs.items() if name.endswith(".a")}
    # The main header also goes alone, since the others may need a header that is missing.
    for headers in ([], others):
        source = "".join(f"#include <{name}>\n" for name in ("hip/hip_runtime.h", *headers))
        read |= compiler.object_file(source, partial(str, source)).outcome.inputs
    return digest(sorted(set(read.values())), file_digest(toolchain.compiler_file))


def _check_headers(compiler: Compiler) -> bool:
    """Stops unless the main header builds. Tells whether hiprtc's can be included too."""
    from conformance.probes import render

    toolchain = compiler.toolchain
    flags = toolchain.plain_flags
    if (toolchain.include / "hip" / "hiprtc.h").is_file():
        built = compiler.program(("empty", True), partial(render.links, [], True), flags)
        if not built.failure:
            return True
    built = compiler.program(("empty", False), partial(render.links, [], False), flags)
    if built.failure:
        raise explain_build(toolchain.definition, built.failure)
    return False


def _declared(compiler: Compiler, has_rtc: bool) -> tuple[list[str], dict[str, int]]:
    from conformance.probes import render

    functions = list(snapshots.functions())
    constants = [*snapshots.newest().status_names(), *OF_VERSIONS]
    while True:
        source = partial(render.declarations, functions, constants, has_rtc)
        built = compiler.object_file(("declared", functions, constants, has_rtc), source)
        if not built.failure:
            return functions, _read_constants(built.object.read_bytes())
        missing = messages.errors_by_piece(built.failure)
        if not missing:
            raise explain_build(compiler.toolchain.definition, built.failure)
        functions = [name for name in functions if name not in missing]
        constants = [name for name in constants if name not in missing]


def _read_constants(object_file: bytes) -> dict[str, int]:
    values = {}
    for found in re.finditer(rb"constant:(\w+)\0\0\0\0", object_file):
        values[found[1].decode()] = struct.unpack_from(
            "=q", object_file, found.start() + _LABEL_BYTES
        )[0]
    if values.get("hipSuccess") is None:
        raise UserError(
            "the shim's status codes cannot be read from what its compiler makes",
            "check that hip_runtime.h defines hipSuccess, and turn link-time optimisation off",
        )
    return values


class _Linker:
    def __init__(self, compiler: Compiler, own: dict[str, Function], has_rtc: bool) -> None:
        self.compiler, self.own, self.has_rtc = compiler, own, has_rtc
        self.settled: dict[str, Settled] = {}

    def link(self, names: Collection[str]) -> tuple[dict[str, Settled], Built]:
        forms = {name: 0 if name in self.own else 1 for name in names}
        while (built := self._build(forms)).failure:
            for name, failure in self._culprits(forms, built.failure).items():
                self._give_up_form(name, failure, forms)
        return self.settled | dict.fromkeys(forms, Settled(Verdict.PASS)), built

    def _give_up_form(self, name: str, failure: str, forms: dict[str, int]) -> None:
        if messages.names_in_link_errors(failure):
            self.settled[name] = Settled(Verdict.UNLINKED, "declared, but not in the library")
        elif forms[name] + 1 < len(_FORMS):
            forms[name] += 1
            return
        else:
            reason = "declared, but only as C++ that no generated call fits; its cases decide"
            self.settled[name] = Settled(Verdict.SKIPPED, reason)
        del forms[name]

    def _culprits(self, forms: dict[str, int], failure: str) -> dict[str, str]:
        if errors := messages.errors_by_piece(failure):
            return errors
        named = messages.names_in_link_errors(failure) | messages.mentioned_pieces(failure)
        found = [n for n in forms if n in named or (n in self.own and self.own[n].symbol in named)]
        if found or len(forms) == 1:
            return dict.fromkeys(found or forms, failure)
        items = list(forms.items())
        for half in (dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])):
            if half and (built := self._build(half)).failure:
                return self._culprits(half, built.failure)
        raise explain_build(self.compiler.toolchain.definition, failure)

    def _build(self, forms: dict[str, int]) -> Built:
        from conformance.probes import render

        calls = [(self._signature(name, form), _FORMS[form]) for name, form in forms.items()]
        toolchain = self.compiler.toolchain
        flags = toolchain.plain_flags
        source = partial(render.links, calls, self.has_rtc)
        return self.compiler.program(("links", calls, self.has_rtc), source, flags)

    def _signature(self, name: str, form: int) -> Function:
        function = self.own[name] if _FORMS[form] == "own" else snapshots.functions()[name]
        return replace(function, area="", codes=())
