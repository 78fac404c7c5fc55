"""Compiles one file of a project, from a folder of the cache.

Several versions of hipcc hand their arguments to a shell. So the project's macros and paths reach
the compiler through a source file, and only flags of a known form are passed on.
"""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.build.compiler import Built, Compiler
from conformance.build.kept import Work
from conformance.support.errors import UserError
from conformance.tools.check.database import Compilation
from conformance.tools.check.includes import is_a_copy_of_hip

_UNIT, _DEVICE_CODE = "unit.cpp", "device.ll"
_PLAIN_PATH = re.compile(r"[\w./+-]+", re.ASCII)
_OF_A_PLATFORM = re.compile(r"__HIP_PLATFORM_\w+|__HIP_ROCclr__")
_DIAGNOSIS = re.compile(r"[:(]\d+(?::\d+|\))?: (?:fatal |catastrophic )?error\b|undefined .*symbol")


@dataclass(frozen=True)
class Compiled:
    source: Path
    failure: str = ""
    """What the compiler said, if it failed."""
    has_crashed: bool = False
    spared_at: int | None = None
    """After a crash, the highest level of optimisation at which there is none."""
    object: Path | None = None
    device_code: str = ""
    """LLVM's text of its kernels before any optimisation, where the shim can give that."""


def compiled(compilation: Compilation, compiler: Compiler) -> Compiled:
    level = compilation.setting.level
    built = _built(compilation, level, compiler)
    if not _is_a_crash(built):
        return _described(compilation.source, built)
    for lower in reversed(range(3 if level is None else level)):
        if not (spared := _built(compilation, lower, compiler)).failure:
            found = _described(compilation.source, spared)
            return dataclasses.replace(
                found, failure=built.failure, has_crashed=True, spared_at=lower
            )
    return Compiled(compilation.source, built.failure, has_crashed=True)


def macros_of_kernels(compiler: Compiler) -> set[str]:
    """A name that is a macro leaves no trace in the compiled code."""
    toolchain = compiler.toolchain
    flags = [*toolchain.plain_flags, *toolchain.definition.builds.device_code, "-E", "-dM", _UNIT]
    with compiler.cache.scratch() as folder:
        (folder / _UNIT).write_text("#include <hip/hip_runtime.h>\n", "utf-8")
        command = [word for word in (*toolchain.compile, *flags) if word != "-emit-llvm"]
        said = compiler.tools.said_by(Work(folder), command)
    return set(re.findall(r"^#define (\w+)", said, re.MULTILINE))


def _is_a_crash(built: Built) -> bool:
    return bool(built.failure) and not _DIAGNOSIS.search(built.failure)


def _described(source: Path, built: Built) -> Compiled:
    if built.failure:
        return Compiled(source, built.failure)
    listing = built.folder / _DEVICE_CODE
    device_code = listing.read_text("utf-8", "replace") if listing.exists() else ""
    return Compiled(source, object=built.object, device_code=device_code)


def _built(compilation: Compilation, level: int | None, compiler: Compiler) -> Built:
    toolchain, setting = dataclasses.replace(compiler.toolchain, level=level), compilation.setting
    builds, text = toolchain.definition.builds, _unit(compilation)
    flags = [*toolchain.architecture_flags(toolchain.architectures), "-w", setting.standard]
    flags += (builds.relocatable or ()) if setting.is_relocatable else ()
    # The database may be that of another HIP, whose headers would be mixed with the shim's.
    folders = [one for one in setting.search if not is_a_copy_of_hip(one / "hip")]

    def build(work: Work) -> str:
        (work.folder / _UNIT).write_text(text, "utf-8", "surrogateescape")
        command = [*toolchain.compile, *flags, *_search_flags(folders, work)]
        optimised = [*command, *toolchain.optimisation_flags(has_kernels=True)]
        failure = compiler.tools.compile(work, optimised, _UNIT)
        if builds.device_code and not failure:
            compiler.tools.run(work, [*command, *builds.device_code, _UNIT, "-o", _DEVICE_CODE])
        for number, folder in enumerate(folders):
            failure = failure.replace(f"include-{number}/", f"{folder}/")
        return failure

    return compiler.cached(("project", text, flags, level, [*map(str, folders)]), build)


def _unit(compilation: Compilation) -> str:
    setting = compilation.setting
    included = [str(path.absolute()) for path in (*setting.forced, compilation.source)]
    if re.search(r'["\n]', "".join(included)):
        raise UserError("its path has a quotation mark or a line break", "rename it")
    return "".join(
        [
            *(
                f"#define {name} {' '.join(value.splitlines())}\n"
                for name, value in setting.defined
                if not _OF_A_PLATFORM.fullmatch(name)
            ),
            *(f'#include "{path}"\n' for path in included),
        ]
    )


def _search_flags(folders: Sequence[Path], work: Work) -> list[str]:
    """A folder whose name is not safe in a shell is reached by a link."""
    flags = []
    for number, folder in enumerate(map(Path.absolute, folders)):
        name = str(folder)
        if not _PLAIN_PATH.fullmatch(name):
            name = f"include-{number}"
            (work.folder / name).symlink_to(folder)
            # The compiler then names its headers by the link, so none of them can be watched.
            work.read.update(str(path) for path in folder.rglob("*") if path.is_file())
        flags.append(f"-I{name}")
    return flags
