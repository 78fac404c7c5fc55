"""The C++ that the code of operations calls."""

from functools import cache
from pathlib import Path

from conformance.corpus import cpp
from conformance.probes.repro.pruning import pruned

TEMPLATES = Path(__file__).with_name("templates")

_HEADERS = ("support.h", "graphs.h", "modules.h", "allocators.h")


def support_for(code: str) -> str:
    """The part that the code uses. It is chosen by name, so the headers define no methods."""
    return _behind(cpp.names(code) & _declared())


@cache
def _behind(names: frozenset[str]) -> str:
    return pruned([_whole()], " ".join(names))[0]


@cache
def _declared() -> frozenset[str]:
    return frozenset(map(cpp.declared_name, cpp.declarations(_whole())))


@cache
def _whole() -> str:
    return "\n".join((TEMPLATES / name).read_text("utf-8") for name in _HEADERS)
