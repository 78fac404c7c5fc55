"""Write the comparison table: a page, Markdown, CSV, badges and one JUnit file."""

from argparse import Namespace
from pathlib import Path

from conformance.corpus.load import load_corpus
from conformance.report.outputs import junit_files, junit_names, read_runs, report_files
from conformance.results.load import own_or_published
from conformance.run.flags import Flags, of_a_run, value, values
from conformance.support import files
from conformance.support.cache import Cache

FLAGS: Flags = {
    "runs": value("RUN", "run files, or the harness's JUnit XML", Path, nargs="+"),
    "--out": value("DIR", "the folder to write into", Path, required=True),
    "--baseline": values("FILE", "triage for the run of this name, or in this position", Path),
    "--manual": value("URL", "link the page to the manual"),
    **of_a_run("--cases"),
}


def command(given: Namespace) -> None:
    runs = [*map(own_or_published, given.runs)]
    read = read_runs(runs)
    made = report_files(
        read, load_corpus(given.case_folders, Cache()), given.baseline, given.manual
    )
    for name in [*made, *junit_names(read)]:
        files.check_apart(given.out / name, [*runs, *given.baseline])
    for name, text in made.items():
        files.write_atomically(given.out / name, text)
    for name, part in junit_files(read):
        files.write_atomically(given.out / name, part)
        part.clear()  # Before the next is made.
    print(f"wrote the page {given.out / 'index.html'}, to be opened in a browser")
