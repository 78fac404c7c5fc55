"""Check the cases against the corpus's rules. Exits 1 on a problem."""

from argparse import Namespace

from conformance.corpus.decisions import undecided
from conformance.corpus.formatting import reformatted
from conformance.corpus.lint import lint
from conformance.corpus.load import load_corpus
from conformance.run.flags import Flags, of_a_run, switch
from conformance.support import files
from conformance.support.cache import Cache
from conformance.support.data_files import CASES
from conformance.support.errors import FAILED, PASSED
from conformance.support.text import counted

FLAGS: Flags = {
    **of_a_run("--cases"),
    "--format-code": switch("first run clang-format on your own cases, or else on the suite's"),
}


def command(given: Namespace) -> int:
    for folder in (given.case_folders or [CASES]) if given.format_code else []:
        for path, text in reformatted(folder).items():
            files.write_atomically(path, text)
            print(f"formatted {path}")
    corpus = load_corpus(given.case_folders, Cache())
    problems = lint(corpus)
    print(*problems, f"{len(corpus.cases)} cases, {counted(len(problems), 'problem')}", sep="\n")
    if not given.case_folders and (edited := undecided(corpus)):
        print(f"{counted(len(edited), 'edit')} to record: see `hip-conformance revise`")
    return FAILED if problems else PASSED
