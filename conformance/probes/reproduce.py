"""A case as a program that stands alone, for a bug report."""

import os
import shlex
from pathlib import Path

from conformance.api import snapshots
from conformance.corpus.model import Case, Corpus
from conformance.errors import UserError, suggestion
from conformance.probes import render
from conformance.probes.parts import Recipe, recipe_of
from conformance.results.model import presence_id
from conformance.toolchain.backends import backends_to_try
from conformance.toolchain.definition import Builds, Definition
from conformance.toolchain.model import USUAL_LEVEL, Toolchain

_PLAIN_HIPCC = Toolchain(
    Definition(name="hipcc", compilers=(), builds=Builds(relocatable=("-fgpu-rdc",))),
    include=Path(), host_flags=(), root=Path(), compile=("hipcc",), link=("hipcc",), libraries=(),
    env={}, architectures=(), library=None, carried=(), implemented=None, compiler_version="",
    library_hash="", headers_hash="", identity="", level=USUAL_LEVEL,
)  # fmt: skip
"""Stands in where no shim is named."""


def reproducer(case_id: str, corpus: Corpus, toolchain: Toolchain | None) -> str:
    function = snapshots.functions().get(case_id.partition("/")[0])
    if function and case_id == presence_id(function.name):
        return render.link_reproducer(function, _compile(None, toolchain))
    if case_id not in corpus.cases:
        own = [case.id for case in corpus.cases.values() if case.function == case_id]
        fix = f"add the case's name, as in {own[0]}" if own else suggestion(case_id, corpus.cases)
        raise UserError(f"there is no case {case_id!r}", fix)
    case = corpus.cases[case_id]
    commands = [_compile(case, toolchain), *([] if case.standalone else _run(case, toolchain))]
    return render.reproducer(case, corpus.helpers, commands)


def _compile(case: Case | None, toolchain: Toolchain | None) -> str:
    kind = case.standalone if case else None
    if kind == "cmake":
        root = shlex.quote(str(toolchain.root)) if toolchain else "$HIP_PATH"
        build = f"cmake -S . -B build -DCMAKE_PREFIX_PATH={root} && cmake --build build"
        return f"{build}  # with this file as main.cpp, and this CMakeLists.txt:"
    if kind in ("c", "c++"):
        own = shlex.join(toolchain.host_flags) if toolchain else "$(hipconfig --cpp_config)"
        return f"cc {own} -c repro.c" if kind == "c" else f"c++ {own} -c repro.cpp"
    if toolchain is None and not (case and case.builds_alone):
        ending = "-c" if kind else "-o repro -lhiprtc" if case and case.uses_rtc else "-o repro"
        return " ".join(["hipcc -std=c++17", *_flags(case, _PLAIN_HIPCC), "repro.cpp", ending])
    toolchain = toolchain or _PLAIN_HIPCC
    flags, env = _flags(case, toolchain), _assignments(toolchain.env)
    recipe = recipe_of(case, toolchain, flags) if case else Recipe()
    compiling = [*toolchain.compile, *flags, *recipe.compile, "-std=c++17", "-c", "repro.cpp"]
    steps = [
        [*compiling, f"-DPART={number}", "-o", name.replace(".cpp", ".o")]
        for number, (name, _) in enumerate(recipe.sources, start=1)
    ]
    steps += [*map(list, recipe.commands), compiling]
    if not kind:
        steps.append([*toolchain.link, *flags, "repro.o", *recipe.libraries(toolchain)])
        steps[-1] += ["-o", "repro"]
    return " && ".join(shlex.join([*env, *step]) for step in steps)


def _flags(case: Case | None, toolchain: Toolchain) -> list[str]:
    """Some faults show only in optimised kernels."""
    flags = toolchain.architecture_flags(toolchain.architectures)
    if case and case.has_kernels:
        flags += toolchain.optimisation_flags(has_kernels=True)
    return flags + [f"-D{name}" for name in (case.defines if case else ())]


def _run(case: Case, toolchain: Toolchain | None) -> list[str]:
    devices = toolchain.definition.devices if toolchain else None
    env = dict(case.env)
    if case.linked_as in ("shared-library", "plugin"):
        env["LD_LIBRARY_PATH"] = ":".join(filter(None, [".", os.environ.get("LD_LIBRARY_PATH")]))
    mask = (devices and devices.mask) or "HIP_VISIBLE_DEVICES"
    if case.visible is not None:
        env[mask] = ",".join(map(str, case.visible))
    elif case.needs == "no-device":
        env[mask] = "-1"
    backends = backends_to_try("", devices, os.environ) if devices else []
    if len(backends) < 2:
        own = backends[0].env if backends else {}
        return [shlex.join([*_assignments(own | env), "./repro"])]
    return [f"{shlex.join([*_assignments(b.env | env), './repro'])}  # {b.name}" for b in backends]


def _assignments(env: dict[str, str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in env.items())] if env else []
