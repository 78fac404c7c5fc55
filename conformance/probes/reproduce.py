"""A case as a program that stands alone, for a bug report."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

import msgspec

from conformance.api import snapshots
from conformance.corpus.builds import VALIDATOR
from conformance.corpus.model import Case, Corpus
from conformance.probes import render
from conformance.probes.parts import Recipe, flags_of, recipe_of, with_a_standard
from conformance.probes.repro.program import program
from conformance.records.model import Run, presence_id
from conformance.support.errors import UserError, suggestion
from conformance.support.text import one_line
from conformance.toolchain.backends import backends_to_try
from conformance.toolchain.definition import Builds, Definition, read_definition, shipped_names
from conformance.toolchain.model import USUAL_LEVEL, Toolchain

_ARCHITECTURE = re.compile(r"[\w:+-]+")
_SPIRV_ALONE = (
    "--cuda-device-only",
    "--no-gpu-bundle-output",
    "-c",
    "repro.cpp",
    "-o",
    "repro.spv",
)
_PLAIN_HIPCC = Toolchain(
    Definition(name="hipcc", compilers=(), builds=Builds(relocatable=("-fgpu-rdc",))),
    include=Path(), host_flags=(), root=Path(), compile=("hipcc",), link=("hipcc",), libraries=(),
    env={}, architectures=(), library=None, carried=(), implemented=None, compiler_version="",
    library_hash="", headers_hash="", identity="", level=USUAL_LEVEL,
)  # fmt: skip
"""Stands in where no shim is named."""


def reproducer(
    case_id: str, corpus: Corpus, toolchain: Toolchain | None, run: Run | None = None
) -> str:
    """With a `run`, the commands are for its back end, and for its shim unless one is given."""
    toolchain = toolchain or (_as_in(run) if run else None)
    function = snapshots.functions().get(case_id.partition("/")[0])
    if function and case_id == presence_id(function.name):
        return render.link_reproducer(function, _compile(None, toolchain))
    if case_id not in corpus.cases:
        own = [case.id for case in corpus.cases.values() if case.function == case_id]
        fix = f"add the case's name, as in {own[0]}" if own else suggestion(case_id, corpus.cases)
        raise UserError(f"there is no case {case_id!r}", fix)
    case = corpus.cases[case_id]
    if case.validates:
        return _of_validity(case, corpus, toolchain or _PLAIN_HIPCC)
    commands = [_compile(case, toolchain), *([] if case.standalone else _run(case, toolchain, run))]
    return program(case, corpus.helpers, commands)


def back_end_of(run: Run) -> dict[str, str]:
    """The variables that choose the back end on which the run was recorded."""
    devices = _definition_of(run).devices
    chosen = next((one.env for one in devices.backends if one.name == run.shim.backend), {})
    masks = {devices.mask, *devices.other_masks, *devices.mask_replaces}
    given = {name: value for name, value in run.environment.items() if name not in masks}
    own = {name: one_line(value) for name, value in given.items() if name in devices.recorded}
    return chosen | own


def _of_validity(case: Case, corpus: Corpus, toolchain: Toolchain) -> str:
    members = [corpus.cases[member] for member in case.validates]
    whole = msgspec.structs.replace(
        case,
        globals="".join(
            f"// {one.id}\nnamespace case_{number} {{\n{one.globals}}}\n"
            for number, one in enumerate(members, start=1)
        ),
        headers=tuple(dict.fromkeys(header for one in members for header in one.headers)),
        helpers=tuple(dict.fromkeys(helper for one in members for helper in one.helpers)),
        options=tuple(dict.fromkeys(option for one in members for option in one.options)),
    )
    flags = with_a_standard(flags_of(whole, toolchain, has_kernels=True))
    compiling = [*_assignments(toolchain.env), *toolchain.compile, *flags, *_SPIRV_ALONE]
    return program(whole, corpus.helpers, [f"{shlex.join(compiling)} && {VALIDATOR} repro.spv"])


def _as_in(run: Run) -> Toolchain:
    """The run's shim as far as it is known without being installed."""
    definition, level = _definition_of(run), run.shim.optimisation.removeprefix("-O")
    return replace(
        _PLAIN_HIPCC,
        definition=definition,
        env={name: value for name, value in definition.env.items() if "{" not in value},
        architectures=tuple(filter(_ARCHITECTURE.fullmatch, run.shim.architectures)),
        level=int(level) if level in ("0", "1", "2", "3") else USUAL_LEVEL,
    )


def _definition_of(run: Run) -> Definition:
    is_shipped = run.shim.name in shipped_names()
    return read_definition(run.shim.name)[0] if is_shipped else _PLAIN_HIPCC.definition


def _compile(case: Case | None, toolchain: Toolchain | None) -> str:
    kind = case.standalone if case else None
    installed = toolchain if toolchain and toolchain.identity else None
    if kind == "cmake":
        root = shlex.quote(str(installed.root)) if installed else "$HIP_PATH"
        build = f"cmake -S . -B build -DCMAKE_PREFIX_PATH={root} && cmake --build build"
        return f"{build}  # with this file as main.cpp, and this CMakeLists.txt:"
    if kind in ("c", "c++"):
        own = shlex.join(installed.host_flags) if installed else "$(hipconfig --cpp_config)"
        return f"cc {own} -c repro.c" if kind == "c" else f"c++ {own} -c repro.cpp"
    toolchain = toolchain or _PLAIN_HIPCC
    flags, env = _flags(case, toolchain), _assignments(toolchain.env)
    if not installed and not (case and case.builds_alone):
        ending = "-c" if kind else "-o repro -lhiprtc" if case and case.uses_rtc else "-o repro"
        return f"{shlex.join([*env, 'hipcc', *with_a_standard(flags), 'repro.cpp'])} {ending}"
    recipe = recipe_of(case, toolchain, flags) if case else Recipe()
    compiling = [*toolchain.compile, *with_a_standard(flags), *recipe.compile, "-c", "repro.cpp"]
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
    """A fault in a kernel may show only with the very flags of the run."""
    flags = toolchain.architecture_flags(toolchain.architectures)
    if case and (case.has_kernels or case.options):
        return flags + flags_of(case, toolchain, has_kernels=True)
    defines = (f"-D{name}" for name in (case.defines if case else ()))
    return [*toolchain.definition.builds.debug, *flags, *defines]


def _run(case: Case, toolchain: Toolchain | None, run: Run | None) -> list[str]:
    devices = toolchain.definition.devices if toolchain else None
    env = (toolchain.driver if toolchain else {}) | (back_end_of(run) if run else {}) | case.env
    if case.linked_as in ("shared-library", "plugin"):
        env["LD_LIBRARY_PATH"] = ":".join(filter(None, [".", os.environ.get("LD_LIBRARY_PATH")]))
    mask = (devices and devices.mask) or "HIP_VISIBLE_DEVICES"
    if case.visible is not None:
        env[mask] = ",".join(map(str, case.visible))
    elif case.needs == "no-device":
        env[mask] = "-1"
    backends = backends_to_try("", devices, os.environ) if devices and not run else []
    if len(backends) < 2:
        own = backends[0].env if backends else {}
        return [shlex.join([*_assignments(own | env), "./repro"])]
    return [f"{shlex.join([*_assignments(b.env | env), './repro'])}  # {b.name}" for b in backends]


def _assignments(env: dict[str, str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in env.items())] if env else []
