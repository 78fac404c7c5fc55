"""The answer, as text, Markdown or JSON."""

import json
from collections.abc import Sequence

from conformance.check.assess import Assessment, Finding
from conformance.check.usage import Usage
from conformance.results.labels import described
from conformance.results.model import Run
from conformance.text import counted, markdown, markdown_table, one_line

CHECK_FORMAT = 1

Answers = Sequence[tuple[Run, Assessment]]


def as_text(usage: Usage, answers: Answers) -> str:
    lines = [_found(usage)]
    for run, answer in answers:
        lines += ["", one_line(f"{described(run)}: {answer.outlook}")]
        lines += (f"  {one_line(line)}" for line in _finding_lines(run, answer))
    if usage.unresolved:
        lines += ["", "Not resolved, so not checked:"]
        lines += (f"  {one_line(line)}" for line in _unresolved(usage))
    return "\n".join(lines)


def as_markdown(usage: Usage, answers: Answers) -> str:
    blocks = [markdown(_found(usage))]
    if answers:
        rows = [(described(run), answer.outlook) for run, answer in answers]
        blocks.append(markdown_table(["Run", "Outlook"], rows))
    for run, answer in (pair for pair in answers if pair[1].findings):
        found = [(f.outlook, _where(f), f.case or f.subject, f.detail) for f in answer.findings]
        blocks.append(f"### {markdown(described(run))}")
        blocks.append(markdown_table(["Outlook", "Where", "Case", "What happens"], found))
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
        },
        "unresolved": [vars(site) | {"what": what} for site, what in usage.unresolved],
        "runs": [
            {
                "shim": run.shim.name,
                "measured": described(run),
                "outlook": answer.outlook,
                "findings": [
                    vars(f) | {"sites": [vars(site) for site in f.sites]} for f in answer.findings
                ],
            }
            for run, answer in answers
        ],
    }
    return json.dumps(document, indent=1)


def _found(usage: Usage) -> str:
    where = f" in {counted(usage.files, 'file')}" if usage.files else ""
    if not usage.uses and not usage.behaviours:
        return f"No HIP was found{where}."
    functions = counted(len(usage.named("function")), "function")
    headers = counted(len(usage.named("header")), "header")
    constants = counted(len(usage.named("constant")), "code or flag", "codes or flags")
    return f"Uses {functions}, {headers} and {constants}{where}."


def _finding_lines(run: Run, answer: Assessment) -> list[str]:
    """A run without a device measured no behaviour, which one line says as well as fifty."""
    unmeasured = [f for f in answer.findings if run.no_device and f.what == "needs a device"]
    shown = [f for f in answer.findings if f not in unmeasured]
    lines = [f"{_where(f)}: {f.line}".removeprefix(": ") for f in shown]
    return lines + [f"not measured: {len(unmeasured)} more, which need a device"] * bool(unmeasured)


def _where(finding: Finding) -> str:
    return str(finding.sites[0]) if finding.sites else ""


def _unresolved(usage: Usage) -> list[str]:
    lines = [f"{site}: {what}" for site, what in usage.unresolved]
    more = usage.unresolved_count - len(lines)
    return [*lines, f"and {more} more"] if more else lines
