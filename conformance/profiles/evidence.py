"""One run, arranged for the question of what it means to a project."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from conformance.api.device.model import is_device_area
from conformance.corpus import expectations
from conformance.corpus.capabilities import HALVES
from conformance.corpus.conditions import BUILD, RELIANCE
from conformance.corpus.model import Case
from conformance.records.model import Result, Run, Value
from conformance.records.verdicts import ABSENT, FAULTS, UNTRIED, Verdict
from conformance.results.attribution import Elsewhere

_CODE = re.compile(r"\b(?:hipError|HIPRTC_ERROR)\w+")
# Valid calls get this, and a program that polls need not name it.
_NOT_READY = "hipErrorNotReady"


class Evidence:
    def __init__(
        self, run: Run, elsewhere: Mapping[str, Elsewhere], cases: Mapping[str, Case]
    ) -> None:
        """`cases` tells what a result does not: the codes that a case which died was to get."""
        self.run, self.elsewhere, self._cases = run, elsewhere, cases
        self._own: dict[str, list[Result]] = defaultdict(list)
        self._victims: dict[str, list[Result]] = defaultdict(list)
        for result in _without_repeats(run.results):
            if result.basis != "unspecified":
                self._own[result.function].append(result)
            if result.charged_blocker and not self._is_anothers(result):
                self._victims[result.charged_blocker].append(result)

    def of(self, subject: str) -> list[Result]:
        return [self.as_charged(result) for result in self._own.get(subject, [])]

    def victims_of(self, function: str) -> list[Result]:
        """The cases of other functions in which it failed."""
        return [r for r in self._victims.get(function, []) if r.function != function]

    def observed(self, case_id: str) -> Mapping[str, Value] | None:
        """Of an unspecified case. Empty if it did not build or died, None if it was not tried."""
        own = (result for result in self.run.results if result.id == case_id)
        return next((r.observed for r in own if r.verdict not in (*UNTRIED, Verdict.BLOCKED)), None)

    def as_charged(self, result: Result) -> Result:
        """A fault of the emulator or of our build says nothing of what a project will meet."""
        if self._is_anothers(result):
            reason = f"went wrong through the {self.elsewhere[result.id]}, not the shim"
            return replace(result, verdict=Verdict.SKIPPED, reason=reason, blocked_by="")
        if result.lacks == HALVES:
            result = replace(result, verdict=Verdict.UNSUPPORTED)
        case = self._cases.get(result.id)
        is_outdated = case and case.conditions != result.conditions
        return replace(result, conditions=case.conditions) if case and is_outdated else result

    def doubts_about(self, fault: Result) -> list[str]:
        """Why it blocks no one."""
        where = self.elsewhere.get(fault.id)
        doubts = {
            "it strikes, as it does now and then": fault.verdict is Verdict.FLAKY,
            "it is the shim's fault (not traced to the shim)": where is Elsewhere.UNTRACED,
            "it runs on this driver, whose fault it is": where is Elsewhere.DRIVER,
        }
        return [words for words, applies in doubts.items() if applies]

    def is_about_an_invalid_call(self, result: Result) -> bool:
        case = self._cases.get(result.id)
        if case:
            is_refused = any(map(expectations.allows_failure, case.expect.values()))
        else:
            is_refused = bool(_CODE.search(result.expected) or "but hipSuccess" in result.expected)
        is_invalid = result.edge and is_refused and _NOT_READY not in self.expected_codes(result)
        return is_invalid or result.misuse

    def expected_codes(self, result: Result) -> list[str]:
        case = self._cases.get(result.id)
        return _CODE.findall(result.expected or str(case.expect if case else ""))

    def _is_anothers(self, result: Result) -> bool:
        return self.elsewhere.get(result.id) in (Elsewhere.EMULATOR, Elsewhere.BUILD)


def _without_repeats(results: Sequence[Result]) -> Iterator[Result]:
    """Another build of a case says something new only if it fails where the usual one passes."""
    passed = {result.id for result in results if result.verdict is Verdict.PASS}
    for result in results:
        build = result.conditions.get(BUILD)
        if not build or (is_fault(result) and result.id.removesuffix(f"/{build}") in passed):
            yield result


def is_fault(result: Result) -> bool:
    """Its own, and whether or not the shim owes it: the project needs it either way."""
    return result.verdict in FAULTS and result.verdict is not Verdict.BLOCKED


def is_ordinary(result: Result) -> bool:
    return not (result.edge or result.is_presence or is_minor(result))


def is_minor(result: Result) -> bool:
    """The call succeeded, and only broke a promise that few programs count on."""
    is_wrong_value = result.verdict is Verdict.FAIL and result.expected != "hipSuccess"
    return is_wrong_value and RELIANCE in result.conditions


def is_wrong_value_in_a_kernel(result: Result) -> bool:
    """Such a case tries many inputs, and fails if one of them comes out wrong."""
    return is_device_area(result.area) and result.verdict is Verdict.FAIL and result.effect


def is_absence(result: Result) -> bool:
    return result.verdict in ABSENT or result.verdict is Verdict.BUILD_ERROR
