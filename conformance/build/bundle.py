"""A folder of built programs, which runs on a machine with no compiler."""

import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformance.build.model import Program, Target, Unit
from conformance.probes.parts import LIBRARY
from conformance.records.model import Suite
from conformance.support import files
from conformance.support.cache import digest, file_digest
from conformance.support.errors import UserError

T = TypeVar("T")

BUNDLE_FORMAT = 1
_MANIFEST = "manifest.json"
_REBUILD = "copy it again, or build it again with `hip-conformance build`"


class _Origin(Struct, frozen=True):
    """The part of a manifest that every version can read."""

    suite: Suite
    files: dict[str, str]


class _Manifest(Struct, frozen=True, kw_only=True):
    format: int = BUNDLE_FORMAT
    suite: Suite
    target: Target
    units: dict[str, Unit]
    files: dict[str, str]
    seal: str = ""
    """The digest of all the above."""


def check_destination(folder: Path) -> None:
    """Only an earlier bundle is ever replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        known = {_MANIFEST, *_read_manifest(folder, _Origin).files}
    except UserError:
        known = set()
    held = {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
    if not known or held - known:
        raise UserError(f"{folder} holds something other than a bundle", "give a new folder")


def write_bundle(
    folder: Path, suite: Suite, target: Target, units: Mapping[str, Unit], carried: list[Path]
) -> None:
    check_destination(folder)
    sources = {f"lib/{path.name}": path for path in carried}

    def taken(path: str) -> str:
        entry = Path(path).parent.name[:16]
        name = f"lib/{entry}/{LIBRARY}" if Path(path).name == LIBRARY else f"bin/{entry}"
        sources[name] = Path(path)
        return name

    target, moved = _relocated(target, units, taken)
    # The compiler's variables name paths of this machine.
    target = replace(target, env={k: v for k, v in target.env.items() if "/" not in v})
    digests = {name: file_digest(path) for name, path in sorted(sources.items())}
    manifest = _Manifest(suite=suite, target=target, units=moved, files=digests)
    text = msgspec.json.encode(replace(manifest, seal=digest(manifest)))
    try:
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".writing-") as scratch:
            draft = Path(scratch) / "bundle"
            for name, path in sources.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, draft / name)
            (draft / _MANIFEST).write_bytes(text)
            if folder.exists():
                folder.rename(Path(scratch) / "old")
            draft.rename(folder)
    except OSError as error:
        raise files.cannot_write(folder, error.strerror) from None


class Bundle:
    def __init__(self, folder: Path, suite: Suite) -> None:
        folder = folder.absolute()
        # First, since the seal of another version's manifest cannot be checked.
        _require_suite(folder, _read_manifest(folder, _Origin).suite, suite)
        manifest = _read_manifest(folder, _Manifest)
        _verify(folder, manifest)
        target, self.units = _relocated(manifest.target, manifest.units, lambda p: str(folder / p))
        search = filter(None, [str(folder / "lib"), os.environ.get("LD_LIBRARY_PATH")])
        self.target = replace(target, env=target.env | {"LD_LIBRARY_PATH": ":".join(search)})

    def unit(self, name: str) -> Unit:
        return self.units[name]

    def was_split(self, program: Program) -> bool:
        return False

    def split(self, program: Program) -> None:
        return None


def _read_manifest(folder: Path, model: type[T]) -> T:
    path = folder / _MANIFEST
    if not path.is_file():
        raise UserError(f"{folder} is no bundle: it has no {_MANIFEST}", _REBUILD)
    return files.read_json(path, model, BUNDLE_FORMAT)


def _require_suite(folder: Path, its: Suite, ours: Suite) -> None:
    if its.version != ours.version:
        raise UserError(
            f"{folder} was built by hip-conformance {its.version:.40}, and this is {ours.version}",
            "build it again with this version, or run it with that one",
        )
    if its.digest != ours.digest:
        raise UserError(
            f"{folder} was built from another suite ({its.digest:.40}) than this ({ours.digest})",
            "use the same hip-conformance and the same --cases on both machines",
        )


def _verify(folder: Path, manifest: _Manifest) -> None:
    if digest(replace(manifest, seal="")) != manifest.seal:
        raise UserError(f"{folder / _MANIFEST} is damaged", _REBUILD)
    for name, expected in manifest.files.items():
        if file_digest(folder / name) != expected:
            raise UserError(f"{folder / name} is damaged or missing", _REBUILD)
        if name.startswith("bin/") and not os.access(folder / name, os.X_OK):
            raise UserError(
                f"{folder / name} may not be run",
                f"chmod +x {folder}/bin/*, on a file system that allows programs",
            )


def _relocated(
    target: Target, units: Mapping[str, Unit], move: Callable[[str], str]
) -> tuple[Target, dict[str, Unit]]:
    def moved(program: Program) -> Program:
        library = program.library and move(program.library)
        return replace(program, path=move(program.path), library=library)

    survey = replace(target.survey, links_program=move(target.survey.links_program))
    driver = {variable: move(path) for variable, path in target.driver.items()}
    return replace(target, survey=survey, driver=driver), {
        name: replace(unit, programs=tuple(map(moved, unit.programs)))
        for name, unit in units.items()
    }
