"""The values at which a size, a count or an offset goes wrong, though its easy value is right."""

import re

from conformance.api.model import Parameter
from conformance.api.parameters import is_size, plain_type

TESTS = {
    "zero": "{} == 0",
    "one": "{} == 1",
    "odd": "{} > 1 && {} % 2 == 1",
    "past-a-warp": "{} > 64 && {} % 32 != 0",
    "past-1024": "{} > 1024",
    "past-64-kib": "{} > 1 << 16",
    "past-64-mib": "{} > 1 << 26",
    "past-32-bits": "{} + 0ull > 1ull << 32",
}
"""The C++ that tells each kind, in which `{}` stands for the argument."""

# The first pattern that a parameter's name has decides.
_KINDS = {
    "offset": "zero odd past-64-kib",
    "pitch": "odd past-64-kib",
    "height|depth": "one odd past-1024",
    "width": "one odd past-a-warp past-64-kib",
    "dim|block|shared|smem": "one odd past-a-warp",
    "^num|^len|nameLen|dataSize": "one odd",
    "bytes|size|count": "one odd past-a-warp past-64-kib past-64-mib past-32-bits",
}


def hard_values(parameter: Parameter) -> list[str]:
    """The kinds of value that the cases should give it. An int counts things, and not bytes."""
    is_wide = plain_type(parameter) == "size_t"
    if not is_size(parameter) and not (is_wide and "offset" in parameter.name.lower()):
        return []
    found = (kinds for key, kinds in _KINDS.items() if re.search(key, parameter.name, re.I))
    kinds = next(found, "one odd").split()
    return kinds if is_wide else kinds[:3]
