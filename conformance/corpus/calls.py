"""One valid call of a function, in the form that families and generated cases share."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.roles import PER_THREAD
from conformance.corpus import cpp
from conformance.support import files
from conformance.support.data_files import TABLES
from conformance.support.errors import UserError, suggestion

CALLS_FOLDER = TABLES / "calls"


class Call(Struct, frozen=True, kw_only=True):
    function: str
    setup: str = ""
    """The statements that come before it."""
    arguments: dict[str, str]
    """The C++ of each argument, by the name of its parameter."""

    @property
    def code(self) -> str:
        return f"{self.function}({', '.join(self.arguments.values())})"

    def given(self, parameter: str, argument: str) -> "Call":
        return replace(self, arguments=self.arguments | {parameter: argument})


class _Written(Struct, forbid_unknown_fields=True):
    code: str
    setup: str = ""
    facts: dict[str, Any] = {}


class _File(Struct, forbid_unknown_fields=True):
    format: int
    call: list[_Written]


def arguments_of(function: str, code: str, start: int, end: int) -> dict[str, str] | None:
    """Those in `code[start:end]`. None if they cannot be told apart, or fit another overload."""
    parameters = snapshots.functions()[function].parameters
    given = cpp.arguments(code, start, end) if code[start:end].strip() else []
    if not all(given) or len(given) != len(parameters):
        return None
    texts = (code[tokens[0].start() : tokens[-1].end()] for tokens in given)
    return {parameter.name: text for parameter, text in zip(parameters, texts, strict=True)}


def rows(names: list[str], place: str) -> list[dict[str, Any]]:
    """What a family gets for these names. The name of a file stands for all its calls.

    A function that has a call in several files is named as `file/function`.
    """
    groups = _groups()
    found: list[dict[str, Any]] = []
    for name in names:
        file, _, function = name.rpartition("/")
        plain = function.removesuffix(PER_THREAD)
        homes = [key for key, group in groups.items() if plain in group and file in ("", key)]
        if name in groups:
            found += groups[name].values()
        elif len(homes) == 1 and function in snapshots.functions():
            row = groups[homes[0]][plain]
            found.append(row | _parts(replace(row["call"], function=function)))
        elif len(homes) > 1:
            raise UserError(f"{place}: {name} has several calls", f"name one, as {homes[0]}/{name}")
        else:
            known = [*groups, *(function for group in groups.values() for function in group)]
            raise UserError(f"{place}: no call {name!r:.60}", suggestion(name, known))
    return found


@cache
def _groups() -> dict[str, dict[str, dict[str, Any]]]:
    return {path.stem: dict(_read(path)) for path in sorted(CALLS_FOLDER.glob("*.toml"))}


def _read(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for written in files.read_toml(path, _File, 1).call:
        name, opening, closing = list(cpp.calls(written.code))[-1]
        is_known = name[0] in snapshots.functions()
        span = opening.end(), closing.start()
        if not is_known or (arguments := arguments_of(name[0], written.code, *span)) is None:
            raise UserError(f"{path}: {written.code!r:.80} is no call of HIP", "correct it")
        call = Call(function=name[0], setup=written.setup, arguments=arguments)
        yield name[0], written.facts | _parts(call)


def _parts(call: Call) -> dict[str, Any]:
    takes_stream = "stream" in call.arguments.values()
    return {
        "call": call,
        "function": call.function,
        "setup": call.setup,
        "code": call.code,
        "takes_stream": takes_stream,
        "new_stream": "const Stream stream;" if takes_stream else "",
    }
