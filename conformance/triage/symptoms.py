"""What a fault looks like from outside. Faults with one symptom are likely to have one cause."""

import re
from collections import defaultdict
from collections.abc import Mapping

from conformance.corpus import conditions, cpp, expectations
from conformance.corpus.model import Case
from conformance.corpus.sweeps import mistakes
from conformance.corpus.sweeps.answers import SUCCESSES
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, DEATHS, Verdict

_MOST_QUOTED = 110
# Line numbers, addresses and thread ids differ between sightings of one fault.
_VARYING = re.compile(r"\b(?:0x[0-9a-f]+|\d[\d.]*)\b")
_THROWN = re.compile(r"^.*(?:terminate called|Assertion ).*$", re.MULTILINE)


class Symptoms:
    def __init__(self, run: Run, cases: Mapping[str, Case]) -> None:
        self._cases = cases
        self._absent = {r.function: r for r in run.results if r.is_presence and r.verdict in ABSENT}
        self._works_with: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for result in run.results:
            if result.verdict is Verdict.PASS and result.effect and not result.edge:
                self._works_with[result.function].update(result.conditions.items())

    def of(self, fault: Result) -> str:
        """A sentence, for a fault that is the function's own."""
        if fault.verdict in ABSENT:
            return self._absence(fault)
        if fault.verdict is Verdict.BUILD_ERROR:
            return f"The compiler says: {_steady(fault.reason)}"
        if fault.verdict is Verdict.UNSUPPORTED:
            return f"{fault.function} answers that it is not supported"
        if fault.verdict is Verdict.FLAKY:
            return f"{fault.function} goes wrong only now and then"
        if fault.verdict in DEATHS:
            return self._death(fault)
        if expectations.STATUS_NAME.fullmatch(fault.got):
            return self._wrong_code(fault)
        return self._wrong_result(fault)

    def _absence(self, fault: Result) -> str:
        is_undeclared = fault.verdict is Verdict.UNDECLARED
        kind = fault.conditions.get(conditions.TYPE)
        if is_undeclared and kind and self._works_with.get(fault.function):
            return f"Overloads for {kind} are not in the headers"
        is_whole = fault.function in self._absent or not self._works_with.get(fault.function)
        what = fault.function if is_whole else f"A form of {fault.function}"
        return f"{what} is {'not in the headers' if is_undeclared else 'declared, but not defined'}"

    def _death(self, fault: Result) -> str:
        how = "never ends" if fault.verdict is Verdict.TIMEOUT else f"dies ({_steady(fault.got)})"
        if thrown := _THROWN.search(fault.output):
            return f"A call {how} after printing: {_steady(thrown[0])}"
        if argument := self._bad_argument(fault):
            return f"A call with {argument} {how}"
        return f"{fault.function} {how}"

    def _wrong_code(self, fault: Result) -> str:
        answer = "succeeds" if fault.got in SUCCESSES.values() else f"gives {fault.got}"
        if argument := self._bad_argument(fault):
            return f"A call with {argument} {answer}, where {fault.expected} is expected"
        if fault.expected in SUCCESSES.values():
            return f"A valid use of {fault.function} gives {fault.got}"
        return f"An invalid call {answer}, where {fault.expected} is expected"

    def _wrong_result(self, fault: Result) -> str:
        """Functions of one area that only fail under one condition tend to share their code."""
        works = self._works_with.get(fault.function, set())
        varied = {name for name, _ in works} - {conditions.TYPE}
        telling = [c for c in sorted(fault.conditions.items()) if c[0] in varied and c not in works]
        if not telling:
            return f"{fault.function} gives a wrong result"
        when = " and ".join(conditions.in_words(*condition) for condition in telling)
        return f"A function of the area {fault.area} gives a wrong result when {when}"

    def _bad_argument(self, fault: Result) -> str:
        case = self._cases.get(fault.id)
        if case is None or not case.edge:
            return ""
        if case.control:
            return mistakes.kind_in_words(case.name.rpartition("/")[2])
        refused = (name for name, one in case.expect.items() if expectations.demands_failure(one))
        calls = (cpp.names(case.observes.get(name, "")) for name in refused)
        passes_null = any({case.function, "nullptr"} <= names for names in calls)
        return mistakes.kind_in_words("null") if passes_null else ""


def _steady(text: str) -> str:
    return _VARYING.sub("N", " ".join(text.split()))[:_MOST_QUOTED]
