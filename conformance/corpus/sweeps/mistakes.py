"""The bad arguments that a function's signature suggests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from conformance.api import snapshots
from conformance.api.model import Function, Parameter
from conformance.api.parameters import is_ordinal, is_size, plain_type

_NOTHING = {"0", "nullptr", "NULL"}
_INTEGERS_OVER_CUDA = {
    "hipDeviceptr_t",
    "hipMemGenericAllocationHandle_t",
    "hipSurfaceObject_t",
    "hipTextureObject_t",
}
_MAY_BE_ACCEPTED = ("null-", "zero-")
_KINDS = {
    "null": "a null argument",
    "zero": "a size of zero",
    "unknown": "an unknown flag or enum value",
    "bad": "a device that does not exist",
}


@dataclass(frozen=True)
class Mistake:
    position: int
    parameter: str
    name: str
    words: str
    argument: str
    """The C++ that takes the place of the valid argument."""


def mistakes(function: Function, valid: Mapping[str, str]) -> Iterator[Mistake]:
    """`valid` has the arguments of a call that succeeds."""
    for position, parameter in enumerate(function.parameters):
        if found := _mistake(parameter, valid[parameter.name]):
            kind, words, argument = found
            name = parameter.name
            yield Mistake(position, name, f"{kind}-{name}", words.format(name), argument)


def is_handle(parameter: Parameter) -> bool:
    """Whether it takes or gives a handle, or an address of data."""
    kind = plain_type(parameter).rstrip("*")
    return kind in {"void", "hipStream_t", *_INTEGERS_OVER_CUDA, *_handles()}


def may_be_accepted(name: str) -> bool:
    """Programs pass null and zero on purpose. None relies on a value that means nothing."""
    return name.startswith(_MAY_BE_ACCEPTED)


def kind_in_words(name: str) -> str:
    """For the name of a `Mistake`."""
    return _KINDS[name.partition("-")[0]]


def _mistake(parameter: Parameter, valid: str) -> tuple[str, str, str] | None:
    kind = plain_type(parameter)
    # HIP only hands user data on, and an empty list has no type to go by.
    if parameter.name == "userData" or valid == "{}":
        return None
    if is_ordinal(parameter):
        return "bad", "an ordinal past the last device as {}", "device_count()"
    if kind in _enums() or (parameter.name.lower() == "flags" and "*" not in kind):
        return "unknown", "an unknown value as {}", f"unknown_like({valid})"
    if valid in _NOTHING:
        return None
    if is_size(parameter):
        return "zero", "zero as {}", "0"
    if kind in _INTEGERS_OVER_CUDA:
        return "null", "null as {}", f"{kind}{{}}"
    if parameter.declaration.startswith("const void* ") and parameter.name != "src":
        # For a symbol or a kernel, a bare nullptr would choose one of the C++ templates.
        return "null", "null as {}", "static_cast<const void*>(nullptr)"
    return ("null", "null as {}", "nullptr") if "*" in kind or kind in _handles() else None


@cache
def _enums() -> set[str]:
    enums = (one for one in snapshots.newest().types if one.kind == "enum")
    return {name for one in enums for name in (one.name, one.tag)}


@cache
def _handles() -> set[str]:
    """The null stream is a valid one."""
    aliases = (one for one in snapshots.newest().types if one.kind == "alias")
    return {one.name for one in aliases if "*" in one.declaration} - {"hipStream_t"}
