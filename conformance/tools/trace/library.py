"""Builds the library that is preloaded, from the newest API snapshot."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from conformance.api import roles, snapshots
from conformance.api.declarations import declarations
from conformance.api.model import STATUS_TYPES, Function
from conformance.corpus.conditions import memory_makers
from conformance.corpus.model import LAUNCH
from conformance.support import processes
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.data_files import PACKAGE, SHIMS, SNAPSHOTS, TABLES
from conformance.support.errors import UserError
from conformance.toolchain.definition import read_definition, shipped_names
from conformance.toolchain.locate import host_compiler

_HERE = Path(__file__).parent
_NAME = "libhip_conformance_trace.so"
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
    (SHIMS, "*.toml"),
]
_IF_MISSING = {"hipError_t": "hipErrorNotSupported", "hiprtcResult": "HIPRTC_ERROR_INTERNAL_ERROR"}


@dataclass(frozen=True)
class _Wrapper:
    function: Function
    symbol: str
    roles: dict[str, int]
    choices: list[int]
    bytes_per_unit: int


def library(cache: Cache) -> Path:
    compiler = host_compiler("c")
    sources = sorted((_HERE / "sources").iterdir())

    def build(folder: Path) -> None:
        (folder / "wrappers.c").write_text(_wrappers_source(), "utf-8")
        inputs = ["wrappers.c", *(str(path) for path in sources if path.suffix == ".c")]
        command = [*compiler, *_FLAGS, f"-I{_HERE / 'sources'}", *inputs, "-o", _NAME, "-ldl"]
        if (done := processes.run(command, cwd=folder)).status != 0:
            raise UserError(
                f"{compiler[0]} cannot build the tracing library",
                "set CC to a C11 compiler, and check that the cache's disk has space",
                done.output[-2000:],
            )

    shapers = sorted(path for folder, pattern in _SHAPERS for path in folder.glob(pattern))
    return cache.entry(digest("trace", compiler, [*map(file_digest, shapers)]), build) / _NAME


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
        libraries=_hip_libraries(),
        made=memory_makers(),
        status_types=STATUS_TYPES,
        missing=_IF_MISSING,
        launch=LAUNCH,
    )


def _hip_libraries() -> list[str]:
    paths = (path for name in shipped_names() for path in read_definition(name)[0].library)
    return sorted({PurePosixPath(path).name for path in paths if path.endswith(".so")})
