"""Holds each use of one function, header or device name against that subject's results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from conformance.api.device.model import is_device_area
from conformance.corpus import capabilities, cpp
from conformance.corpus.conditions import RELIANCE, TYPE
from conformance.profiles import evidence, guards
from conformance.profiles.evidence import Evidence
from conformance.profiles.findings import Finding, Outlook
from conformance.profiles.meeting import Meeting
from conformance.profiles.usage import MOST_SITES, Site, Usage, Use
from conformance.records.model import Result
from conformance.records.verdicts import ABSENT, Verdict
from conformance.records.wording import in_words
from conformance.results.attribution import Elsewhere

_HINTS = (
    "hip*SetCacheConfig", "hip*SetSharedMemConfig", "hipFuncSetAttribute", "hipSetDeviceFlags",
    "hipMemAdvise*", "hipMemPrefetch*", "hipStreamAttachMemAsync", "hipGraphUpload", "hipProfiler*",
    "hipMemPoolTrimTo", "hipDeviceGraphMemTrim", "hipDeviceSetLimit",
)  # fmt: skip


@dataclass(frozen=True)
class Call:
    """A way of using the subject, in a branch that this shim may compile."""

    known: Mapping[str, str]
    sites: list[Site]
    doubts: list[str]
    """Why it may not be compiled."""


def compiled_calls(use: Use, found: Evidence) -> list[Call]:
    calls, sides = [], guards.sides_of(found.run.shim).values()
    for way, sites in use.ways.items():
        if (unsettled := guards.unsettled(way.guards, sides)) is not None:
            doubts = [f"it is built so that {condition} holds" for condition in unsettled]
            calls.append(Call(dict(way.conditions), sites, doubts))
    return calls


def finding_at(
    calls: list[tuple[Call, list[str]]], subject: str, case: str, what: str, use: Use
) -> Finding:
    """Each call comes with its open questions. One that has none blocks the project."""
    optional = ["the project cannot do without it"] * use.is_optional
    asked = [(call, [*questions, *call.doubts, *optional]) for call, questions in calls]
    fewest = min((questions for _, questions in asked), key=len)
    chosen = (call for call, questions in asked if fewest or not questions)
    sites = sorted({s for call in chosen for s in call.sites}, key=lambda s: (s.file, s.line))
    outlook = Outlook.AT_RISK if fewest else Outlook.BLOCKED
    found = Finding(outlook, subject, case, what, tuple(sites[:MOST_SITES]))
    return replace(
        found, only_if=" and ".join(dict.fromkeys(fewest)), open_questions=len({*fewest})
    )


def _is_of_one_situation(fault: Result) -> bool:
    """Its conditions say what goes wrong. A type only says where."""
    return bool(fault.conditions.keys() - {TYPE})


class Subject:
    def __init__(self, name: str, usage: Usage, meeting: Meeting, found: Evidence) -> None:
        self._name, self._usage, self._meeting, self._found = name, usage, meeting, found
        self._use, self._own = usage.uses[name], found.of(name)
        self._calls = compiled_calls(self._use, found)
        ordinary = [result for result in self._own if evidence.is_ordinary(result)]
        # A function may have no effect to see, as freeing an event has none.
        needed = (result for result in ordinary if RELIANCE not in result.conditions)
        self._telling = [result for result in needed if result.effect] or ordinary
        self._passes = [result for result in ordinary if result.verdict is Verdict.PASS]
        self._ever_works = any(result.verdict is Verdict.PASS for result in self._telling)

    def findings(self) -> Iterator[Finding]:
        """A fault that only shows in an invalid call, or that few programs mind, is `CLEAR`."""
        if not self._calls:
            return
        faults = [result for result in self._own if evidence.is_fault(result)]
        if absent := [r for r in faults if r.is_presence and r.verdict in ABSENT]:
            yield self._everywhere(absent[0].id, f"{absent[0].verdict}: {absent[0].summary}")
            return
        if not self._use.is_reached:
            return
        yield from filter(None, map(self._of_fault, faults))
        yield from self._of_victims()
        yield from self._of_what_was_not_run(faults)

    def _of_fault(self, fault: Result) -> Finding | None:
        asked = ((call, self._questions(fault, call)) for call in self._calls)
        met = [(call, questions) for call, questions in asked if questions is not None]
        if not met:
            return None
        what = f"{fault.verdict}: {in_words(fault)}"
        finding = finding_at(met, self._name, fault.id, what, self._use)
        if evidence.is_minor(fault) or self._is_far_fetched(fault):
            return replace(finding, outlook=Outlook.CLEAR)
        if self._found.is_about_an_invalid_call(fault):
            code = self._code_that_matters(fault)
            outlook = Outlook.AT_RISK if code else Outlook.CLEAR
            return replace(finding, outlook=outlook, named_code=code)
        # Nearly any size could be zero, and nearly none is.
        if fault.conditions.get("size") == "zero" and not any("size" in c.known for c, _ in met):
            return replace(finding, outlook=Outlook.CLEAR)
        return finding

    def _questions(self, fault: Result, call: Call) -> list[str] | None:
        """What stands between this call and the fault. None if the call cannot meet it."""
        wanted = {
            k: v for k, v in fault.conditions.items() if k != RELIANCE or evidence.is_minor(fault)
        }
        questions = self._meeting.open_questions(wanted, call.known)
        if self._is_always_wrong(fault):
            questions = []
        elif questions is None or evidence.is_minor(fault):
            return questions
        elif self._found.is_about_an_invalid_call(fault):
            return [*questions, "it makes such an invalid call"]
        elif not (self._is_explained_by_its_conditions(fault) or (fault.edge and questions)):
            questions.append("it uses the function as this case does")
        questions += self._found.doubts_about(fault)
        if self._found.run.no_device and not evidence.is_absence(fault):
            questions.append("it happens with a device too")
        elif evidence.is_wrong_value_in_a_kernel(fault) and not _is_of_one_situation(fault):
            questions.append("its inputs are among those that come out wrong")
        elif fault.verdict is Verdict.UNSUPPORTED and self._is_a_hint(call):
            questions.append("it needs the effect, since it ignores the status")
        if self._relies_on_other_behaviours:
            questions.append("it relies on more of this function than its profile lists")
        return questions

    def _is_far_fetched(self, fault: Result) -> bool:
        """Nothing ties it to the shim or to the project, and the function works otherwise."""
        is_untraced = self._found.elsewhere.get(fault.id) is Elsewhere.UNTRACED
        is_vague = not fault.conditions and not is_device_area(fault.area)
        return is_untraced and is_vague and self._ever_works

    def _is_a_hint(self, call: Call) -> bool:
        """A program computes the same without it, unless it stops at the refusal."""
        return call.known.get("status") == "ignored" and bool(cpp.matching([self._name], _HINTS))

    def _is_always_wrong(self, fault: Result) -> bool:
        """Each overload is a function of its own, and a lone case with conditions shows no more."""
        if self._ever_works or not evidence.is_ordinary(fault) or TYPE in fault.conditions:
            return False
        failed = [result for result in self._telling if evidence.is_fault(result)]
        shared = set(fault.conditions.items()).intersection(*(r.conditions.items() for r in failed))
        has_other_ways = any(not shared <= r.conditions.items() for r in self._telling)
        return not (shared and (self._passes or has_other_ways))

    def _is_explained_by_its_conditions(self, fault: Result) -> bool:
        """No case passes under conditions that agree with the fault's."""
        if fault.edge or fault.conditions.keys() <= {RELIANCE}:
            return False
        is_absence = evidence.is_absence(fault)
        for passed in (one for one in self._passes if one.effect or is_absence or not fault.effect):
            shared = passed.conditions.keys() & fault.conditions.keys()
            if shared and all(passed.conditions[key] == fault.conditions[key] for key in shared):
                return False
        return True

    @property
    def _relies_on_other_behaviours(self) -> bool:
        is_listed = any(one.startswith(f"{self._name}/") for one in self._usage.behaviours)
        return is_listed and self._ever_works

    def _code_that_matters(self, fault: Result) -> str:
        usage = self._usage
        seen = self._use.errors if usage.is_traced else usage.uses.keys()
        return next((code for code in self._found.expected_codes(fault) if code in seen), "")

    def _of_victims(self) -> Iterator[Finding]:
        """It failed where another function was under test, and the project uses both."""
        for victim in self._found.victims_of(self._name) if not self._has_own_fault else []:
            if victim.function in self._usage.uses and evidence.is_ordinary(victim):
                asked = [(call, [f"it uses it as {victim.id} does"]) for call in self._calls]
                what = f"{self._name} fails within it: {in_words(victim)}"
                yield finding_at(asked, self._name, victim.id, what, self._use)

    @property
    def _has_own_fault(self) -> bool:
        return any(map(evidence.is_fault, self._telling))

    def _of_what_was_not_run(self, faults: list[Result]) -> Iterator[Finding]:
        needed = capabilities.needed_by([self._name], [self._name])
        if self._ever_works:
            return
        if own := [r for r in self._telling if r.lacks in needed]:
            yield self._everywhere(own[0].id, own[0].reason)
        elif not any(evidence.is_ordinary(f) and self._of_fault(f) for f in faults):
            untried = [result for result in self._telling if not evidence.is_fault(result)]
            cases = untried or [result for result in self._own if not result.is_presence]
            if not self._telling and any(
                r.verdict is Verdict.PASS or evidence.is_minor(r) for r in cases
            ):
                return
            why = in_words(cases[0]) if cases else "the run has no case of its behaviour"
            finding = self._everywhere(cases[0].id if cases else "", why)
            yield replace(finding, outlook=Outlook.NOT_MEASURED, only_if="")

    def _everywhere(self, case: str, what: str) -> Finding:
        return finding_at([(call, []) for call in self._calls], self._name, case, what, self._use)
