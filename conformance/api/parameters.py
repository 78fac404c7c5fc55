"""What a parameter is for, as far as its type and its name tell."""

import re

from conformance.api.model import Parameter

_SIZE = re.compile(r"size|bytes|count|len|width|height|depth|pitch|dim|^num|^nb?[A-Z]|^n$", re.I)
_ORDINAL = re.compile(r"(src|dst|peer)?device(id|\d)?|ordinal", re.I)


def plain_type(parameter: Parameter) -> str:
    """Without qualifiers or spaces, and an array as a pointer: `hipMemsetParams*`."""
    words = rf"\b(const|struct|enum|{parameter.name})\b| "
    return re.sub(r"\[\w*\]", "*", re.sub(words, "", parameter.declaration))


def is_address(parameter: Parameter) -> bool:
    return plain_type(parameter) in ("void*", "hipDeviceptr_t")


def is_size(parameter: Parameter) -> bool:
    is_integer = re.fullmatch(r"size_t|(unsigned)?int|uint\d+_t", plain_type(parameter))
    return bool(is_integer and _SIZE.search(parameter.name))


def is_ordinal(parameter: Parameter) -> bool:
    kind = plain_type(parameter)
    return kind == "hipDevice_t" or (kind == "int" and bool(_ORDINAL.fullmatch(parameter.name)))
