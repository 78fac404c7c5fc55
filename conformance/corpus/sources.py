"""Spells out the `@name` of a source that many cases cite."""

import re
from functools import cache

from msgspec import Struct

from conformance.api.roles import PER_THREAD
from conformance.support import files
from conformance.support.data_files import TABLES

NAMED_SOURCE = re.compile(r"(?<!\S)@(\w+)")


class _File(Struct, forbid_unknown_fields=True):
    format: int
    names: dict[str, str]
    of_the_function: dict[str, str]
    of_a_per_thread_function: dict[str, str]


def spelled_out(source: str, function: str) -> str:
    """An unknown name stays as it is, for the linter to report."""
    known, plain = _file(), function.removesuffix(PER_THREAD)
    forms = known.of_the_function | (known.of_a_per_thread_function if plain != function else {})
    if source in forms:
        source = forms[source].format(function=plain, cuda_function=plain.replace("hip", "cuda"))
    return NAMED_SOURCE.sub(lambda found: known.names.get(found[1], found[0]), source)


@cache
def _file() -> _File:
    return files.read_toml(TABLES / "sources.toml", _File, 1)
