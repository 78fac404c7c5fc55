"""Finds the functions of the device API that kernels really reach, and which overloads."""

import re
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from conformance.api.device import snapshots
from conformance.api.device.model import plain_type
from conformance.corpus.conditions import TYPE
from conformance.profiles.usage import Site, Usage, Way
from conformance.support import processes
from conformance.support.errors import UserError

_DEFINITION = re.compile(r'^define ([^@\n]*)@"?([\w.$]+)"?\(.*?^\}', re.MULTILINE | re.DOTALL)
# LLVM's own lists keep functions that nothing calls, such as the one behind a shim's `assert`.
_VARIABLE = re.compile(r"^@(?!llvm\.).*", re.MULTILINE)
_SYMBOL = re.compile(r'@"?([\w.$]+)')
_SIGNATURE = re.compile(r"(?:.* )?(?:std::(?:__\w+::)?)?([\w:]+)(?:<.*>)?(?:\((.*)\))?")
_SYMBOLS_IN_A_COMMAND = 200
# The compiler turns it into other calls before any are listed.
_REWRITTEN = {"printf"}

Reached = dict[tuple[str, str], Path]
"""For each name and the type that chooses its overload, a file whose kernels reach it."""


def reached_in(device_code: str) -> set[tuple[str, str]]:
    """What a function of the API uses in its turn is the shim's affair."""
    bodies = {found[2]: found for found in _DEFINITION.finditer(device_code)}
    readable = demangled(set(_SYMBOL.findall(device_code)))
    # A virtual function, or one in a table, is named only by a variable.
    waiting = {name for name, body in bodies.items() if "_kernel" in body[1]}
    waiting.update(*map(_SYMBOL.findall, _VARIABLE.findall(device_code)))
    seen, found = set[str](), set[tuple[str, str]]()
    while waiting:
        seen.add(symbol := waiting.pop())
        if overload := _of_the_api(readable[symbol]):
            found.add(overload)
        elif symbol in bodies:
            waiting |= set(_SYMBOL.findall(bodies[symbol][0])) - seen
    return found


def keep_to(reached: Reached, usage: Usage, macros: Collection[str] | None) -> None:
    """Puts the overloads in place of the scan's guesses. With the shim's `macros`, the kernels are
    known whole, and so what they never reach is dropped."""
    scanned = {name: usage.uses.pop(name) for name, _ in reached if name in usage.uses}
    for name, known in snapshots.names().items():
        is_function = known.overloads[0].returns and name not in _REWRITTEN
        if macros is not None and is_function and name not in macros:
            usage.uses.pop(name, None)
    for (name, type_), source in sorted(reached.items()):
        ways = scanned[name].ways if name in scanned else {}
        alike = {w: s for w, s in ways.items() if dict(w.conditions).get(TYPE, type_) == type_}
        for way, sites in (alike or {Way(): [Site(str(source))]}).items():
            known_way = Way.under(dict(way.conditions) | ({TYPE: type_} if type_ else {}))
            for site in sites:
                usage.add(name, "function", site, known_way)


def demangled(symbols: Iterable[str]) -> dict[str, str]:
    found = {symbol: symbol for symbol in symbols}
    mangled = [symbol for symbol in found if symbol.startswith("_Z")]
    if mangled and not shutil.which("c++filt"):
        raise UserError("c++filt was not found", "install binutils")
    for start in range(0, len(mangled), _SYMBOLS_IN_A_COMMAND):
        part = mangled[start : start + _SYMBOLS_IN_A_COMMAND]
        found |= zip(part, processes.run(["c++filt", *part]).output.splitlines(), strict=True)
    return found


def _of_the_api(signature: str) -> tuple[str, str] | None:
    found = _SIGNATURE.fullmatch(re.sub(r"\((.*)\)", lambda m: m[0].replace(" ", "~"), signature))
    name = snapshots.names().get(found[1].rpartition("::")[2]) if found else None
    if not found or not name or found[1] != name.qualified or not name.overloads[0].returns:
        return None
    parameters, position = (found[2] or "").replace("~", " ").split(","), name.deciding_position
    type_ = "" if position is None else plain_type(" ".join(parameters[position : position + 1]))
    taken = {plain_type(one) for overload in name.overloads for one in overload.parameters}
    return name.name, type_ if found[2] and type_ in taken else ""
