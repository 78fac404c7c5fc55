"""Which parameters of a function decide the conditions of a call."""

import re
from functools import cache

from conformance.api import snapshots
from conformance.api.model import Parameter
from conformance.api.parameters import is_address, plain_type

PER_THREAD = "_spt"

_NAMES = {
    "destination": "dst(Device|Host)?",
    "source": "src(Device|Host)?",
    "memory": "dst|dest|d?ptr|dev_ptr|(dev|host|hst)Ptr",
}
_BYTES = {"size", "sizeBytes", "ByteCount", "count"}
# The constants that a `flags` parameter may hold. Its type, a plain integer, does not say.
_FLAGS = {
    "hipHostMalloc": "hipHostMalloc",
    "hipHostAlloc": "hipHostAlloc",
    "hipHostRegister": "hip(Ext)?HostRegister",
    "hipMallocManaged|hipStreamAttachMemAsync": "hipMemAttach",
    "hipStreamCreateWith(Flags|Priority)": "hipStream(Default|NonBlocking)",
    "hipEventCreateWithFlags": "hipEvent(Default|Blocking|Disable|Interprocess|Release)",
    "hipEventRecordWithFlags": "hipEventRecord",
    "hipStreamWaitEvent": "hipEventWait",
    "hipSetDeviceFlags": "hipDevice(Schedule(?!Mask)|MapHost|LmemResize)",
    "hipMalloc(3D|Mipmapped)?Array": "hipArray",
}


@cache
def roles(function: str) -> dict[str, int]:
    """The position of the parameter behind each of `memory`, `source`, `size`, `stream` and kin."""
    found: dict[str, int] = {}
    wanted = ("destination", "source") if "Memcpy" in function else ("memory",)
    for position, parameter in enumerate(_parameters(function)):
        kind = plain_type(parameter)
        for role in wanted:
            if is_address(parameter) and re.fullmatch(_NAMES[role], parameter.name):
                found.setdefault(role, position)
        if kind == "size_t" and parameter.name in _BYTES and "Batch" not in function:
            found["size"] = position
        elif kind == "hipStream_t":
            found["stream"] = position
        elif kind == "hipMemcpyKind":
            found["direction"] = position
    return found


def bytes_per_unit(function: str) -> int:
    """The fills of words count words."""
    found = re.match(r"hipMemsetD(\d+)(Async)?$", function)
    return int(found[1]) // 8 if found else 1


@cache
def choices(function: str) -> dict[int, dict[str, int]]:
    """For each enum or set of flags that it takes, by position, the constants and their values."""
    api, found = snapshots.newest(), {}
    enums = {name: t.values for t in api.types if t.kind == "enum" for name in (t.name, t.tag)}
    plain = function.removesuffix(PER_THREAD)
    family = next((names for key, names in _FLAGS.items() if re.fullmatch(key, plain)), None)
    for position, parameter in enumerate(_parameters(function)):
        if values := enums.get(plain_type(parameter)):
            found[position] = values
        elif family and parameter.name == "flags":
            found[position] = {
                name: int(value, 16)
                for name, value in api.constants.items()
                if re.match(family, name) and value.startswith("0x")
            }
    return found


def has_unknown_flags(function: str) -> bool:
    """It takes flags whose constants `choices` does not have."""
    known = choices(function)
    named = enumerate(_parameters(function))
    return any(p.name.lower() == "flags" and position not in known for position, p in named)


def _parameters(function: str) -> tuple[Parameter, ...]:
    known = snapshots.functions().get(function)
    return known.parameters if known else ()
