"""Builds a shim that ships as source, with headers rendered from the newest snapshot."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.api import snapshots
from conformance.api.declarations import declarations
from conformance.support import processes
from conformance.support.cache import Cache, digest, tree_digests
from conformance.support.data_files import SHIMS, SNAPSHOTS
from conformance.support.errors import UserError, suggestion
from conformance.toolchain.definition import Source
from conformance.toolchain.locate import host_compiler

_DEFINITION = re.compile(r"^\w[\w *]* \*?(hip[A-Z]\w+)\(", re.MULTILINE)
_FAULT_KIND = re.compile(r'^ +\{"([\w-]+)", Fault::', re.MULTILINE)
_FLAGS = ["-std=c++17", "-fPIC", "-pthread"]


def install(source: Source, cache: Cache) -> tuple[Path, frozenset[str]]:
    """The install prefix, and the functions that the source implements."""
    folder = SHIMS / source.folder
    code = "\n".join(path.read_text("utf-8") for path in sorted(folder.glob("src/*.cpp")))
    implemented = frozenset(_DEFINITION.findall(code))
    faults = _build_faults(source, folder, implemented, _FAULT_KIND.findall(code))
    cxx = host_compiler("c++")
    version = processes.run([*cxx, "--version"]).output
    key = digest("source", cxx, version, tree_digests(folder), tree_digests(SNAPSHOTS))

    def objects(into: Path) -> None:
        _render(folder, into, implemented, {})
        sources = [str(path) for path in sorted(folder.glob("src/*.cpp"))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda s: _run([*cxx, *_FLAGS, "-Iinclude", "-c", s], into), sources))

    def prefix(into: Path) -> None:
        sound = cache.entry(key, objects)
        _render(folder, into, implemented, faults)
        (into / "lib").mkdir()
        name = f"libhip_{folder.name}.so"
        inputs = ["entry_points.cpp", *map(str, sorted(sound.glob("*.o")))]
        flags = [*_FLAGS, f"-I{sound}/include", f"-I{folder}/src", "-shared", f"-Wl,-soname,{name}"]
        _run([*cxx, *flags, *inputs, "-o", f"lib/{name}"], into)

    return cache.entry(digest(key, faults), prefix), implemented


def _build_faults(
    source: Source, folder: Path, implemented: frozenset[str], run_time_kinds: list[str]
) -> dict[str, str]:
    """Checks every `target:kind` that is switched on, and gives those that change the build."""
    headers = [path.stem for path in folder.glob("templates/include/hip/*")]
    faults = {}
    for fault in filter(None, os.environ.get(source.faults_variable, "").split(",")):
        target, _, kind = fault.partition(":")
        kinds = ["missing"] if target in headers else ["undeclared", "unlinked", *run_time_kinds]
        place = f"{source.faults_variable} has {fault!r}"
        if target not in implemented and target not in headers:
            raise UserError(f"{place}: no such function", suggestion(target, implemented))
        if kind not in kinds:
            raise UserError(f"{place}: no such fault", suggestion(kind, kinds))
        if kind not in run_time_kinds:
            faults[target] = kind
    return dict(sorted(faults.items()))


def _render(folder: Path, into: Path, implemented: frozenset[str], faults: dict[str, str]) -> None:
    from conformance.support.templates import environment  # A warm run has no need of Jinja.

    api = snapshots.newest()
    functions = [function for function in api.functions if function.name in implemented]
    facts = {"api": api, "types": declarations(api), "functions": functions, "faults": faults}
    templates = environment(folder / "templates")
    for name in templates.list_templates():
        path = into / name.removesuffix(".j2")
        if faults.get(path.name) != "missing":
            path.parent.mkdir(parents=True, exist_ok=True)
            template = templates.get_template(name)
            path.write_text(template.render(facts))


def _run(command: list[str], folder: Path) -> None:
    done = processes.run(command, cwd=folder)
    if done.status != 0:
        raise UserError(
            f"{command[0]} cannot build the shim's source",
            "set CXX to a C++17 compiler, and check that the cache's disk has space",
            done.output[-2000:],
        )
