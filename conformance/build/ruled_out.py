"""The verdicts of cases that cannot be built, and whose fault that is."""

import re

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.api.model import parse_version
from conformance.api.owed import is_too_new, why_not_owed
from conformance.build import messages
from conformance.build.model import Settled, Survey
from conformance.build.survey import hip_version
from conformance.corpus import cpp
from conformance.corpus.model import Case
from conformance.records.verdicts import ABSENT, Verdict
from conformance.toolchain.model import Toolchain

QUALIFIERS = (
    "__constant__", "__device__", "__forceinline__", "__launch_bounds__", "__managed__",
    "__noinline__", "__restrict__", "__shared__",
)  # fmt: skip
"""Each has cases of its own, so a shim that lacks one blocks the others that use it."""


def before_building(case: Case, survey: Survey, toolchain: Toolchain) -> Settled | None:
    """What the survey and the shim's definition already say about a case."""
    definition = toolchain.definition
    presence = survey.presence
    absent = {n: presence[n] for n in case.calls if n in presence and presence[n].verdict in ABSENT}
    if case.function in absent:
        return absent[case.function]
    if hip_version(survey.constants) < parse_version(case.since) > (0,):
        return Settled(Verdict.SKIPPED, f"applies from HIP {case.since}", excused_by_version=True)
    if (case.has_kernels or case.standalone == "hip") and not definition.kernels:
        return _skipped("the shim runs no kernels")
    if case.architectures and not definition.architectures:
        return _skipped("the shim has no architectures")
    if case.relocatable and definition.builds.relocatable is None:
        return _skipped("the shim's file names no flag for relocatable device code")
    for option in (one for one in case.options if one not in definition.builds.options):
        return _skipped(f"the shim's file names no flags for the option {option}")
    if case.build and toolchain.level is None:
        return _skipped("the shim's file sets the level of optimisation")
    if case.standalone == "cmake" and not definition.cmake_package:
        return _skipped("the shim offers no CMake package called hip")
    for name, lack in absent.items():
        if not lack.owed:
            return excused_for_want_of(name, lack)
    for name, lack in absent.items():
        return Settled(Verdict.BLOCKED, f"{name} is {lack.verdict}", blocked_by=name)
    for header in (*case.headers, *re.findall(r"#include <(hip/.+)>", case.code)):
        if not (toolchain.include / header).is_file():
            return _missing_header(case, header, toolchain)
    return None


def after_failing(case: Case, failure: str, survey: Survey, helper: str = "") -> Settled:
    """`failure` is about this case alone, or about its `helper`."""
    output, cause = failure[: messages.MOST_OUTPUT], messages.first_error(failure)
    missing = messages.missing_names(failure)
    if case.function in missing and case.function not in snapshots.functions():
        return Settled(Verdict.UNDECLARED, "not in the headers", output)
    version = hip_version(survey.constants)
    for name in missing:
        if excuse := why_not_owed(name, version):
            skipped = Settled(Verdict.SKIPPED, f"needs {name}: {excuse}", missing_name=name)
            return replace(skipped, excused_by_version=is_too_new(name, version))
    if case.basis == "unspecified":
        return Settled(Verdict.OBSERVED, f"does not compile: {cause}", output)
    if lacking := _lacking_name(case, missing):
        header = "hiprtc.h" if lacking.lower().startswith("hiprtc") else "hip_runtime_api.h"
        reason = f"needs {lacking}, which is not in the headers"
        return Settled(Verdict.BLOCKED, reason, output, blocked_by=header, missing_name=lacking)
    for name in (name for name in missing if name in QUALIFIERS):
        return Settled(Verdict.BLOCKED, f"{name} is undeclared", output, blocked_by=name)
    if helper:
        return Settled(Verdict.BLOCKED, f"the helper {helper} does not compile: {cause}", output)
    if case.function in messages.names_in_link_errors(failure):
        return Settled(Verdict.UNLINKED, "declared, but not in the library", output)
    return Settled(Verdict.BUILD_ERROR, cause, output)


def after_error_at(case: Case, line: int, failure: str, survey: Survey) -> Settled:
    """An error in a call of another function, whose signature differs here, is that function's."""
    lines = case.whole_code.split("\n")
    settled = replace(after_failing(case, failure, survey), faulty_line=line)
    called = sorted(cpp.names("".join(lines[line - 1 : line])) & snapshots.functions().keys())
    is_about_a_name = bool(messages.missing_names(failure))
    if settled.verdict is not Verdict.BUILD_ERROR or is_about_a_name:
        return settled
    if not called or case.function in called:
        return settled
    reason = f"a call of {called[0]} does not compile: {settled.reason}"
    return replace(settled, verdict=Verdict.BLOCKED, reason=reason, blocked_by=called[0])


def after_broken_header(header: str, failure: str) -> Settled:
    reason = f"{header} does not compile: {messages.first_error(failure)}"
    return Settled(Verdict.BUILD_ERROR, reason, failure[: messages.MOST_OUTPUT])


def excused_for_want_of(name: str, lack: Settled) -> Settled:
    reason = f"needs {name}, which the shim need not have"
    return Settled(Verdict.SKIPPED, reason, excused_by_version=lack.excused_by_version)


def _lacking_name(case: Case, missing: list[str]) -> str:
    """A constant or type that is missing is the header's fault, not that of a function."""
    if case.function.endswith(".h"):
        return ""
    known = snapshots.newest().names()
    # Fields have common names such as `size`, which a slip in the case could leave undeclared too.
    return next((name for name in missing if name.lower().startswith("hip") and name in known), "")


def _missing_header(case: Case, header: str, toolchain: Toolchain) -> Settled:
    name, reason = header.removeprefix("hip/"), f"the shim has no {header}"
    is_a_model = toolchain.implemented is not None
    if case.function == name or (case.function in device_snapshots.names() and not is_a_model):
        return Settled(Verdict.UNDECLARED, reason)
    if is_a_model and name != "hip_runtime_api.h":
        return _skipped(reason)
    return Settled(Verdict.BLOCKED, reason, blocked_by=name)


def _skipped(reason: str) -> Settled:
    return Settled(Verdict.SKIPPED, reason)
