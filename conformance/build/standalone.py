"""Cases that are a whole source file, and pass if it builds."""

import re
import shutil
from pathlib import Path

from conformance.build import ruled_out
from conformance.build.compiler import Compiler
from conformance.build.model import Settled, Survey
from conformance.corpus.model import Case
from conformance.errors import UserError
from conformance.toolchain.locate import host_compiler, lies_in
from conformance.verdicts import Verdict


def settle(case: Case, compiler: Compiler, survey: Survey) -> Settled:
    key = ("standalone", case.standalone, case.code, case.cmake)
    if case.standalone == "hip":
        built = compiler.object_file(key, lambda: case.code)
    elif case.standalone == "cmake":
        if compiler.toolchain.is_build_tree:
            return Settled(
                Verdict.SKIPPED, "a build tree has no CMake package until it is installed"
            )
        if not shutil.which("cmake"):
            return Settled(Verdict.SKIPPED, "CMake is not installed")
        built = compiler.cached(key, lambda folder: _with_cmake(case, compiler, folder))
    else:
        try:
            host = host_compiler("c" if case.standalone == "c" else "c++")
        except UserError as error:
            return Settled(Verdict.SKIPPED, error.cause)
        built = compiler.cached((key, host), lambda folder: _on_host(case, compiler, host, folder))
    if built.failure:
        return ruled_out.after_failing(case, built.failure, survey)
    return Settled(Verdict.PASS)


def _on_host(case: Case, compiler: Compiler, host: list[str], folder: Path) -> str:
    name, flags = ("main.cpp", ["-std=c++17"])
    if case.standalone == "c":
        name, flags = ("main.c", ["-std=gnu11", "-Werror=implicit-function-declaration"])
    (folder / name).write_text(case.code, "utf-8")
    return compiler.compile_file([*host, *flags, *compiler.toolchain.host_flags], name, folder)


def _with_cmake(case: Case, compiler: Compiler, folder: Path) -> str:
    root, cmake = compiler.toolchain.root, [*compiler.toolchain.command_prefix, "cmake"]
    (folder / "main.cpp").write_text(case.code, "utf-8")
    (folder / "CMakeLists.txt").write_text(case.cmake, "utf-8")
    targets = ";".join(compiler.toolchain.architectures)
    settings = [f"-DCMAKE_PREFIX_PATH={root}", f"-DGPU_TARGETS={targets}"]
    failure = compiler.run([*cmake, "-S.", "-Bbuild", *settings], folder)
    if not failure:
        found = re.search(
            r"hip_DIR:\w+=(.*)", (folder / "build" / "CMakeCache.txt").read_text("utf-8")
        )
        if found and not lies_in(Path(found[1]), root):
            failure = f"error: find_package(hip) found another HIP, in {found[1]}"
    failure = failure or compiler.run([*cmake, "--build", "build"], folder)
    shutil.rmtree(folder / "build", ignore_errors=True)
    return failure
