"""What a built probe depends on in the shim's library, which few of its commits change."""

# pyelftools is only partly annotated.
# mypy: disable-error-code="no-untyped-call"

import re
from pathlib import Path
from typing import Any

from conformance.build import spirv
from conformance.support.cache import Cache, digest
from conformance.toolchain.model import Toolchain

# A library in C++ may export all its inner functions, which no probe calls.
_FOR_PROGRAMS = re.compile(r"(?!_Z)|_ZN?\d+_*hip")


def interface_digest(toolchain: Toolchain, cache: Cache) -> str:
    """A library that is linked statically becomes part of each probe, so all of it counts."""
    library = toolchain.library
    if library is None or library.suffix != ".so":
        return toolchain.library_hash
    key = digest("interface", toolchain.library_hash, _FOR_PROGRAMS.pattern)
    return cache.value(key, str, lambda: _of_shared(library) or toolchain.library_hash)


def _of_shared(library: Path) -> str:
    """Empty for a file that cannot be read as ELF, such as a linker script."""
    # Imported here, because a warm run has no need of them.
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        with library.open("rb") as stream:
            elf: Any = ELFFile(stream)
            tags = [
                tag for s in elf.iter_sections("SHT_DYNAMIC") for tag in s.iter_tags("DT_SONAME")
            ]
            symbols = [one for s in elf.iter_sections("SHT_DYNSYM") for one in s.iter_symbols()]
    except ELFError:
        return ""
    defined = (symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF")
    names = sorted(filter(_FOR_PROGRAMS.match, defined))
    in_kernels = sorted(spirv.exports(library.read_bytes()))
    return digest([tag.soname for tag in tags], names, in_kernels) if names else ""
