"""Holds what a project uses against one run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import msgspec

from conformance.api.device.model import is_device_area
from conformance.check import names
from conformance.check.profile import covers
from conformance.check.usage import Site, Usage, Use
from conformance.corpus import capabilities
from conformance.results.gate import UNTRIED
from conformance.results.model import Result, Run
from conformance.results.triage import Elsewhere
from conformance.text import counted
from conformance.verdicts import ABSENT, FAULTS, Verdict


class Outlook(StrEnum):
    """The worst comes first."""

    BLOCKED = "blocked"
    AT_RISK = "at risk"
    NOT_MEASURED = "not measured"
    CLEAR = "no known obstacle"


@dataclass(frozen=True)
class Finding:
    outlook: Outlook
    subject: str
    case: str
    what: str
    sites: tuple[Site, ...]
    named_code: str = ""
    """The code at fault, if the project names it."""
    further_cases: int = 0

    @property
    def is_blocking(self) -> bool:
        return self.outlook is Outlook.BLOCKED

    @property
    def detail(self) -> str:
        named = f"; the project names {self.named_code}" if self.named_code else ""
        more = f" (and {counted(self.further_cases, 'more case')})" if self.further_cases else ""
        return f"{self.what}{named}{more}"

    @property
    def line(self) -> str:
        return f"{self.outlook}: {self.case or self.subject}: {self.detail}"


@dataclass(frozen=True)
class Assessment:
    outlook: Outlook
    findings: list[Finding]


def assess(usage: Usage, run: Run, elsewhere: Mapping[str, Elsewhere] | None = None) -> Assessment:
    """`elsewhere` has the faults that are not charged to the shim. They block nothing."""
    elsewhere = elsewhere or {}
    run = msgspec.structs.replace(
        run, results=tuple(_as_charged(r, elsewhere) for r in run.results)
    )
    by_function = defaultdict(list)
    for result in run.results:
        if result.basis != "unspecified":
            by_function[result.function].append(result)
    findings = [*_behaviours(usage, run), *_missing_constants(usage, run)]
    for name, use in usage.uses.items():
        if use.kind != "constant":
            findings += _subject(name, use, by_function[name], usage, run)
    findings = [_at_most_a_risk(f) if f.case in elsewhere else f for f in findings]
    findings = _one_of_each(sorted(findings, key=_rank))
    return Assessment(findings[0].outlook if findings else Outlook.CLEAR, findings)


def _as_charged(result: Result, elsewhere: Mapping[str, Elsewhere]) -> Result:
    """A fault that was traced to something else says nothing of the shim."""
    where = elsewhere.get(result.id, Elsewhere.UNTRACED)
    if where is Elsewhere.UNTRACED:
        return result
    reason = f"went wrong through the {where}, not the shim"
    return msgspec.structs.replace(result, verdict=Verdict.SKIPPED, reason=reason, blocked_by="")


def _at_most_a_risk(finding: Finding) -> Finding:
    if finding.outlook is Outlook.NOT_MEASURED:
        return finding
    return replace(
        finding, outlook=Outlook.AT_RISK, what=f"{finding.what} (not traced to the shim)"
    )


def _subject(name: str, use: Use, own: list[Result], usage: Usage, run: Run) -> Iterator[Finding]:
    sites = tuple(use.sites)
    absent = [result for result in own if result.verdict in ABSENT]
    faults = [r for r in own if r.verdict in FAULTS and r.verdict is not Verdict.BLOCKED]
    for result in [result for result in absent if result.is_presence] or faults:
        # How a shim behaves with no device says nothing of its ordinary use.
        applies = not run.no_device or result.verdict is Verdict.BUILD_ERROR
        stops = result.verdict in ABSENT or (applies and _is_ordinary(result, usage))
        stops = stops and not _is_one_use_of_several(result, own)
        outlook = Outlook.BLOCKED if stops and not use.is_optional else Outlook.AT_RISK
        yield _finding(outlook, result, sites, usage)
    if faults:
        return
    for victim in (r for r in run.results if r.charged_blocker == name):
        what = f"{name} fails within it: {victim.summary}"
        yield Finding(Outlook.AT_RISK, name, victim.id, what, sites)
    cases = [result for result in own if not result.is_presence]
    # A function may have no effect to see, as freeing an event has none.
    telling = [result for result in cases if result.effect and not result.edge] or cases
    if any(result.verdict is Verdict.PASS for result in telling):
        return
    if lacking := [r for r in telling if r.lacks in capabilities.needed_by([name], [name])]:
        outlook = Outlook.AT_RISK if use.is_optional else Outlook.BLOCKED
        yield Finding(outlook, name, lacking[0].id, lacking[0].reason, sites)
    else:
        why = telling[0].summary if telling else "the run has no case of its behaviour"
        yield Finding(Outlook.NOT_MEASURED, name, telling[0].id if telling else "", why, sites)


def _is_one_use_of_several(fault: Result, own: list[Result]) -> bool:
    """Nothing says which overload of a device name the project calls, and another one works."""
    passes = (result for result in own if result.verdict is Verdict.PASS and not result.edge)
    is_about_presence = fault.verdict in ABSENT or not fault.effect
    return is_device_area(fault.area) and any(is_about_presence or one.effect for one in passes)


def _is_ordinary(result: Result, usage: Usage) -> bool:
    """Nothing says that a project depends on a flag that it never names, or on one behaviour of a
    function where its profile lists others."""
    if any(behaviour.startswith(f"{result.function}/") for behaviour in usage.behaviours):
        return False
    flags = names.constants().intersection(result.id.split("/"))
    is_foreign = usage.shows_constants and not flags <= usage.uses.keys()
    return not (result.edge or is_foreign or result.verdict is Verdict.FLAKY)


def _behaviours(usage: Usage, run: Run) -> Iterator[Finding]:
    for behaviour in usage.behaviours:
        results = [result for result in run.results if covers(behaviour, result.id)]
        subject = behaviour.partition("/")[0]
        sites = tuple(usage.uses[subject].sites) if subject in usage.uses else ()
        tried = [r for r in results if r.verdict not in (*UNTRIED, Verdict.BLOCKED)]
        for result in (result for result in tried if result.verdict in FAULTS):
            outlook = Outlook.AT_RISK if result.verdict is Verdict.FLAKY else Outlook.BLOCKED
            yield _finding(outlook, result, sites, usage)
        if not tried:
            why = results[0].summary if results else "the run does not have this case"
            yield Finding(Outlook.NOT_MEASURED, subject, behaviour, why, sites)


def _missing_constants(usage: Usage, run: Run) -> Iterator[Finding]:
    """A case that could not be built says which name the headers lack."""
    for result in run.results:
        use = usage.uses.get(result.missing_name)
        if use and use.kind == "constant":
            what = "not in the headers, so code that names it without a guard does not compile"
            yield Finding(Outlook.BLOCKED, result.missing_name, result.id, what, tuple(use.sites))


def _finding(outlook: Outlook, result: Result, sites: tuple[Site, ...], usage: Usage) -> Finding:
    codes = re.findall(r"\w+", f"{result.expected} {result.got}")
    named = (c for c in codes if c in usage.uses and re.match("hipError|HIPRTC_ERROR", c))
    what = f"{result.verdict}: {result.summary}"
    return Finding(outlook, result.function, result.id, what, sites, next(named, ""))


def _rank(finding: Finding) -> tuple[int, bool, str]:
    return list(Outlook).index(finding.outlook), not finding.named_code, finding.subject


def _one_of_each(findings: list[Finding]) -> list[Finding]:
    """For each subject and outlook, the first finding, which counts the others."""
    groups: dict[tuple[str, Outlook, str], dict[str, Finding]] = defaultdict(dict)
    listed = set()
    for finding in findings:
        if (finding.subject, finding.case) not in listed:
            listed.add((finding.subject, finding.case))
            code = finding.named_code if finding.outlook is Outlook.AT_RISK else ""
            groups[finding.subject, finding.outlook, code][finding.case] = finding
    firsts = ((next(iter(group.values())), len(group) - 1) for group in groups.values())
    return [replace(first, further_cases=others) for first, others in firsts]
