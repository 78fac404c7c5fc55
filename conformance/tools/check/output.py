"""The answer, as text, Markdown or JSON."""

import json
from collections.abc import Sequence

from conformance.profiles.findings import Assessment, Finding, Outlook
from conformance.profiles.usage import Usage
from conformance.records.labels import described
from conformance.records.model import Run
from conformance.support.text import counted, markdown, markdown_table, one_line

CHECK_FORMAT = 1

_MOST_IN_A_HEADLINE = 3
_MOST_RISKS = 5
_INVALID_CALLS = "Wrong answers to invalid calls are left out. --invalid-calls lists them."
_ONLY_TRACED = (
    "A trace shows the calls that its runs made. It does not show what kernels do, or what only has"
    " to compile. Give the source too for those."
)

Answers = Sequence[tuple[Run, Assessment]]


def as_text(usage: Usage, answers: Answers) -> str:
    lines = [one_line(f"{described(run)}: {_headline(answer)}") for run, answer in answers]
    lines += [""] * bool(answers) + _found(usage)
    for run, answer in answers:
        if details := [*_finding_lines(run, answer), *map(_note, answer.notes)]:
            lines += ["", one_line(f"On {described(run)}:")]
            lines += (f"  {one_line(line)}" for line in details)
    if any(answer.invalid_calls for _, answer in answers):
        lines += ["", _INVALID_CALLS]
    if usage.unresolved:
        lines += ["", "Not resolved, so not checked:"]
        lines += (f"  {one_line(line)}" for line in _unresolved(usage))
    return "\n".join(lines)


def as_markdown(usage: Usage, answers: Answers) -> str:
    blocks = []
    if answers:
        rows = [(described(run), _headline(answer)) for run, answer in answers]
        blocks.append(markdown_table(["Run", "Outlook"], rows))
    blocks.append(markdown(" ".join(_found(usage))))
    for run, answer in (pair for pair in answers if pair[1].findings or pair[1].notes):
        found = [_row(finding.outlook, finding) for finding in answer.findings]
        found += [_row("note", note) for note in answer.notes]
        blocks.append(f"### {markdown(described(run))}")
        blocks.append(markdown_table(["Outlook", "Where", "Case", "What happens"], found))
    if any(answer.invalid_calls for _, answer in answers):
        blocks.append(markdown(_INVALID_CALLS))
    if usage.unresolved:
        blocks.append("### Not resolved, so not checked")
        blocks.append("\n".join(f"- {markdown(line)}" for line in _unresolved(usage)))
    return "\n\n".join(blocks)


def as_json(usage: Usage, answers: Answers) -> str:
    document = {
        "format": CHECK_FORMAT,
        "files": usage.files,
        "uses": {
            name: {"kind": use.kind, "count": use.count, "sites": [vars(s) for s in use.sites]}
            for name, use in sorted(usage.uses.items())
            if use.kind != "construct"
        },
        "constructs": usage.named("construct"),
        "traced": usage.is_traced,
        "unresolved": [vars(site) | {"what": what} for site, what in usage.unresolved],
        "runs": [
            {
                "shim": run.shim.name,
                "measured": described(run),
                "outlook": answer.outlook,
                "findings": [*map(_as_object, answer.findings)],
                "notes": [*map(_as_object, answer.notes)],
                "invalid_calls": answer.invalid_calls,
            }
            for run, answer in answers
        ],
    }
    return json.dumps(document, indent=1)


def _as_object(finding: Finding) -> dict[str, object]:
    return vars(finding) | {"sites": [vars(site) for site in finding.sites]}


def _headline(answer: Assessment) -> str:
    worst = (finding for finding in answer.findings if finding.outlook is answer.outlook)
    subjects = list(dict.fromkeys(finding.subject for finding in worst))
    more = len(subjects) - _MOST_IN_A_HEADLINE
    named = ", ".join(subjects[:_MOST_IN_A_HEADLINE]) + f" and {more} more" * (more > 0)
    return f"{answer.outlook} ({named})" if named else answer.outlook


def _row(outlook: str, finding: Finding) -> tuple[str, str, str, str]:
    what = "; ".join(filter(None, [finding.detail, finding.proviso]))
    return outlook, _where(finding), finding.case or finding.subject, what


def _note(note: Finding) -> str:
    return f"note: {note.case}: {note.what}; {note.proviso}"


def _found(usage: Usage) -> list[str]:
    where = f" in {counted(usage.files, 'file')}" if usage.files else ""
    if not usage.has_hip:
        return [f"No HIP was found{where}."]
    functions = counted(len(usage.named("function")), "function")
    headers = counted(len(usage.named("header")), "header")
    constants = counted(len(usage.named("constant")), "code or flag", "codes or flags")
    is_blind = usage.is_traced and not usage.shows_constructs
    return [f"Uses {functions}, {headers} and {constants}{where}.", *[_ONLY_TRACED] * is_blind]


def _finding_lines(run: Run, answer: Assessment) -> list[str]:
    """A run without a device measured no behaviour, which one line says as well as fifty."""
    unmeasured = [f for f in answer.findings if run.no_device and f.what == "needs a device"]
    shown = [f for f in answer.findings if f not in unmeasured]
    unlikely = [f for f in shown if f.outlook is Outlook.AT_RISK][_MOST_RISKS:]
    lines = [f"{_where(f)}: {f.line}".removeprefix(": ") for f in shown if f not in unlikely]
    if unlikely:
        named = ", ".join(dict.fromkeys(f.subject for f in unlikely))
        lines.append(
            f"{counted(len(unlikely), 'less likely risk')}, in full in other formats: {named}"
        )
    return lines + [f"not measured: {len(unmeasured)} more, which need a device"] * bool(unmeasured)


def _where(finding: Finding) -> str:
    return str(finding.sites[0]) if finding.sites else ""


def _unresolved(usage: Usage) -> list[str]:
    lines = [f"{site}: {what}" for site, what in usage.unresolved]
    more = usage.unresolved_count - len(lines)
    return [*lines, f"and {more} more"] if more else lines
