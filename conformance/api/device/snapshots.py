"""The committed snapshots of ROCm's device API. The newest gives the table its rows."""

from functools import cache
from pathlib import Path

import msgspec

from conformance.api.device.model import DeviceApi, Name, Overload
from conformance.api.model import Version, parse_version
from conformance.api.owed import listed_reason
from conformance.support.data_files import SNAPSHOTS


@cache
def names() -> dict[str, Name]:
    return {name.name: name for name in _load(_paths()[max(_paths())]).names}


def why_amds_alone(name: str, overload: Overload) -> str:
    """Empty for an overload that HIP offers on other vendors' devices too."""
    reason = listed_reason("device/amd-only", name) or listed_reason(
        "device/amd-only", f"{name}/{overload.case_name}"
    )
    return reason[:1].lower() + reason[1:]


def is_amds_alone(name: str) -> bool:
    return all(why_amds_alone(name, overload) for overload in names()[name].overloads)


def why_too_new(name: str, overload: Overload, version: Version) -> str:
    """Empty for an overload that HIP had at `version`, as far as the snapshots show."""
    known = max((known for known in _paths() if known <= version), default=min(_paths()))
    if (name, overload.case_name) in _overloads_of(known):
        return ""
    return f"added after HIP {'.'.join(map(str, known))}"


@cache
def _overloads_of(version: Version) -> frozenset[tuple[str, str]]:
    api = _load(_paths()[version])
    return frozenset((name.name, one.case_name) for name in api.names for one in name.overloads)


@cache
def _paths() -> dict[Version, Path]:
    files = (SNAPSHOTS / "device").glob("rocm-*.json")
    return {parse_version(path.stem.removeprefix("rocm-")): path for path in files}


def _load(path: Path) -> DeviceApi:
    return msgspec.json.decode(path.read_bytes(), type=DeviceApi)
