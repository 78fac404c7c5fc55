"""Holds what a project uses against one run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from conformance.corpus.model import Case
from conformance.profiles.evidence import Evidence
from conformance.profiles.findings import Assessment, Finding, Outlook
from conformance.profiles.meeting import Meeting
from conformance.profiles.platforms import platform_findings
from conformance.profiles.profile import covers
from conformance.profiles.subjects import Subject, compiled_calls, finding_at
from conformance.profiles.usage import Usage
from conformance.records.model import Run
from conformance.records.verdicts import FAULTS, UNTRIED, Verdict
from conformance.records.wording import in_words
from conformance.results.attribution import Elsewhere

__all__ = ["Assessment", "Finding", "Outlook", "assess"]


def assess(
    usage: Usage,
    run: Run,
    elsewhere: Mapping[str, Elsewhere] | None = None,
    cases: Mapping[str, Case] | None = None,
    invalid_calls: bool = False,
) -> Assessment:
    """`elsewhere` has the faults that are not charged to the shim. They block nothing.

    With `invalid_calls`, a wrong answer to one is a risk to any project that uses the function.
    """
    found, meeting = Evidence(run, elsewhere or {}, cases or {}), Meeting(usage)
    relied_on = list(_behaviours(usage, found))
    findings = [*_missing_constants(usage, found), *platform_findings(usage, found)]
    for subject, (site, what) in usage.gaps.items():
        findings.append(Finding(Outlook.NOT_MEASURED, subject, "", what, (site,)))
    for name in (*usage.named("header"), *usage.named("function")):
        findings += Subject(name, usage, meeting, found).findings()
    listed = {finding.case for finding in relied_on if finding.outlook is Outlook.BLOCKED}
    findings = [*relied_on, *(finding for finding in findings if finding.case not in listed)]
    harmless = {finding.case: finding for finding in findings if finding.outlook is Outlook.CLEAR}
    results = (result for result in run.results if result.id in harmless)
    invalid = [harmless.pop(r.id) for r in results if found.is_about_an_invalid_call(r)]
    findings = [finding for finding in findings if finding.outlook is not Outlook.CLEAR]
    if invalid_calls:
        findings += (replace(finding, outlook=Outlook.AT_RISK) for finding in invalid)
    # What the compiler said is certain, so it comes first, and stands for what a run says of it.
    certain = [
        Finding(Outlook.BLOCKED, o.subject, "", o.what, tuple(sites))
        for o, sites in usage.obstacles.items()
    ]
    explained = {finding.subject for finding in certain}
    others = (finding for finding in findings if finding.subject not in explained)
    findings = certain + _one_of_each(sorted(others, key=lambda one: _rank(one, usage)))
    outlook = findings[0].outlook if findings else Outlook.CLEAR
    blocking = {finding.subject for finding in findings if finding.is_blocking}
    notes = [note for note in harmless.values() if note.subject not in blocking]
    return Assessment(outlook, findings, notes, 0 if invalid_calls else len(invalid))


def _behaviours(usage: Usage, found: Evidence) -> Iterator[Finding]:
    for behaviour in usage.behaviours:
        results = [found.as_charged(r) for r in found.run.results if covers(behaviour, r.id)]
        subject = behaviour.partition("/")[0]
        sites = tuple(usage.uses[subject].sites) if subject in usage.uses else ()
        tried = [r for r in results if r.verdict not in (*UNTRIED, Verdict.BLOCKED)]
        for result in (result for result in tried if result.verdict in FAULTS):
            only_if = " and ".join(found.doubts_about(result))
            what = f"{result.verdict}: {in_words(result)}"
            code = next((c for c in found.expected_codes(result) if c in usage.uses), "")
            outlook = Outlook.AT_RISK if only_if else Outlook.BLOCKED
            yield Finding(outlook, result.function, result.id, what, sites, code, only_if=only_if)
        if not tried:
            why = in_words(results[0]) if results else "the run does not have this case"
            yield Finding(Outlook.NOT_MEASURED, subject, behaviour, why, sites)


def _missing_constants(usage: Usage, found: Evidence) -> Iterator[Finding]:
    """A case that could not be built says which name the headers lack."""
    for result in found.run.results:
        use = usage.uses.get(result.missing_name)
        if use and use.kind == "constant" and (calls := compiled_calls(use, found)):
            what = f"the headers lack {result.missing_name}, so code that names it does not compile"
            yield finding_at([(c, []) for c in calls], result.missing_name, result.id, what, use)


def _rank(finding: Finding, usage: Usage) -> tuple[int, bool, int, int, str]:
    """A risk is likelier the less is open about it, and the more the project uses its subject."""
    uses = usage.uses[finding.subject].count if finding.subject in usage.uses else 0
    outlook = list(Outlook).index(finding.outlook)
    return outlook, not finding.named_code, finding.open_questions, -uses, finding.subject


def _one_of_each(findings: list[Finding]) -> list[Finding]:
    """For each subject, outlook and proviso, the first finding, which counts the others.

    What blocks a project says all that it needs to know of that subject.
    """
    groups: dict[tuple[str, ...], dict[str, Finding]] = defaultdict(dict)
    listed, blocking = set(), {finding.subject for finding in findings if finding.is_blocking}
    for finding in findings:
        is_moot = finding.subject in blocking and not finding.is_blocking
        if (finding.subject, finding.case) not in listed and not is_moot:
            listed.add((finding.subject, finding.case))
            code = finding.named_code if finding.outlook is Outlook.AT_RISK else ""
            groups[finding.subject, finding.outlook, code, finding.only_if][finding.case] = finding
    firsts = ((next(iter(group.values())), len(group) - 1) for group in groups.values())
    return [replace(first, further_cases=others) for first, others in firsts]
