"""Builds the library that is preloaded, from the newest API snapshot, and the loader's auditor."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from conformance.api import roles, snapshots
from conformance.api.declarations import declarations
from conformance.api.model import STATUS_TYPES, Function
from conformance.corpus.conditions import memory_makers
from conformance.corpus.model import LAUNCH
from conformance.support import processes
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.data_files import PACKAGE, SNAPSHOTS, TABLES
from conformance.support.errors import UserError
from conformance.toolchain.locate import host_compiler

_HERE = Path(__file__).parent
_WRAPPERS, _AUDITOR = "libhip_conformance_trace.so", "libhip_conformance_audit.so"
_FLAGS = [
    "-std=gnu11",
    "-O1",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-fexceptions",
    "-pthread",
]
_SHAPERS = [
    (_HERE, "library.py"),
    (_HERE, "sources/*"),
    (_HERE, "templates/*"),
    (PACKAGE, "api/*.py"),
    (SNAPSHOTS, "*.json"),
    (TABLES, "conditions.toml"),
]
_IF_MISSING = {"hipError_t": "hipErrorNotSupported", "hiprtcResult": "HIPRTC_ERROR_INTERNAL_ERROR"}


@dataclass(frozen=True)
class _Wrapper:
    function: Function
    symbol: str
    roles: dict[str, int]
    choices: list[int]
    bytes_per_unit: int


class Libraries(NamedTuple):
    wrappers: Path
    auditor: Path


def libraries(cache: Cache) -> Libraries:
    compiler, sources = host_compiler("c"), _HERE / "sources"
    # The auditor makes the pages of the wrappers' symbols writable, so no code may share them.
    own = ["wrappers.c", sources / "recorder.c", sources / "conditions.c", "-Wl,-z,separate-code"]
    inputs = {
        _WRAPPERS: [*own, "-ldl"],
        _AUDITOR: [sources / "auditor.c", f'-DWRAPPERS="{_WRAPPERS}"'],
    }

    def build(folder: Path) -> None:
        (folder / "wrappers.c").write_text(_wrappers_source(), "utf-8")
        for name, words in inputs.items():
            command = [*compiler, *_FLAGS, f"-I{sources}", *map(str, words), "-o", name]
            if (done := processes.run(command, cwd=folder)).status != 0:
                raise UserError(
                    f"{compiler[0]} cannot build the tracing library",
                    "set CC to a C11 compiler, and check that the cache's disk has space",
                    done.output[-2000:],
                )

    shapers = sorted(path for folder, pattern in _SHAPERS for path in folder.glob(pattern))
    built = cache.entry(digest("trace", compiler, [*map(file_digest, shapers)]), build)
    return Libraries(built / _WRAPPERS, built / _AUDITOR)


def _wrappers_source() -> str:
    from conformance.support.templates import environment  # A warm start has no need of Jinja.

    api = snapshots.newest()
    # A function that the header renames is still called by its old symbol in older programs.
    wrappers = [
        _Wrapper(
            function,
            symbol,
            roles.roles(function.name),
            list(roles.choices(function.name)),
            roles.bytes_per_unit(function.name),
        )
        for function in api.functions
        for symbol in filter(None, [function.name, function.symbol])
    ]
    template = environment(_HERE / "templates").get_template("wrappers.c.j2")
    return template.render(
        types=declarations(api),
        wrappers=wrappers,
        made=memory_makers(),
        status_types=STATUS_TYPES,
        missing=_IF_MISSING,
        launch=LAUNCH,
    )
