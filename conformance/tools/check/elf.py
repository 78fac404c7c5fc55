"""Finds the HIP that a built program, library or object imports."""

# pyelftools is only partly annotated.
# mypy: disable-error-code="no-untyped-call"

from collections.abc import Iterator
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from conformance.corpus.model import LAUNCH
from conformance.profiles import names
from conformance.profiles.usage import Site, Usage
from conformance.support.errors import UserError

_LAUNCH_SYMBOLS = {"__hipPushCallConfiguration", "__hipPopCallConfiguration"}


def is_elf(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def imports_of(path: Path) -> list[str]:
    try:
        with path.open("rb") as stream:
            return sorted(set(_imports(ELFFile(stream))))
    except (ELFError, ValueError, OverflowError, AssertionError, StopIteration) as error:
        raise UserError(f"{path}: a damaged ELF file ({error})", "build it again") from None


def scan_elf(path: Path, usage: Usage) -> None:
    site, imports = Site(str(path)), imports_of(path)
    usage.files += 1
    usage.shows_constants = usage.shows_constructs = False
    for symbol in imports:
        if symbol in _LAUNCH_SYMBOLS:
            usage.add(LAUNCH, "function", site)
        elif found := names.classified(symbol, frozenset()):
            usage.add(*found, site)
        elif symbol in ("dlsym", "dlvsym"):
            usage.cannot_resolve(site, f"{symbol} may look up HIP functions by name")
        elif "hipExt" in symbol or "hipHcc" in symbol:
            usage.cannot_resolve(site, f"{symbol} is an extension that the suite does not know")
    if any(symbol.startswith("cuda") for symbol in imports):
        usage.cannot_resolve(site, "built over CUDA, where HIP calls are inlined: scan the source")


def _imports(elf: ELFFile) -> Iterator[str]:
    tables: list[SymbolTableSection | DynamicSegment] = [
        section for section in elf.iter_sections() if isinstance(section, SymbolTableSection)
    ]
    # A full symbol table is large, and adds nothing to the dynamic one.
    tables = [t for t in tables if getattr(t, "name", "") == ".dynsym"] or tables
    tables = tables or [s for s in elf.iter_segments() if isinstance(s, DynamicSegment)]
    for symbol in (symbol for table in tables for symbol in table.iter_symbols()):
        if symbol["st_shndx"] == "SHN_UNDEF":
            yield symbol.name.partition("@")[0]
