"""The facts of one set of HIP headers, without any of their prose."""

from typing import Literal

from msgspec import Struct

Version = tuple[int, ...]

RUNTIME_HEADER = "hip/hip_runtime_api.h"
RTC_HEADER = "hip/hiprtc.h"
STATUS_TYPES = ("hipError_t", "hiprtcResult")


class Parameter(Struct, frozen=True):
    name: str
    declaration: str
    """With the name in it: `void** ptr`."""


class Function(Struct, frozen=True, omit_defaults=True):
    name: str
    """The public name, also where the header renames it by macro."""
    returns: str
    parameters: tuple[Parameter, ...]
    header: str
    symbol: str = ""
    """What the header renames it to."""
    area: str = ""
    codes: tuple[str, ...] = ()
    """The return codes that its documentation names."""

    @property
    def signature(self) -> str:
        return f"{self.returns} {self.name}({', '.join(p.declaration for p in self.parameters)})"


class Type(Struct, frozen=True, omit_defaults=True):
    """An enum, struct, union or alias. They stand in the headers' order, which is a valid one."""

    kind: Literal["enum", "struct", "union", "alias"]
    name: str
    """Empty for an anonymous enum."""
    tag: str = ""
    values: dict[str, int] = {}
    fields: tuple[Parameter, ...] = ()
    declaration: str = ""
    """For an alias: what follows `typedef`."""


class Api(Struct, frozen=True, kw_only=True):
    format: int = 1
    version: str
    functions: tuple[Function, ...]
    types: tuple[Type, ...]
    constants: dict[str, str]
    """Macros that stand for a value or another name."""

    def names(self) -> frozenset[str]:
        """Every identifier that these headers give to a program, struct fields included."""
        found = {function.name for function in self.functions} | set(self.constants)
        for type_ in self.types:
            found |= {type_.name, type_.tag, *type_.values, *(f.name for f in type_.fields)}
        return frozenset(found - {""})

    def status_names(self) -> list[str]:
        enums = [t for t in self.types if t.name in STATUS_TYPES]
        return [name for enum in enums for name in enum.values]


def parse_version(text: str) -> Version:
    return tuple(int(part) for part in text.split(".") if part.isdigit())
