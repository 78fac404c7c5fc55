"""Which headers are a shim's own: those of its prefix, and of a build tree's source."""

import contextlib
import re
from pathlib import Path

from conformance.support.cache import digest, tree_digests
from conformance.support.errors import UserError
from conformance.toolchain.definition import Definition
from conformance.toolchain.model import Headers
from conformance.toolchain.placeholders import Placeholders

_INCLUDE_FLAG = re.compile(r"(?<!\S)-I\s*(\S+)")
_HIP_HEADER = re.compile(r"(?<!\S)(/(?:\\ |\S)*/hip)/((?:\\ |[^\s:(])+)")


def own_headers(definition: Definition, fill: Placeholders) -> Headers:
    include = Path(fill.text(definition.include))
    if not (include / "hip" / "hip_runtime.h").is_file():
        raise UserError(
            f"{include} has no hip/hip_runtime.h", "install the shim's headers, or give --shim-root"
        )
    tree = definition.build_tree
    is_build_tree = bool(fill.files(tree.markers))
    flags = fill.settings.get(tree.include_setting, "") if is_build_tree else ""
    named = map(Path, _INCLUDE_FLAG.findall(flags))
    sources = tuple(f for f in named if (f / "hip").is_dir() and not f.samefile(include))
    # The source comes first, as for the shim's compiler: a build tree's copies may be older.
    host_flags = (*(f"-I{folder}" for folder in sources), *fill.words(definition.host_flags))
    return Headers(
        definition, include, host_flags, is_build_tree=is_build_tree, source_includes=sources
    )


def headers_digest(headers: Headers) -> str:
    return digest(*map(_digests_through_links, _own_folders(headers)))


def foreign_header(text: str, headers: Headers) -> str:
    """The first header of another HIP that `text`, a compiler's list or messages, names."""
    own = _own_folders(headers)
    for found in _HIP_HEADER.findall(text):
        folder, name = (Path(part.replace("\\ ", " ")) for part in found)
        if (folder / "hip_runtime.h").exists() and not any(
            _is_same(folder, mine) or _is_same(folder / name, mine / name) for mine in own
        ):
            return str(folder / name)
    return ""


def _own_folders(headers: Headers) -> list[Path]:
    return [include / "hip" for include in (headers.include, *headers.source_includes)]


def _is_same(one: Path, other: Path) -> bool:
    """Through symbolic links, as in a Spack view, and hard ones, as in ROCm from pip."""
    with contextlib.suppress(OSError):
        return one.samefile(other)
    return False


def _digests_through_links(folder: Path) -> dict[str, str]:
    """A prefix of links may link whole folders, which a walk does not enter."""
    digests, real = tree_digests(folder), folder.resolve()
    for path in sorted(folder.rglob("*")):
        if path.is_symlink() and path.is_dir() and not path.resolve().is_relative_to(real):
            inside = tree_digests(path).items()
            digests |= {str(path.relative_to(folder) / name): value for name, value in inside}
    return digests
