"""Finds the HIP in one source file."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conformance.check import kernels, lexer, names
from conformance.check.usage import Site, Usage
from conformance.corpus.model import LAUNCH

CYTHON_SUFFIXES = {".pyx", ".pxd", ".pxi"}
C_SUFFIXES = {
    ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".h", ".hh", ".hpp", ".hxx", ".h++", ".hip",
    ".cu", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".def",
}  # fmt: skip
GENERATOR_SUFFIXES = {".py", ".pl", ".sh", ".m4", ".j2", ".jinja"}

_MAY_HOLD_HIP = re.compile(r"hip|HIP|<<<|__global__|__device__")
_PASTED = re.compile(r"[\s\\]*##")
_OWN_MEMBER = re.compile(r"(?:[\w)\]](?:\.|->)|\w::)$")
_DEFINITION = re.compile(r"\s*\((?:[^(){};]|\([^(){};]*\))*\)\s*(?:const\s*|noexcept\s*)*\{")
_LOOKUP_REACH = 200


def source_suffix(path: Path) -> str:
    """That of the file that it becomes, for a template such as `config.h.in`."""
    suffix = (path.with_suffix("") if path.suffix == ".in" else path).suffix.lower()
    return suffix if suffix in C_SUFFIXES or suffix in CYTHON_SUFFIXES else ""


def scan_source(path: Path, usage: Usage, language: frozenset[str]) -> list[str]:
    """Adds to `usage`, and gives the other headers that the file includes."""
    text = _decoded(path.read_bytes())
    if text is None:
        return []
    usage.files += 1
    is_cython = source_suffix(path) in CYTHON_SUFFIXES
    if not _MAY_HOLD_HIP.search(text):
        return re.findall(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', text, re.MULTILINE)
    includes, lookup_end, function_end = [], -1, 0
    tokens = lexer.cython_tokens(text) if is_cython else lexer.c_tokens(text)
    mentions_hip = bool(re.search(r"\bhip[A-Z/r]|HIP|amdhip", text))
    known = language if mentions_hip or path.suffix == ".hip" else frozenset()
    file = str(path)
    for token, line in _with_lines(tokens, text):
        site = Site(file, line)
        if token.kind == "include" and token.text.startswith("hip/"):
            usage.add(token.text.removeprefix("hip/"), "header", site)
        elif token.kind == "include":
            includes.append(token.text)
        elif token.kind == "launch" and (mentions_hip or path.suffix != ".cu"):
            usage.add(LAUNCH, "function", site)
        elif token.kind == "string" and token.start < lookup_end:
            if found := names.classified(token.text[1:-1], frozenset()):
                usage.add(*found, site)
        elif token.kind == "name" and token.text in ("dlsym", "dlvsym") and mentions_hip:
            usage.cannot_resolve(site, f"{token.text} may look up HIP functions by name")
            lookup_end = token.end + _LOOKUP_REACH
        elif token.kind == "name":
            _add_name(token, text, site, usage, known, is_cython)
            if known and token.text in kernels.DEVICE_QUALIFIERS and token.start >= function_end:
                inner, function_end = kernels.names_in_function(text, token.start)
                for name, own_line in _with_lines(inner, text, token.start, line):
                    usage.add(name.text, "function", Site(file, own_line))
    return includes


def scan_generator(path: Path, usage: Usage) -> None:
    """A script's text is no use of HIP, but what it writes may be."""
    text = _decoded(path.read_bytes()) or ""
    for found in re.finditer(r"\b(hip(?:rtc)?[A-Z]\w+)\(", text):
        if found[1] in names.functions():
            site = Site(str(path), text.count("\n", 0, found.start()) + 1)
            usage.cannot_resolve(site, f"this may generate source that calls {found[1]} and more")
            return


def _add_name(
    token: lexer.Token, text: str, site: Site, usage: Usage, known: frozenset[str], is_cython: bool
) -> None:
    before = text[max(0, token.start - 3) : token.start]
    if _PASTED.match(text, token.end) or before.rstrip().endswith("##"):
        if re.match(r"hip(?![a-z])|hiprtc", token.text):
            usage.cannot_resolve(site, f"token pasting makes a name from {token.text}")
    elif found := names.classified(token.text, known):
        is_api = found[0] in names.functions()
        is_own = _OWN_MEMBER.search(before) or _DEFINITION.match(text, token.end)
        if is_cython or not (is_api and is_own):
            usage.add(*found, site)


def _with_lines(
    tokens: Iterable[lexer.Token], text: str, position: int = 0, line: int = 1
) -> Iterator[tuple[lexer.Token, int]]:
    for token in tokens:
        line += text.count("\n", position, token.start)
        position = token.start
        yield token, line


def _decoded(raw: bytes) -> str | None:
    """None for a binary file. HIP's names are ASCII, so Latin-1 reads every 8-bit encoding."""
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        text = raw.decode("utf-32", errors="replace")
    elif raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16", errors="replace")
    elif (head := raw[:4096]).count(0) < 4:
        text = raw.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    elif not any(head[1::2]) or not any(head[::2]):
        text = raw.decode("utf-16-be" if any(head[1::2]) else "utf-16-le", errors="replace")
    else:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")
