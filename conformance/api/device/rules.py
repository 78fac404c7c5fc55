"""Which declarations of the headers count as the device API, and how each can be called."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from conformance.support import files
from conformance.support.data_files import SNAPSHOTS

RULES_FILE = SNAPSHOTS / "device" / "rules.toml"


class Template(Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...]
    arguments: dict[str, tuple[str, ...]]
    """The types to try for each of its parameters."""


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    headers: dict[str, tuple[str, ...]]
    files: tuple[str, ...]
    macros: tuple[str, ...]
    internal: tuple[str, ...]
    internal_types: tuple[str, ...]
    types: tuple[str, ...]
    described: tuple[str, ...]
    not_executed: tuple[str, ...]
    passed_to_the_kernel: tuple[str, ...]
    compiled_apart: tuple[str, ...]
    areas: dict[str, str]
    template: tuple[Template, ...]
    made_by: dict[str, str]
    called_as: dict[str, str]


@cache
def rules() -> Rules:
    return files.read_toml(RULES_FILE, Rules, 1)


def fits(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
