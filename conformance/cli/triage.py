"""Group a run's faults by likely cause, and say what to fix first."""

from argparse import Namespace
from pathlib import Path

from conformance.corpus.load import load_corpus
from conformance.profiles.profile import read_profile, shipped_profiles
from conformance.records.labels import described
from conformance.results.attribution import not_the_shims, our_baselines
from conformance.results.baseline import read_baseline
from conformance.results.gate import why_inconclusive
from conformance.results.load import load_run, own_or_published
from conformance.results.review import Reviewed, review
from conformance.run.flags import Flags, of_a_run, value, values, within
from conformance.support.cache import Cache
from conformance.support.errors import NOTHING_CONCLUDED, PASSED
from conformance.support.text import counted, markdown, one_line
from conformance.triage import output
from conformance.triage.causes import Cause
from conformance.triage.ranking import triage

_USUAL_TOP = 10

FLAGS: Flags = {
    "run": value("RUN", "a run file, or the name of a published run", Path),
    "--top": value("N", "how many causes; 0 is all; default: 10, for JSON all", within(int, 0)),
    "--baseline": value("FILE", "group by its reasons, and leave out what it traces away", Path),
    "--workload": values("NAME|FILE", "rank for these; default: the shipped ones"),
    "--format": {"choices": ["text", "markdown", "json"], "default": "text"},
    **of_a_run("--cases"),
}


def command(given: Namespace) -> int:
    stored, corpus = load_run(own_or_published(given.run)), load_corpus(given.case_folders, Cache())
    known = read_baseline(given.baseline) if given.baseline else our_baselines([stored])[0]
    workloads = [*map(read_profile, given.workload)] if given.workload else shipped_profiles()
    reviewed = review(stored, corpus)
    elsewhere = not_the_shims(reviewed.run, known)
    run, outdated = reviewed.as_evidence, reviewed.outdated
    causes = triage(run, corpus.cases, workloads, elsewhere, outdated, known)
    if given.format == "json":
        print(output.as_json(causes[: given.top or None]))
    else:
        shown = causes[: (_USUAL_TOP if given.top is None else given.top) or None]
        heading = _heading(reviewed, causes, len(shown))
        if given.format == "markdown":
            blocks = [*map(markdown, heading), output.as_markdown(shown) if shown else ""]
        else:
            blocks = [
                "\n".join(map(one_line, heading)),
                output.as_text(shown, known, str(given.run)),
            ]
        print("\n\n".join(filter(None, blocks)))
    return NOTHING_CONCLUDED if why_inconclusive(stored) else PASSED


def _heading(reviewed: Reviewed, causes: list[Cause], shown: int) -> list[str]:
    faults = counted(sum(len(cause.faults) for cause in causes), "fault")
    found = f"{faults}, with {counted(len(causes), 'likely cause')}" if causes else "No fault"
    rest = f". These are the first {shown}; --top 0 lists all" * (shown < len(causes))
    lines = [described(reviewed.run), f"{found}{rest}."]
    if reviewed.outdated:
        lines.append(f"Left out: {counted(len(reviewed.outdated), 'result')} of changed cases.")
    if doubt := why_inconclusive(reviewed.run):
        lines.append(f"Faults may be missing: {doubt}.")
    return lines
