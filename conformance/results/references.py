"""The two published runs that decide what is right: ROCm, and HIP over CUDA."""

from pathlib import Path

from msgspec import Struct

from conformance import files
from conformance.data_files import PUBLISHED_RUNS, TABLES


class _File(Struct, forbid_unknown_fields=True):
    format: int
    runs: tuple[str, str]


def reference_runs() -> list[Path]:
    names = files.read_toml(TABLES / "references.toml", _File, 1).runs
    return [PUBLISHED_RUNS / f"{name}.json" for name in names]
