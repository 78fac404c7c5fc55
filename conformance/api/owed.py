"""What a shim owes: what it declares, and what HIP had at the version that it claims."""

from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from conformance.api import snapshots
from conformance.api.model import Version
from conformance.support import files
from conformance.support.data_files import SNAPSHOTS


class _Group(Struct, forbid_unknown_fields=True):
    reason: str
    names: list[str]


class _NameList(Struct, forbid_unknown_fields=True):
    format: int
    group: list[_Group]


def why_not_owed(name: str, version: Version) -> str:
    """Why a shim may lack this function, type, field or constant. Empty if it may not."""
    if reason := listed_reason("amd-only", name):
        return reason[0].lower() + reason[1:]
    if is_too_new(name, version):
        return f"added after HIP {snapshots.at_or_below(version).version.rpartition('.')[0]}"
    return ""


def is_too_new(name: str, version: Version) -> bool:
    """A shim that claimed the newest version would owe it."""
    return name in _later_names(version) and not listed_reason("amd-only", name)


def listed_reason(list_name: str, name: str) -> str:
    """The reason that one of the lists beside the snapshots gives for `name`."""
    for group in _groups(list_name):
        if any(name == n or ("*" in n and fnmatchcase(name, n)) for n in group.names):
            return group.reason
    return ""


@cache
def _groups(list_name: str) -> list[_Group]:
    return files.read_toml(SNAPSHOTS / f"{list_name}.toml", _NameList, 1).group


@cache
def _later_names(version: Version) -> frozenset[str]:
    return snapshots.newest().names() - snapshots.at_or_below(version).names()
