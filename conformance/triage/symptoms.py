"""What a fault looks like from outside. Faults with one symptom are likely to have one cause."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from conformance.corpus import conditions, cpp, expectations
from conformance.corpus.model import Case
from conformance.corpus.sweeps import mistakes
from conformance.corpus.sweeps.answers import SUCCESSES
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, DEATHS, Verdict
from conformance.records.wording import is_wrong_status

_MOST_QUOTED = 110
# Line numbers, addresses and thread ids differ between sightings of one fault.
_VARYING = re.compile(r"\b(?:0x[0-9a-f]+|\d[\d.]*)\b")
_QUOTED = re.compile(r"'[^']*'")
_THROWN = re.compile(r"^.*(?:terminate called|Assertion ).*$", re.MULTILINE)
_ROUNDING = re.compile(r"_r[zud]\Z")
_OF_ANOTHER_FORM = re.compile(r"(_spt|Async|WithFlags|_sync|_system|_block|D8|D16|D32)+\Z")
_OF_ANOTHER_TYPE = re.compile(r"\A(__)?u?(?!hip)(\w+?)(f|ll|(?<=[a-z]{3})\dd?f?)?\Z")


class Symptom(NamedTuple):
    words: str
    """What follows the names of the functions in a title."""
    among: str = ""
    """Which functions are likely to share the code at fault. Empty for all."""


class Symptoms:
    def __init__(self, run: Run, cases: Mapping[str, Case]) -> None:
        self._cases = cases
        self._works_with: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for result in run.results:
            if result.verdict is Verdict.PASS and result.effect and not result.edge:
                self._works_with[result.function].update(result.conditions.items())

    def of(self, fault: Result) -> Symptom:
        """For a fault that is the function's own."""
        if fault.verdict in ABSENT:
            is_undeclared = fault.verdict is Verdict.UNDECLARED
            where = "not in the headers" if is_undeclared else "declared, but not defined"
            return Symptom(where, fault.area)
        if fault.verdict is Verdict.BUILD_ERROR:
            return Symptom(f"the compiler says: {_steady(_QUOTED.sub('X', fault.reason))}")
        if fault.verdict is Verdict.UNSUPPORTED:
            return Symptom("the answer is that it is not supported", fault.area)
        if fault.verdict in DEATHS:
            return self._death(fault)
        return self._wrong_code(fault) if is_wrong_status(fault) else self._wrong_result(fault)

    def _death(self, fault: Result) -> Symptom:
        how = "never ends" if fault.verdict is Verdict.TIMEOUT else f"dies ({_steady(fault.got)})"
        if thrown := _THROWN.search(fault.output):
            return Symptom(f"a call {how} after printing: {_steady(thrown[0])}")
        if argument := self._bad_argument(fault):
            return Symptom(f"a call with {argument} {how}")
        return Symptom(f"a call {how}", _family(fault.function))

    def _wrong_code(self, fault: Result) -> Symptom:
        is_accepted = fault.got in SUCCESSES.values()
        answer = "is accepted" if is_accepted else f"gives the wrong status {fault.got}"
        if argument := self._bad_argument(fault):
            return Symptom(f"a call with {argument} {answer}")
        if fault.misuse:
            return Symptom(f"an invalid call {answer}")
        is_refused = fault.expected in SUCCESSES.values()
        words = (
            f"a valid call gives {fault.got}" if is_refused else f"a call that must fail {answer}"
        )
        return Symptom(words, _family(fault.function))

    def _wrong_result(self, fault: Result) -> Symptom:
        """Functions of one area that only fail under one condition tend to share their code."""
        if _ROUNDING.search(fault.function):
            return Symptom("a result is rounded in the wrong way", fault.area)
        works = self._works_with.get(fault.function, set())
        varied = {name for name, _ in works} - {conditions.TYPE, conditions.FLAGS}
        telling = [c for c in sorted(fault.conditions.items()) if c[0] in varied and c not in works]
        if not telling:
            return Symptom("a wrong result", _family(fault.function))
        when = " and ".join(conditions.in_words(*condition) for condition in telling)
        return Symptom(f"a wrong result when {when}", fault.area)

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


def _family(function: str) -> str:
    """The name that its forms for other streams, scopes and types share."""
    return _OF_ANOTHER_TYPE.sub(r"\2", _OF_ANOTHER_FORM.sub("", function))


def _steady(text: str) -> str:
    return _VARYING.sub("N", " ".join(text.split()))[:_MOST_QUOTED]
