"""The committed snapshots of ROCm's API. The newest gives the table its rows."""

from functools import cache
from pathlib import Path

import msgspec

from conformance.api.model import Api, Function, Version, parse_version
from conformance.support.data_files import SNAPSHOTS


@cache
def _paths() -> dict[Version, Path]:
    found = {parse_version(p.stem.removeprefix("rocm-")): p for p in SNAPSHOTS.glob("rocm-*.json")}
    return dict(sorted(found.items()))


@cache
def _load(path: Path) -> Api:
    return msgspec.json.decode(path.read_bytes(), type=Api)


def newest() -> Api:
    return _load(_paths()[max(_paths())])


def at_or_below(version: Version) -> Api:
    """The newest snapshot that is no later than `version`, or else the oldest."""
    earlier = [known for known in _paths() if known <= version]
    return _load(_paths()[max(earlier, default=min(_paths()))])


def every() -> list[Api]:
    return [_load(path) for path in _paths().values()]


@cache
def functions() -> dict[str, Function]:
    return {function.name: function for function in newest().functions}


def format_api(api: msgspec.Struct) -> str:
    """JSON with one function, type or constant a line, so that snapshots diff well."""
    sections = []
    for key, value in msgspec.structs.asdict(api).items():
        if isinstance(value, tuple):
            text = "[\n" + ",\n".join(msgspec.json.encode(item).decode() for item in value) + "\n]"
        else:
            text = msgspec.json.format(msgspec.json.encode(value), indent=1).decode()
        sections.append(f'"{key}": {text}')
    return "{\n" + ",\n".join(sections) + "\n}\n"


@cache
def status_names() -> list[str]:
    """Where a code has two names, the usual one comes first."""
    return newest().status_names()
