"""The rules that a case must meet before it may accuse anyone. One small function a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from conformance.api import snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.corpus import cpp, expectations
from conformance.corpus.model import LAUNCH, RELEASES, Case, Corpus
from conformance.corpus.sources import NAMED_SOURCE
from conformance.support.errors import suggestion

_VENDOR_MACRO = re.compile(
    r"__HIP_PLATFORM_\w+|__HIP_CPU_RT__|__CUDA\w*|__NVCC__|__AMDGCN\w*|__gfx\w+|__SPIRV\w*"
    r"|CUDA(RT)?_VERSION|__clang__|CHIP\w+|cuda[A-Z]\w+|cu[A-Z]\w+"
)
_CPP_ONLY = {
    "hipLaunchKernelEx",
    "hipOccupancyMaxPotentialBlockSizeVariableSMem",
    "hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags",
    "hipOccupancyMaxPotentialBlockSizeWithFlags",
}
"""Templates of hip_runtime_api.h that no C function shares a name with, so no snapshot has them."""


def lint(corpus: Corpus) -> list[str]:
    """Every problem, as `file:line: id: problem`."""
    problems = [
        f"{case.place.of(*_named_in(problem))}: {case.id}: {problem}"
        for case in corpus.cases.values()
        for rule in _CASE_RULES
        for problem in rule(case)
    ]
    problems += [
        f"{helper.path}:{helper.line + _lines_before(problem, helper.code)}: {problem}"
        for helper in corpus.helpers.values()
        for rule in (_vendor_names, _dropped_statuses, _unknown_calls)
        for problem in rule(helper.code)
    ]
    return [*problems, *_circular_basic_cases(corpus)]


def _named_in(problem: str) -> list[str]:
    """The observations, functions and macros that a problem is about."""
    return re.findall(r"(?<=')\w+(?=')|\b(?:hip|cu|CU|CHIP|__)\w+", problem)


def _lines_before(problem: str, code: str) -> int:
    named = _named_in(problem)[:1]
    start = next((token.start() for token in cpp.tokens(code) if token[0] in named), 0)
    return code.count("\n", 0, start)


def _metadata(case: Case) -> Iterator[str]:
    for key in ("claim", "source"):
        if not getattr(case, key).strip():
            yield f"'{key}' is empty"
    for name in NAMED_SOURCE.findall(case.source):
        yield f"cases/tables/sources.toml has no source @{name}"
    if case.basis == "consensus" and not ("CUDA" in case.source and "ROCm" in case.source):
        yield "a consensus needs a source for both CUDA and ROCm"


def _subject(case: Case) -> Iterator[str]:
    api = snapshots.functions()
    looks_like_api = re.fullmatch(r"hip(rtc)?[A-Z]\w+(?<!_[xyz])", case.function)
    if case.function in api and case.function not in case.calls:
        yield f"never calls {case.function}"
    elif looks_like_api and case.function not in {
        *api,
        LAUNCH,
        *_CPP_ONLY,
        *device_snapshots.names(),
    }:
        yield f"unknown function {case.function}: {suggestion(case.function, api)}"


def _expectations(case: Case) -> Iterator[str]:
    if case.basis == "unspecified":
        if case.expect or case.basic:
            yield "an unspecified case only observes: it has no 'expect' and is not 'basic'"
        if not case.observes:
            yield "observes nothing"
        return
    for name in sorted(set(case.observes) - {*case.expect, *case.reports}):
        yield f"observes '{name}' but expects nothing of it"
    for name, expression in case.observes.items():
        if not cpp.names(expression) - {"true", "false", "nullptr"}:
            yield f"'{name}' is a constant, so it cannot fail"
    known = snapshots.newest().status_names()
    for expected in (case.expect, *case.before.values()):
        for code in (code for e in expected.values() for code in expectations.statuses(e)):
            if code not in known:
                yield f"unknown code {code}: {suggestion(code, known)}"


def _code(case: Case) -> Iterator[str]:
    code = case.whole_code
    yield from _unknown_calls(code)
    if case.standalone:
        return
    yield from _vendor_names(code)
    yield from _dropped_statuses(code)
    if re.search(r"# (include|define|undef) ", " ".join(token[0] for token in cpp.tokens(code))):
        yield "#include and #define would leak into other cases: use 'headers' or a helper"


def _basic(case: Case) -> Iterator[str]:
    if case.basic and (case.needs not in ("device", "nothing") or case.since != "0" or case.edge):
        yield "a basic case is ordinary use that applies to every shim with a device"


def _masks(case: Case) -> Iterator[str]:
    for name, value in case.env.items():
        if re.search("VISIBLE_DEVICES|AFFINITY_MASK|DEVICE_ORDINAL", name) and value not in (
            "",
            "-1",
        ):
            yield f"{name}={value} could widen a scheduler's mask: use 'visible'"


_CASE_RULES = (_metadata, _subject, _expectations, _code, _basic, _masks)


def _vendor_names(code: str) -> Iterator[str]:
    for name in sorted(filter(_VENDOR_MACRO.fullmatch, cpp.names(code))):
        yield f"vendor branch on {name}: report what happens, and let the expectation judge"


def _unknown_calls(code: str) -> Iterator[str]:
    for name in sorted({name[0] for name, _, _ in cpp.calls(code)} - _known_names()):
        if re.match(r"hip(rtc)?[A-Z]", name):
            yield f"unknown function {name}: {suggestion(name, snapshots.functions())}"


@cache
def _known_names() -> frozenset[str]:
    return snapshots.newest().names() | {LAUNCH, *device_snapshots.names()}


def _dropped_statuses(code: str) -> Iterator[str]:
    for name, _, _ in cpp.calls(code):
        starts_statement = code[: name.start()].rstrip()[-1:] in ("", ";", "{", "}")
        if starts_statement and name[0] in snapshots.functions():
            yield f"drops the status of {name[0]}: use REQUIRE, OBSERVE or (void)"


def _circular_basic_cases(corpus: Corpus) -> Iterator[str]:
    """Two functions whose basic cases lean on each other could not be told apart."""
    leans_on: dict[str, set[str]] = defaultdict(set)
    for case in corpus.cases.values():
        if case.basic:
            leans_on[case.function] |= set(case.calls) - {case.function} - _cleaning_up(case)
    for case in (case for case in corpus.cases.values() if case.basic):
        for other in sorted(leans_on[case.function].intersection(case.calls)):
            if case.function in leans_on.get(other, ()) and case.function < other:
                yield f"{case.place.of()}: basic cases lean on each other: {case.function}, {other}"


def _cleaning_up(case: Case) -> set[str]:
    """A release after the last observation cannot spoil it, so the case does not lean on it."""
    earlier = cpp.names(case.code.rpartition("OBSERVE(")[0])
    return {name for name in case.calls if RELEASES.search(name) and name not in earlier}
