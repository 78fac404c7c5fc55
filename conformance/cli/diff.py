"""Show regressions, fixes and new cases. Exits 1 on a regression."""

from argparse import Namespace
from pathlib import Path

from conformance.corpus.load import load_corpus
from conformance.report.diff_text import format_diff
from conformance.results.diff import diff
from conformance.results.gate import why_inconclusive
from conformance.results.load import load_run, own_or_published
from conformance.results.migrate import with_misuse
from conformance.run.flags import Flags, switch, value
from conformance.support.cache import Cache
from conformance.support.errors import FAILED, NOTHING_CONCLUDED, PASSED
from conformance.support.text import counted

FLAGS: Flags = {
    "old": value("OLD", "a run file, or the name of a published run", Path),
    "new": value("NEW", "the same", Path),
    "--format": {"choices": ["text", "markdown"], "default": "text"},
    "--strict": switch("exit 1 on newly exposed faults and new cases' too"),
}


def command(given: Namespace) -> int:
    old, new = given.old, given.new
    corpus = load_corpus(cache=Cache())
    before, after = (with_misuse(load_run(own_or_published(path)), corpus) for path in (old, new))
    found = diff(before, after, corpus.cases)
    doubt, old_doubt = why_inconclusive(after), why_inconclusive(before)
    notes = [f"Nothing can be concluded from {new.name}: {doubt}"] if doubt else []
    if old_doubt:
        notes.append(f"{old.name} cannot show that nothing regressed: {old_doubt}")
    if found.uncompared:
        faults = counted(len(found.uncompared), "fault")
        notes.append(f"{old.name} has no result to compare with {faults} of {new.name}")
    if before.suite != after.suite:
        notes.append("The runs are of different suite versions, so a case itself may have changed")
    if before.shim.name != after.shim.name:
        notes.append(f"The runs are of different shims: {before.shim.name}, {after.shim.name}")
    print(format_diff(found, notes, as_markdown=given.format == "markdown"))
    if doubt or (old_doubt and not found.has_regressed):
        return NOTHING_CONCLUDED
    has_failed = found.has_regressed or (given.strict and (found.exposed or found.uncompared))
    return FAILED if has_failed else PASSED
