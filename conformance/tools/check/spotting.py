"""Finds in a source the constructs that matter to a shim, and have no name in HIP's API."""

import re

from conformance.corpus.conditions import MEMBER, TYPE
from conformance.profiles import constructs
from conformance.tools.check import operands

_SHOWN_BY = {
    "threads": re.compile(r"::thread\b|jthread|pthread_create|std::async|pragma omp"),
    "function-pointer": re.compile(r"void\s*\(\s*\*\s*\w*\s*\)\s*\("),
    "address-initialiser": re.compile(
        r"__(?:constant|device)__[^(){};=]*(?:\*[^(){};=]*=|=[^;]*&)"
    ),
    "variable-template": re.compile(r"template\s*<[^<>;]*>\s*__(?:constant|device)__[^(){};]*[;=]"),
}
_DYNAMIC = r"(?:extern\s+(?:volatile\s+)?__shared__|HIP_DYNAMIC_SHARED)"
_PIECES = re.compile(rf"{_DYNAMIC}|__global__|[{{}}]")
_MEMBER = re.compile(r"\.\s*(shfl\w*|ballot|any|all|match_\w+|meta_group_\w+)\s*\(")
_WARP_SIZE = re.compile(
    r"(?i:wa(?:rp|ve|vefront)_?size)\w*[ \t=(]+(16|32|64)[uU]?[ \t)]*(?:;|$|/)", re.M
)
_TEMPLATE = re.compile(r'\s*(?:(?:__)?volatile(?:__)?\s*)?\(\s*((?:"(?:[^"\\]|\\.)*"\s*)*)')
_AMD_INSTRUCTION = re.compile(r"\b(?:[vs]|ds|buffer|global|flat)_[a-z]\w+")
_PTX_INSTRUCTION = re.compile(r"\b[a-z]\w+\.[a-z]\w+|%%\w+")


def anywhere_in(text: str, suffix: str) -> set[str]:
    """Those for which it only matters whether the project has them at all."""
    found = {f"{TYPE} {name}" for name in operands.types_named(text)}
    found |= _of_dynamic_shared_memory(text)
    if suffix == ".c":
        found.add("c-source")
    if "cooperative_groups" in text or "cg::" in text:
        found |= {f"{MEMBER} {name}" for name in _MEMBER.findall(text)}
    return found | {name for name, pattern in _SHOWN_BY.items() if pattern.search(text)}


def fixed_warp_size(text: str) -> re.Match[str] | None:
    """A file that names several sizes chooses among them."""
    found = list(_WARP_SIZE.finditer(text))
    return found[0] if len({one[1] for one in found}) == 1 else None


def of_vendor_name(name: str) -> str:
    if name.startswith(("__builtin_amdgcn_", "__ockl_")):
        return constructs.AMD_BUILT_IN
    if name.startswith("__atomic_"):
        return constructs.COMPILER_ATOMICS
    return constructs.NVIDIA_BUILT_IN if name.startswith("__nvvm_") else ""


def of_assembly(text: str, keyword_end: int) -> str:
    """Empty for a statement without instructions, which only holds the optimiser back."""
    found = _TEMPLATE.match(text, keyword_end)
    if not found or (found[1] and not re.search(r"\w", found[1])):
        return ""
    if _AMD_INSTRUCTION.search(found[1]):
        return constructs.AMD_ASSEMBLY
    return (
        constructs.PTX_ASSEMBLY if _PTX_INSTRUCTION.search(found[1]) else constructs.OTHER_ASSEMBLY
    )


def _of_dynamic_shared_memory(text: str) -> set[str]:
    found: set[str] = set()
    if "SHARED" not in text and "__shared__" not in text:
        return found
    depth, kernel_depth, arrays = 0, None, 0
    for piece in _PIECES.findall(text):
        if piece == "__global__":
            kernel_depth, arrays = depth, 0
        elif piece in ("{", "}"):
            depth += 1 if piece == "{" else -1
            kernel_depth = None if piece == "}" and depth == kernel_depth else kernel_depth
        else:
            arrays += 1
            found.add("dynamic-shared")
            if kernel_depth is None:
                found |= {"dynamic-shared-in-callees", "several-dynamic-arrays"}
            elif arrays > 1:
                found.add("several-dynamic-arrays")
    return found
