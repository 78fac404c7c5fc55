"""Turns a shim's definition into its toolchain."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conformance.support import files, processes
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.errors import UserError
from conformance.toolchain import from_source
from conformance.toolchain.architectures import asked_or_detected
from conformance.toolchain.definition import Compiler, Definition, read_definition
from conformance.toolchain.headers import headers_digest, own_headers
from conformance.toolchain.host import require_linux
from conformance.toolchain.locate import Note, locate
from conformance.toolchain.model import USUAL_LEVEL, Headers, Toolchain
from conformance.toolchain.placeholders import Placeholders
from conformance.toolchain.tools import command_prefix

# hipcc and nvcc start their tools through a shell.
_SHELL_SYNTAX = re.compile(r"""[$`"'\\;&|<>\n]""")
_PLAIN_WORD = re.compile(r"[\w@%+=:,./-]*")
_FLAG_VARIABLE = re.compile(r"(?:HIPCC|NVCC)_\w*FLAGS\w*|CCC_OVERRIDE_OPTIONS")
_COMPILER_VARIABLE = re.compile(
    r"HIPCC_\w+|HIP_CLANG_\w+|HIP_DEVICE_LIB_PATH|DEVICE_LIB_PATH|NVCC_\w+|CCC_OVERRIDE_OPTIONS"
    r"|CPATH|C_INCLUDE_PATH|CPLUS_INCLUDE_PATH|LIBRARY_PATH|CC|CXX"
    r"|ROCM_PATH|HIP_ROCCLR_HOME|HIP_LIB_PATH"
)


def find_headers(shim: str, root: Path | None, cache: Cache) -> Headers:
    definition, fill, _ = _installed(shim, root, cache, lambda _: None)
    return own_headers(definition, fill)


def discover(
    shim: str,
    root: Path | None,
    architectures: Sequence[str],
    cache: Cache,
    level: int | None = None,
) -> Toolchain:
    notes: list[str] = []
    definition, fill, implemented = _installed(shim, root, cache, notes.append)
    headers = own_headers(definition, fill)
    if library := _library(definition, fill):
        fill = replace(fill, folders={"library_folder": library.parent, **fill.folders})
    compiler = _compiler(definition, fill)
    command = fill.words(compiler.command)
    compiler_file = Path(shutil.which(command[0]) or command[0])
    optional = {
        flag: found[0]
        for flag, patterns in definition.optional_libraries.items()
        if (found := fill.files(patterns))
    }
    named_files = [file_digest(path) for path in fill.files(definition.identity)]
    env = {name: fill.text(value) for name, value in definition.env.items()}
    prefix = _prefix(definition, fill, notes.append)
    known = asked_or_detected(definition, architectures, fill)
    targets = known or (definition.architectures.default if definition.architectures else ())
    version = _compiler_version([*prefix, *command], env, definition, targets)
    library_hash = file_digest(library) if library else ""
    headers_hash = headers_digest(headers)
    compile_flags, link_flags = fill.words(compiler.compile), fill.words(compiler.link)
    if level is None and not any(flag.startswith("-O") for flag in compile_flags):
        level = USUAL_LEVEL
    return Toolchain(
        definition=definition,
        root=fill.folders.get("root", headers.include.parent),
        include=headers.include,
        compile=(*prefix, *command, *compile_flags),
        link=(*prefix, *command),
        libraries=(*link_flags, *fill.words(optional)),
        host_flags=headers.host_flags,
        is_build_tree=headers.is_build_tree,
        source_includes=headers.source_includes,
        env=env,
        architectures=targets,
        command_prefix=prefix,
        has_default_architectures=targets != known,
        notes=tuple(notes),
        level=level,
        library=library,
        carried=tuple(fill.files(definition.carry)),
        implemented=implemented,
        compiler_version=version,
        library_hash=library_hash,
        headers_hash=headers_hash,
        identity=digest(
            [
                prefix,
                command,
                compile_flags,
                link_flags,
                list(optional),
                headers.host_flags,
                env,
                targets,
            ],
            [definition.architectures, definition.kernels, definition.cmake_package],
            definition.builds,
            [version, headers_hash, sorted(implemented or ())],
            named_files,
            _stamp(compiler_file),
            _variables(_COMPILER_VARIABLE),
        ),
        settings_hash=digest(
            [compiler.compile, compiler.link, definition.env, _variables(_FLAG_VARIABLE)],
            named_files,
            [file_digest(path) for path in optional.values()],
        ),
        compiler_file=compiler_file,
    )


def _installed(
    shim: str, root: Path | None, cache: Cache, note: Note
) -> tuple[Definition, Placeholders, frozenset[str] | None]:
    require_linux()
    definition, here = read_definition(shim)
    folders, implemented = {"here": here}, None
    if definition.source:
        folders["root"], implemented = from_source.install(definition.source, cache)
    else:
        folders |= _installations(definition, root, note)
    settings = _settings(definition, Placeholders(definition.name, folders, {}))
    return definition, Placeholders(definition.name, folders, settings), implemented


def _installations(definition: Definition, root: Path | None, note: Note) -> dict[str, Path]:
    folders = {"root": root.resolve()} if root else {}
    for name, place in definition.find.items():
        is_root = name == "root"
        folders[name] = locate(place, root if is_root else None, is_root, definition.guide, note)
    for folder in folders.values():
        if found := _SHELL_SYNTAX.search(str(folder)):
            raise UserError(
                f"{str(folder)!r} holds {found[0]!r}, which a compiler could hand to a shell",
                "install the shim under a plainer path",
            )
    return folders


def _settings(definition: Definition, fill: Placeholders) -> dict[str, str]:
    """The NAME=value lines in which some shims record how they were configured."""
    paths = fill.files([definition.settings] if definition.settings else [])
    text = files.read_text(paths[0], files.MOST_TOML_BYTES) if paths else ""
    return dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))


def _compiler(definition: Definition, fill: Placeholders) -> Compiler:
    passed_over = []
    for compiler in definition.compilers:
        try:
            words = fill.words([*compiler.command, *compiler.compile, *compiler.link])
        except UserError as error:
            if len(definition.compilers) == 1:
                raise
            passed_over.append(error.cause)
            continue
        if not shutil.which(words[0]):
            passed_over.append(f"no {words[0]}")
        elif compiler.plain_paths and not all(map(_PLAIN_WORD.fullmatch, words)):
            passed_over.append(f"{words[0]} cannot take a path with spaces or brackets")
        else:
            return compiler
    raise UserError(
        f"{definition.name} has no compiler ({'; '.join(passed_over)})",
        f"install the shim's compiler {definition.guide and f'({definition.guide})'}".strip(),
    )


def _prefix(definition: Definition, fill: Placeholders, note: Note) -> tuple[str, ...]:
    tools = definition.tools
    # A shim file that sets the variable itself knows best.
    return (
        command_prefix(tools, fill, note) if tools and tools.variable not in definition.env else ()
    )


def _library(definition: Definition, fill: Placeholders) -> Path | None:
    found = fill.files(definition.library)
    if definition.library and not found:
        raise UserError(
            f"the library {fill.text(definition.library[0])} is missing",
            "install the shim's runtime, with its development files",
        )
    return found[0] if found else None


def _compiler_version(
    command: list[str], env: dict[str, str], definition: Definition, targets: Sequence[str]
) -> str:
    # ROCm 5's hipcc looks for a GPU, even to print its version, unless it is given a target.
    flags = definition.architectures.flags if definition.architectures else ()
    target = [flag.replace("{arch}", targets[0]) for flag in flags if "{arch}" in flag]
    lines = processes.run([*command, *target, "--version"], env=env, seconds=60).output.splitlines()
    named = [line for line in lines if re.search(r"clang version|release \d", line)]
    return next(iter(named or lines), "").strip()


def _variables(names: re.Pattern[str]) -> list[tuple[str, str]]:
    return sorted(item for item in os.environ.items() if names.fullmatch(item[0]))


def _stamp(program: Path) -> tuple[int, int]:
    status = program.stat()
    return status.st_size, status.st_mtime_ns
