"""Builds units, and sets apart the cases that do not build, so that they sink no others."""

import copy
import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.api.model import Function
from conformance.build import messages, ruled_out, standalone, validity
from conformance.build.compiler import Compiler
from conformance.build.device_names import DeviceNames
from conformance.build.driver import driver_variables
from conformance.build.model import Program, Settled, Target, Unit
from conformance.build.survey import hip_version, own_api, survey
from conformance.corpus.model import CONTROL, HALF_TRIAL, SETUP, Case, Corpus
from conformance.probes import parts
from conformance.records.model import Shim
from conformance.records.verdicts import Verdict
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.text import counted
from conformance.toolchain.model import Toolchain

_FP16_HEADER = "hip/hip_fp16.h"
_FLAG_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "HIPCC_COMPILE_FLAGS_APPEND")


class Builder:
    def __init__(
        self,
        toolchain: Toolchain,
        corpus: Corpus,
        cache: Cache,
        jobs: int,
        progress: Callable[[str], None],
    ) -> None:
        """`progress` hears of each thing that has to be compiled."""
        self.toolchain = toolchain
        self.corpus = corpus
        self.compiler = Compiler(toolchain, cache, jobs, progress)
        self.units: dict[str, list[Case]] = defaultdict(list)
        for case in corpus.setup.values():
            self.units[HALF_TRIAL if case.id == HALF_TRIAL else SETUP].append(case)
        for case in corpus.cases.values():
            self.units[case.unit].append(case)
        self.target = self._target()
        self._alterable: dict[str, Function] = {}
        self._plants = False
        self._unit_once = functools.cache(self.unit)
        self._names = DeviceNames(hip_version(self.target.survey.constants), self._unit_once)

    def altering(self) -> "Builder":
        """A builder whose probes can alter the arguments of the calls under test."""
        api, other = snapshots.functions(), copy.copy(self)
        other._alterable = {
            own.name: own
            for own in own_api(self.toolchain).functions
            if own.name in api and len(own.parameters) == len(api[own.name].parameters) > 0
        }
        return other

    def planting(self) -> "Builder":
        """A builder in whose kernels each case's own function gives a wrong result."""
        other = copy.copy(self)
        other._plants = True
        return other

    def unit(self, name: str) -> Unit:
        found, settled, buildable = self.target.survey, {}, []
        for case in self.units[name]:
            if verdict := ruled_out.before_building(case, found, self.toolchain):
                settled[case.id] = self._names.explained(case, verdict)
            elif verdict := self._names.before_building(case):
                settled[case.id] = verdict
            elif case.validates:
                programs = self._programs_with(case.validates)
                settled[case.id] = validity.settle(programs, self.toolchain, self.compiler.cache)
            elif case.standalone:
                settled[case.id] = standalone.settle(case, self.compiler, found)
            else:
                buildable.append(case)
        together = self.build([case for case in buildable if not case.builds_alone])
        alone = (self.build([case]) for case in buildable if case.builds_alone)
        return sum(alone, Unit(settled=settled) + together)

    def was_split(self, program: Program) -> bool:
        return self.compiler.cache.has(digest("split", program))

    def split(self, program: Program) -> Unit:
        self.compiler.cache.entry(digest("split", program), lambda _: None)
        return self._in_halves([self.corpus.case(case_id) for case_id in program.case_ids])

    def build(self, cases: Sequence[Case]) -> Unit:
        """One program for all of `cases`, or as few as their errors allow."""
        if not cases:
            return Unit()
        control = self.corpus.setup[CONTROL]
        needs_control = control not in cases and any(case.has_kernels for case in cases)
        members = [*cases, control] if needs_control else cases
        helpers = {name: self.corpus.helpers[name] for case in cases for name in case.helpers}
        can_clear, can_peek = (
            self.target.survey.presence[name].verdict is Verdict.PASS
            for name in ("hipGetLastError", "hipPeekAtLastError")
        )
        architectures = self._architectures(cases[0])
        subjects = sorted({case.function for case in cases})
        altered = [own for name in subjects if (own := self._alterable.get(name))]

        def source() -> str:
            from conformance.probes import render  # A warm run has no need of Jinja.

            self.compiler.progress(f"compiling {cases[0].unit} ({counted(len(cases), 'case')})")
            return render.unit(members, helpers, can_clear, can_peek, altered, self._plants)

        code = [(c.id, c.code, c.globals, c.headers, c.file_scope) for c in members]
        shared = [(name, helper.includes, helper.code) for name, helper in helpers.items()]
        key = (code, shared, can_clear, can_peek, altered, self._plants)
        flags = self.toolchain.architecture_flags(
            architectures, foreign=cases[0].architectures == "foreign"
        )
        flags += parts.flags_of(cases[0], self.toolchain, any(case.has_kernels for case in cases))
        recipe = parts.recipe_of(cases[0], self.toolchain, flags)
        built = self.compiler.program(key, source, flags, recipe)
        if built.failure:
            around = self._around_failure(cases, built.failure)
            return replace(around, settled={i: self._located(s) for i, s in around.settled.items()})
        alike = _by_half_built_ins(cases, built.half_built_ins)
        if len(alike) > 1:
            return sum(map(self.build, alike.values()), Unit())
        library = built.folder / parts.LIBRARY
        found, ids = str(library) if library.exists() else "", tuple(case.id for case in cases)
        return Unit((Program(str(built.program), ids, architectures, found, any(alike)),))

    def _programs_with(self, ids: Sequence[str]) -> Iterator[Program]:
        units = map(self._unit_once, dict.fromkeys(self.corpus.cases[i].unit for i in ids))
        return (p for unit in units for p in unit.programs if not set(ids).isdisjoint(p.case_ids))

    def _located(self, settled: Settled) -> Settled:
        """Members of a family share their lines, so a probe's labels name cases and not files."""

        def origin(kind: str, name: str, line: int) -> str:
            if helper := self.corpus.helpers.get(name) if kind == "helper" else None:
                return f"{helper.path}:{helper.line + line - 1}"
            case = self.corpus.cases.get(name)
            return case.place.origin(line) if case else f"{name}:{line}"

        return replace(settled, output=messages.with_origins(settled.output, origin))

    def _around_failure(self, cases: Sequence[Case], failure: str) -> Unit:
        found = self.target.survey
        # A wrapper that does not fit this shim's types is left out. Nothing is then altered there.
        if unfit := messages.errors_by_piece(failure, "altered"):
            for name in unfit:
                self._alterable.pop(name, None)
            return self.build(cases)
        settled = self._unlinked(cases, failure) or self._convicted(cases, failure)
        if settled := settled or self._with_broken_headers(cases):
            return Unit(settled=settled) + self.build([c for c in cases if c.id not in settled])
        if len(cases) == 1:
            verdict = ruled_out.after_failing(cases[0], failure, found)
            return Unit(settled={cases[0].id: self._names.explained(cases[0], verdict)})
        # A mention is no proof, so each suspect gets a trial of its own.
        mentioned = messages.mentioned_pieces(failure)
        if suspects := [case for case in cases if case.id in mentioned]:
            others = self.build([case for case in cases if case.id not in mentioned])
            return sum((self.build([case]) for case in suspects), others)
        return self._in_halves(cases)

    def _convicted(self, cases: Sequence[Case], failure: str) -> dict[str, Settled]:
        """An error in a helper comes first, since it causes others in the cases that use it."""
        found = self.target.survey
        in_helpers = messages.errors_by_piece(failure, "helper")
        in_cases = messages.errors_by_piece(failure)
        # An error in a template may lie with just one of its users, so these go to trial.
        broken = {
            n: e for n, e in in_helpers.items() if "template" not in self.corpus.helpers[n].code
        }
        settled = {}
        for case in cases:
            suspect = broken if len(cases) > 1 else in_helpers
            if helper := next((name for name in case.helpers if name in suspect), ""):
                settled[case.id] = ruled_out.after_failing(case, suspect[helper], found, helper)
            elif case.id in in_cases and in_helpers.keys().isdisjoint(case.helpers):
                line = messages.first_faulty_line(failure, case.id)
                verdict = ruled_out.after_error_at(case, line, in_cases[case.id], found)
                settled[case.id] = self._names.explained(case, verdict)
        return settled

    def _unlinked(self, cases: Sequence[Case], failure: str) -> dict[str, Settled]:
        undefined = messages.undefined_in_kernels(failure)
        settled: dict[str, Settled] = {}
        for number, case in enumerate(cases, start=1):
            if symbol := undefined.get(number):
                reason = f"its kernel needs {symbol}, which nothing defines"
                verdict = Verdict.UNLINKED if is_device_area(case.area) else Verdict.BLOCKED
                found = Settled(verdict, reason, f"undefined symbol: {symbol}")
                settled[case.id] = self._names.explained(case, found)
        return settled

    def _with_broken_headers(self, cases: Sequence[Case]) -> dict[str, Settled]:
        """An error in a header names no case, and halving would build each of them in turn."""
        settled: dict[str, Settled] = {}
        for header in sorted({header for case in cases for header in case.headers}):
            source = f"#include <hip/hip_runtime.h>\n#include <{header}>\n"
            if failure := self.compiler.object_file(source, functools.partial(str, source)).failure:
                verdict = ruled_out.after_broken_header(header, failure)
                settled |= {case.id: verdict for case in cases if header in case.headers}
        return settled

    def _in_halves(self, cases: Sequence[Case]) -> Unit:
        middle = len(cases) // 2
        return self.build(cases[:middle]) + self.build(cases[middle:])

    def _architectures(self, case: Case) -> tuple[str, ...]:
        own, table = self.toolchain.architectures, self.toolchain.definition.architectures
        if table is None or case.architectures is None:
            return own
        spare = next((name for name in table.spare if name not in own), table.spare[0])
        return (spare,) if case.architectures == "foreign" else tuple(dict.fromkeys((*own, spare)))

    def _target(self) -> Target:
        toolchain, definition = self.toolchain, self.toolchain.definition
        driver = driver_variables(self.compiler)
        found = survey(self.compiler)
        drivers = [file_digest(Path(path)) for path in driver.values()]
        shim = Shim(
            name=definition.name,
            hip_version=".".join(map(str, hip_version(found.constants))),
            architectures=toolchain.architectures,
            compiler=toolchain.compiler_version,
            optimisation=_optimisation(toolchain),
            library=toolchain.library.name if toolchain.library else "",
            library_hash=toolchain.library_hash,
            headers_hash=toolchain.headers_hash,
            build_hash=digest(toolchain.settings_hash, found.files_hash, *drivers)[:16],
            model=definition.model,
            emulated=bool(driver),
            cannot_show=definition.driver.cannot_show if definition.driver else "",
            macros=found.macros,
        )
        devices, hints = definition.devices, definition.hints
        return Target(shim, found, definition.kernels, devices, hints, toolchain.env, driver)


def _by_half_built_ins(
    cases: Sequence[Case], of_kernels: Mapping[str, list[str]]
) -> dict[frozenset[str], list[Case]]:
    """A driver that lacks one refuses the whole program, so only like cases share a program.

    A case that is not about fp16 gets no excuse if its shim uses fp16 all the same.
    """
    needed: dict[int, frozenset[str]] = defaultdict(frozenset)
    for kernel, built_ins in of_kernels.items():
        for number in messages.case_numbers(kernel):
            needed[number] |= frozenset(built_ins)
    alike = defaultdict(list)
    for number, case in enumerate(cases, start=1):
        alike[needed[number] if _FP16_HEADER in case.headers else frozenset()].append(case)
    return alike


def _optimisation(toolchain: Toolchain) -> str:
    """hipcc and nvcc also take flags from variables, after their own."""
    appended = (os.environ.get(name, "") for name in _FLAG_VARIABLES)
    given = [*toolchain.compile, *toolchain.optimisation_flags(has_kernels=True)]
    flags = re.findall(r"(?<!\S)-O\w*", " ".join([*given, *appended]))
    return flags[-1] if flags else ""
