"""A shim file. `docs/shims.md` has each key."""

import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from conformance.support import files
from conformance.support.data_files import SHIMS
from conformance.support.errors import UserError, suggestion

SHIM_FORMAT = 1

Words = tuple[Annotated[str, Meta(pattern=r"^[^\x00]*\Z")], ...]
Variable = Annotated[str, Meta(pattern=r"^\w+\Z")]
Environment = dict[Variable, Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]]


def _check_pattern(key: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"'{key}' is no regular expression ({error})") from None


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Place(_Table, frozen=True):
    """How to find one installation, whose folder then stands for a placeholder."""

    what: str
    markers: Annotated[Words, Meta(min_length=1)]
    foreign: Words = ()
    variables: tuple[Variable, ...] = ()
    programs: Words = ()
    folders: Words = ()
    binding: tuple[Variable, ...] = ()
    """Those of `variables` that stop the search if they name no folder."""
    ask: dict[str, Words] = {}
    """Those of `programs` that print the folder, each with the arguments that make it do so."""


class Compiler(_Table, frozen=True):
    command: Annotated[Words, Meta(min_length=1)]
    compile: Words = ()
    link: Words = ()
    plain_paths: bool = False
    """It joins its arguments into a shell line, so it cannot take a path with a space."""


class Architectures(_Table, frozen=True):
    flags: Words
    default: Annotated[Words, Meta(min_length=1)]
    spare: Annotated[Words, Meta(min_length=2)]
    foreign_flags: Words = ()
    detect: tuple[Words, ...] = ()
    prefix: str = ""


class Backend(_Table, frozen=True):
    name: str = ""
    env: Environment = {}


class Hint(_Table, frozen=True):
    match: str
    cause: str
    fix: str

    def __post_init__(self) -> None:
        _check_pattern("match", self.match)


class Devices(_Table, frozen=True):
    """How a probe reaches a device. A bundle carries this along."""

    defaults: Environment = {}
    backends: Annotated[tuple[Backend, ...], Meta(min_length=1)] = (Backend(),)
    fixed: tuple[Variable, ...] = ()
    displaced_by: dict[Variable, tuple[Variable, ...]] = {}
    mask: Variable | None = None
    mask_replaces: tuple[Variable, ...] = ()
    """Masks that are in force only while `mask` is unset or empty."""
    other_masks: tuple[Variable, ...] = ()
    index_variable: Variable | None = None
    files: Words = ()
    driver_libraries: Words = ()
    recorded: tuple[Variable, ...] = ()

    @property
    def masks(self) -> list[str]:
        """Every variable that hides devices."""
        return list(
            dict.fromkeys(filter(None, [self.mask, *self.mask_replaces, *self.other_masks]))
        )


class Source(_Table, frozen=True):
    folder: str
    faults_variable: Variable


class Driver(_Table, frozen=True):
    """A driver that ships as source, and runs the device's work on the CPU."""

    folder: Annotated[str, Meta(pattern=r"^[\w-]+\Z")]
    variable: Variable
    link: Words
    cannot_show: str


class Tools(_Table, frozen=True):
    """For a compiler that takes its tools from the prefix that a `variable` names."""

    variable: Variable
    files: Words
    """Patterns, of which one matches if the root has tools of its own."""
    overridden_by: tuple[Variable, ...] = ()


class BuildTree(_Table, frozen=True):
    """How to tell a shim that is built but not installed, and where its headers then are."""

    markers: Words = ()
    include_setting: str = ""
    """The line of the settings file whose -I flags name the folders of the source."""


class Builds(_Table, frozen=True):
    """The flags for the ways in which users build."""

    optimise: Words = ("-O{level}",)
    debug: Words = ("-g",)
    options: dict[str, Words] = {}
    """The flags for each common option that the compiler has."""
    relocatable: Words | None = None
    """None if device code cannot be compiled separately."""
    not_relocatable: Words = ()
    """Those of the flags for linking that relocatable code must do without."""
    position_independent: Words = ("-fPIC",)
    shared: Words = ("-shared",)
    device_code: Words = ()
    """Give LLVM's text of the kernels before any optimisation, for `check --build`."""
    spirv_from_driver: str = ""
    """For a shim whose kernels are SPIR-V, the names that the driver itself defines."""

    def __post_init__(self) -> None:
        _check_pattern("spirv_from_driver", self.spirv_from_driver)


class Definition(_Table, frozen=True, kw_only=True):
    format: int = SHIM_FORMAT
    name: Annotated[str, Meta(pattern=r"^[^\x00-\x1f]{1,80}\Z")]
    extends: str = ""
    description: str = ""
    guide: str = ""
    find: dict[Variable, Place] = {}
    source: Source | None = None
    driver: Driver | None = None
    settings: str = ""
    compilers: Annotated[tuple[Compiler, ...], Meta(min_length=1)] = field(name="compiler")
    env: Environment = {}
    tools: Tools | None = None
    include: str = "{root}/include"
    build_tree: BuildTree = BuildTree()
    host_flags: Words = ()
    api_prelude: Words = ()
    library: Words = ()
    optional_libraries: dict[str, Words] = {}
    carry: Words = ()
    identity: Words = ()
    architectures: Architectures | None = None
    builds: Builds = Builds()
    kernels: bool = True
    cmake_package: bool = False
    model: bool = False
    devices: Devices = Devices()
    hints: tuple[Hint, ...] = field(default=(), name="hint")


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIMS.glob("*.toml"))


def read_definition(name_or_file: str) -> tuple[Definition, Path]:
    """The definition, and the folder that `{here}` stands for."""
    path = _path_of(name_or_file, Path())
    definition = files.convert({"name": path.stem} | _merged(path, ()), Definition, path)
    return definition, path.parent.absolute()


def _path_of(name_or_file: str, folder: Path) -> Path:
    if name_or_file in shipped_names():
        return SHIMS / f"{name_or_file}.toml"
    if name_or_file.lower().endswith(".toml") or "/" in name_or_file:
        return folder / name_or_file
    raise UserError(f"unknown shim {name_or_file!r}", suggestion(name_or_file, shipped_names()))


def _merged(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    document = files.parse_toml(path)
    files.check_format(document, path, SHIM_FORMAT)
    parent = document.get("extends")
    if not isinstance(parent, str):
        return document
    if path.resolve() in extended_by:
        raise UserError(f"{path}: 'extends' leads back to this file", "extend another shim")
    try:
        parent_path = _path_of(parent, path.parent)
    except UserError as error:
        raise UserError(f"{path}: extends an {error.cause}", error.fix) from None
    base = _merged(parent_path, (*extended_by, path.resolve()))
    base.pop("name", None)
    return _overlay(base, document)


def _overlay(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables merge. Anything else is replaced."""
    return base | {
        key: _overlay(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }
