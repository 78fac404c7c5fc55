"""Tells HIP's headers, and those of the libraries over it, from a project's own."""

import re
from pathlib import Path

_OF_HIP = re.compile(
    r"hip/((hip_\w+|hiprtc|\w+_types|\w+_functions|channel_descriptor)\.h|\w*detail/.+)"
)
_OF_A_LIBRARY = re.compile(
    r"(?:\w+/)?((?:hip|roc)(?:blaslt|blas|cub|fft|prim|rand|solver|sparselt|sparse|tensor|wmma)"
    r"|rccl|miopen|thrust)(?:[_.-][\w.-]*|/.+)"
)
_DECLARATION = re.compile(rb"hipError_t\s+hip[A-Z]\w+\s*\(")
_FEWEST_IN_A_SHIM = 50


def is_of_hip(include: str) -> bool:
    return bool(_OF_HIP.fullmatch(include))


def library_of(include: str) -> str:
    """Empty for any other header."""
    found = _OF_A_LIBRARY.fullmatch(include)
    return found[1] if found else ""


def is_a_copy_of_hip(folder: Path) -> bool:
    """A project may have headers of the same names, which only forward to HIP's."""
    header = folder / "hip_runtime_api.h"
    if not header.is_file():
        return False
    has_details = any(folder.glob("*detail/*hip_runtime*.h"))
    return has_details or len(_DECLARATION.findall(header.read_bytes())) >= _FEWEST_IN_A_SHIM
