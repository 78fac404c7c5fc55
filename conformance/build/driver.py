"""Builds the driver that a shim file asks for, which stands in for a GPU's."""

import functools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.build.compiler import Built, Compiler
from conformance.build.kept import Work
from conformance.support.data_files import SHIMS
from conformance.support.errors import UserError
from conformance.toolchain.definition import Driver
from conformance.toolchain.diagnose import explain_driver_build
from conformance.toolchain.locate import host_compiler

_FLAGS = ["-std=c++17", "-O1", "-fPIC", "-pthread"]
_LIBRARY = "driver.so"


def driver_variables(compiler: Compiler) -> dict[str, str]:
    """What makes a probe load it. Empty for a shim that uses the machine's own driver."""
    driver = compiler.toolchain.definition.driver
    return {driver.variable: str(_library(driver, compiler))} if driver else {}


def _library(driver: Driver, compiler: Compiler) -> Path:
    command = [*host_compiler("c++"), *_FLAGS]
    if not (sources := sorted((SHIMS / driver.folder).glob("src/*.cpp"))):
        raise UserError(f"the suite has no driver {driver.folder!r}", "correct the shim file")

    def checked(built: Built) -> Built:
        if built.failure:
            raise explain_driver_build(compiler.toolchain.definition, built.failure)
        return built

    def compiled(source: Path) -> Built:
        build = functools.partial(compiler.tools.compile, command=command, name=str(source))
        return checked(compiler.cached(("driver", command, source), build))

    def link(work: Work) -> str:
        compiler.progress(f"compiling the driver {driver.folder}")
        with ThreadPoolExecutor() as pool:
            parts = list(pool.map(compiled, sources))
        for part in parts:
            work.rests_on(part.outcome)
        objects = [str(part.object) for part in parts]
        return compiler.tools.link(work, [*command, *objects, *driver.link, "-o", _LIBRARY])

    return checked(compiler.cached(("driver", command, sources, driver), link)).folder / _LIBRARY
