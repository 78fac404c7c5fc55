"""Finds the HIP in one source file."""

import codecs
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from conformance.corpus.model import LAUNCH
from conformance.profiles import constructs, guards, names
from conformance.profiles.usage import Guards, Kind, Site, Usage, Way
from conformance.support import files
from conformance.tools.check import calls, kernels, lexer, operands, spotting
from conformance.tools.check.branches import Branches
from conformance.tools.check.includes import is_of_hip, library_of

CYTHON_SUFFIXES = {".pyx", ".pxd", ".pxi"}
C_SUFFIXES = {
    ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".h", ".hh", ".hpp", ".hxx", ".h++", ".hip",
    ".cu", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".def",
}  # fmt: skip
GENERATOR_SUFFIXES = {".py", ".pl", ".sh", ".m4", ".j2", ".jinja"}

_MAY_HOLD_HIP = re.compile(r"hip|HIP|<<<|__global__|__device__|[<\"/](?:roc|rccl|miopen)")
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_PASTED = re.compile(r"[\s\\]*##")
_OWN_MEMBER = re.compile(r"(?:[\w)\]](?:\.|->)|\w::)$")
_DEFINITION = re.compile(r"\s*\((?:[^(){};]|\([^(){};]*\))*\)\s*(?:const\s*|noexcept\s*)*\{")
_LOOKUP_REACH = 200
_MOST_BYTES = 256 * files.MEBIBYTE


def source_suffix(path: Path) -> str:
    """That of the file that it becomes, for a template such as `config.h.in`."""
    suffix = (path.with_suffix("") if path.suffix == ".in" else path).suffix.lower()
    return suffix if suffix in C_SUFFIXES or suffix in CYTHON_SUFFIXES else ""


class Read(NamedTuple):
    is_source: bool = False
    includes: Sequence[str] = ()
    """The headers that it includes, other than HIP's."""
    has_hip: bool = False


def read_file(
    path: Path, usage: Usage, language: frozenset[str], defined: Mapping[str, str] | None = None
) -> Read:
    """Adds to `usage`. `defined` has the macros of the compiler's command line."""
    text = _decoded(files.read_bytes(path, _MOST_BYTES))
    if text is None:
        return Read()
    if path.suffix in GENERATOR_SUFFIXES:
        _read_generator(path, text, usage)
        return Read()
    for construct in spotting.anywhere_in(text, source_suffix(path)):
        usage.add(construct, "construct", Site(str(path)))
    if not _MAY_HOLD_HIP.search(text):
        return Read(True, re.findall(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', text, re.M))
    return _Reader(path, text, usage, language, Branches(defined)).read()


def tested_macros(path: Path) -> set[str]:
    """The names in its directives, whose values on the command line may change what is read."""
    text = (_decoded(files.read_bytes(path, _MOST_BYTES)) or "").replace("\\\n", "")
    return set(re.findall(r"\w+", " ".join(_DIRECTIVE.findall(text))))


def _read_generator(path: Path, text: str, usage: Usage) -> None:
    """A script's text is no use of HIP, but what it writes may be."""
    for found in re.finditer(r"\b(hip(?:rtc)?[A-Z]\w+)\(", text):
        if found[1] in names.functions():
            site = Site(str(path), text.count("\n", 0, found.start()) + 1)
            usage.cannot_resolve(site, f"this may generate source that calls {found[1]} and more")
            return


class _Reader:
    def __init__(
        self, path: Path, text: str, usage: Usage, language: frozenset[str], branches: Branches
    ) -> None:
        self._file, self._text, self._usage, self._branches = str(path), text, usage, branches
        self._is_cython = source_suffix(path) in CYTHON_SUFFIXES
        self._mentions_hip = bool(re.search(r"\bhip[A-Z/r]|HIP|amdhip", text))
        # A project may keep CUDA beside its HIP, and that is not for this shim to compile.
        is_cuda = path.suffix == ".cu" or bool(re.search(r"\bcuda[A-Z]|<cuda[_.]", text))
        self._is_hip = self._mentions_hip or path.suffix == ".hip" or not is_cuda
        has_kernels = any(qualifier in text for qualifier in kernels.DEVICE_QUALIFIERS)
        is_language = self._mentions_hip or path.suffix == ".hip" or (has_kernels and not is_cuda)
        self._language = language if is_language else frozenset()
        self._function = kernels.DeviceFunction()
        self._lookup_end = -1
        self._has_hip = path.suffix == ".hip"
        self._position, self._line = 0, 1

    def read(self) -> Read:
        text, includes = self._text, []
        is_cython = self._is_cython
        for token in (
            lexer.cython_tokens(text) if is_cython else lexer.c_tokens(text, self._branches)
        ):
            if token.kind == "include" and is_of_hip(token.text):
                self._add(token.text.removeprefix("hip/"), "header", token)
            elif token.kind == "include" and (library := self._library(token.text)):
                self._usage.needs_library(library, self._site(token))
            elif token.kind == "include":
                includes.append(token.text)
            elif token.kind == "launch" and self._is_hip:
                self._add(LAUNCH, "function", token)
            elif token.kind == "string" and token.start < self._lookup_end:
                if found := names.classified(token.text[1:-1], frozenset()):
                    self._add(*found, token)
            elif token.kind == "chain" and self._is_hip:
                self._add(constructs.NO_BRANCH, "construct", token)
            elif token.kind == "error" and self._is_hip and _is_about_the_shim(token.guards):
                self._add(constructs.ERROR, "construct", token)
            elif token.kind == "name":
                self._read_name(token)
        if self._language and (fixed := spotting.fixed_warp_size(text)):
            size = lexer.Token("construct", f"{constructs.WARP_SIZE} {fixed[1]}", *fixed.span())
            self._add(size.text, "construct", size)
        return Read(True, includes, self._has_hip)

    def _library(self, include: str) -> str:
        """CUDA has a Thrust too."""
        library = library_of(include)
        return "" if library == "thrust" and not self._mentions_hip else library

    def _read_name(self, token: lexer.Token) -> None:
        text = self._text
        before = text[max(0, token.start - 3) : token.start]
        if token.text in ("dlsym", "dlvsym") and self._mentions_hip:
            what = f"{token.text} may look up HIP functions by name"
            self._usage.cannot_resolve(self._site(token), what)
            self._lookup_end = token.end + _LOOKUP_REACH
        elif _PASTED.match(text, token.end) or before.rstrip().endswith("##"):
            if re.match(r"hip(?![a-z])|hiprtc", token.text):
                what = f"token pasting makes a name from {token.text}"
                self._usage.cannot_resolve(self._site(token), what)
        elif found := names.classified(token.text, self._language):
            is_own = _OWN_MEMBER.search(before) or _DEFINITION.match(text, token.end)
            if self._is_cython or not (found[0] in names.functions() and is_own):
                self._add(*found, token)
        elif token.text in names.removed_fields() and before.endswith((".", "->")):
            self._add(f"{constructs.FIELD} {token.text}", "construct", token)
        elif self._language and (construct := spotting.of_vendor_name(token.text)):
            self._add(construct, "construct", token)
        is_new_function = token.start >= self._function.end
        if self._language and token.text in kernels.DEVICE_QUALIFIERS and is_new_function:
            self._function = kernels.read_function(text, token.start, self._branches.fork())
            for inner in self._function.names:
                self._add(inner.text, "function" if inner.kind == "name" else "construct", inner)

    def _add(self, name: str, kind: Kind, token: lexer.Token) -> None:
        known = {}
        self._has_hip |= kind != "construct"
        if kind == "function" and token.kind == "name" and not self._is_cython:
            if name in names.functions():
                span = token.start, token.end
                known = calls.conditions_of(name, self._text, span, self._allocated)
            else:
                known = kernels.conditions_of(token, self._text, self._function, self._aliases)
        self._usage.add(name, kind, self._site(token), Way.under(known, token.guards))

    def _site(self, token: lexer.Token) -> Site:
        """Counts lines from the last token, which is near, and may lie ahead."""
        low, high = sorted((self._position, token.start))
        lines = self._text.count("\n", low, high)
        self._line += lines if token.start > self._position else -lines
        self._position = token.start
        return Site(self._file, self._line)

    @cached_property
    def _allocated(self) -> dict[str, str]:
        return calls.allocated_variables(self._text)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return operands.aliases_in(self._text)


def _is_about_the_shim(conditions: Guards) -> bool:
    return any(guards.is_about_platforms(one) or "HIP_VERSION" in one for one in conditions)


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
