"""Cases that are a whole source file, and pass if it builds."""

import re
import shutil
from functools import partial
from pathlib import Path

from conformance.build import ruled_out
from conformance.build.compiler import Compiler
from conformance.build.kept import Work
from conformance.build.model import Settled, Survey
from conformance.corpus.model import Case
from conformance.records.verdicts import Verdict
from conformance.support.errors import UserError
from conformance.toolchain.locate import host_compiler, lies_in


def settle(case: Case, compiler: Compiler, survey: Survey) -> Settled:
    key = ("standalone", case.standalone, case.code)
    if case.standalone == "hip":
        options = compiler.toolchain.definition.builds.options
        flags = [flag for name in case.options for flag in options[name]]
        failure = compiler.object_file(key, lambda: case.code, more=flags).failure
    elif case.standalone == "cmake":
        if compiler.toolchain.is_build_tree:
            return Settled(
                Verdict.SKIPPED, "a build tree has no CMake package until it is installed"
            )
        if absent := [tool for tool in ("cmake", "make") if not shutil.which(tool)]:
            return Settled(Verdict.SKIPPED, f"{absent[0]} is not installed")
        # Never cached: it reads a package's files, which no compiler lists.
        with compiler.cache.scratch() as folder:
            (folder / "project").mkdir()
            failure = _with_cmake(case, compiler, Work(folder / "project"))
    else:
        try:
            host = host_compiler("c" if case.standalone == "c" else "c++")
        except UserError as error:
            return Settled(Verdict.SKIPPED, error.cause)
        failure = compiler.cached((key, host), partial(_on_host, case, compiler, host)).failure
    return ruled_out.after_failing(case, failure, survey) if failure else Settled(Verdict.PASS)


def _on_host(case: Case, compiler: Compiler, host: list[str], work: Work) -> str:
    name, flags = ("main.cpp", ["-std=c++17"])
    if case.standalone == "c":
        name, flags = ("main.c", ["-std=gnu11", "-Werror=implicit-function-declaration"])
    (work.folder / name).write_text(case.code, "utf-8")
    return compiler.tools.compile(work, [*host, *flags, *compiler.toolchain.host_flags], name)


def _with_cmake(case: Case, compiler: Compiler, work: Work) -> str:
    root, cmake = compiler.toolchain.root, [*compiler.toolchain.command_prefix, "cmake"]
    (work.folder / "main.cpp").write_text(case.code, "utf-8")
    (work.folder / "CMakeLists.txt").write_text(case.cmake, "utf-8")
    targets = ";".join(compiler.toolchain.architectures)
    settings = ["-GUnix Makefiles", f"-DCMAKE_PREFIX_PATH={root}", f"-DGPU_TARGETS={targets}"]
    if failure := compiler.tools.run(work, [*cmake, "-S.", "-Bbuild", *settings]):
        return failure
    chosen = (work.folder / "build" / "CMakeCache.txt").read_text("utf-8")
    if (found := re.search(r"hip_DIR:\w+=(.*)", chosen)) and not lies_in(Path(found[1]), root):
        return f"error: find_package(hip) found another HIP, in {found[1]}"
    return compiler.tools.run(work, [*cmake, "--build", "build"])
