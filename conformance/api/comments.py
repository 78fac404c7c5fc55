"""Takes two facts from the headers' Doxygen comments: a function's area and its return codes."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.api.model import Function

_AREA_OF_GROUP = {
    "Driver": "device", "Device": "device", "Profiler": "device", "Callback": "device",
    "Error": "error", "Stream": "stream", "StreamM": "stream", "Event": "event",
    "Memory": "memory", "MemoryD": "memory", "MemoryM": "managed", "StreamO": "pool",
    "Virtual": "virtual", "PeerToPeer": "peer", "Context": "context", "Module": "module",
    "Execution": "launch", "Clang": "launch", "Occupancy": "launch", "Graph": "graph",
    "Texture": "texture", "TextureD": "texture", "TextureU": "texture", "Surface": "texture",
    "External": "interop", "GraphicsInterop": "interop", "GL": "interop",
}  # fmt: skip
# Where the name says more than the group does, or the header has no group for it.
_AREA_OF_NAME = {
    r"^hiprtc": "rtc",
    r"_spt$": "per-thread",
    r"^hipIpc": "ipc",
    r"^hip(MemcpyPeer|Memcpy3DPeer)": "peer",
    r"^hipMemGet(Handle)?(For)?AddressRange$|^hipDrvMemcpy": "memory",
    r"^hipGraph[A-Z]": "graph",
    r"^hipModuleGetGlobal$": "module",
    r"^hipLaunchHostFunc$": "stream",
    r"^hip(Device)?(Primary)?Ctx": "context",
    r"^hip(?!Tex|BindTex|Graph|External).*(Array|Memcpy[A-Z]toA|MemcpyAto)": "array",
    r"MemPool": "pool",
    r"ChannelDesc$": "texture",
}
_PIECE = re.compile(r"/\*.*?\*/|//[^\n]*|\b(hip\w+)\s*\(", re.DOTALL)
_GROUP_MARK = re.compile(r"@(?:defgroup|addtogroup)\s+(\w+)|@([{}])")
_RETURNS = re.compile(r"@returns?\b(.*?)(?=\s@|$)", re.DOTALL)
_CODE = re.compile(r"\b(hipSuccess|hipError[A-Z]\w+|HIPRTC_[A-Z_]+)\b")


def with_documented_facts(
    functions: Sequence[Function], include: Path, headers: Sequence[str]
) -> list[Function]:
    facts: dict[str, tuple[str, tuple[str, ...]]] = {}
    for header in headers:
        facts |= _scan((include / header).read_text("utf-8", "replace"))
    documented = []
    for function in functions:
        group, codes = facts.get(function.name, ("", ()))
        by_name = (area for name, area in _AREA_OF_NAME.items() if re.search(name, function.name))
        area = next(by_name, _AREA_OF_GROUP.get(group, "other"))
        documented.append(replace(function, area=area, codes=codes))
    return documented


def _scan(header: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each function's innermost group, and the codes in the comment before it."""
    facts: dict[str, tuple[str, tuple[str, ...]]] = {}
    groups, opening, comment = [""], "", ""
    for piece in _PIECE.finditer(header):
        if name := piece[1]:
            codes = _CODE.findall(" ".join(_RETURNS.findall(comment)))
            facts.setdefault(name, (groups[-1], tuple(dict.fromkeys(codes))))
            comment = ""
        elif piece[0].startswith("/*"):
            comment = piece[0]
            for group, brace in _GROUP_MARK.findall(comment):
                if group:
                    opening = group
                elif brace == "{":
                    groups.append(opening or groups[-1])
                    opening = ""
                elif len(groups) > 1:
                    groups.pop()
    return facts
