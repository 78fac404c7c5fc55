"""Write a run's faults into a baseline, keeping the reasons that it holds."""

from argparse import Namespace
from pathlib import Path

from conformance.corpus.load import listing, load_corpus
from conformance.results.baseline_update import write_baseline
from conformance.results.load import load_run
from conformance.run.flags import Flags, of_a_run, value
from conformance.support import files
from conformance.support.cache import Cache
from conformance.support.text import counted
from conformance.triage.causes import causes_of

FLAGS: Flags = {
    "run": value("RUN", "a run file", Path),
    "--out": value("FILE", "the baseline; default: %(default)s", Path, Path("baseline.toml")),
    **of_a_run("--cases"),
}


def command(given: Namespace) -> None:
    files.check_apart(given.out, [given.run])
    stored, corpus = load_run(given.run), load_corpus(given.case_folders, Cache())
    causes = causes_of(stored, corpus.cases)
    likely = {fault.id: cause.title for cause in causes for fault in cause.faults}
    update = write_baseline(stored, given.out, likely, frozenset(listing(corpus)))
    counts = f"{len(update.added)} added, {len(update.repinned)} changed"
    print(f"wrote {given.out}: {counts}, {len(update.removed)} removed")
    if update.lost:
        print(f"lost coverage, now accepted: {counted(len(update.lost), 'case')}")
