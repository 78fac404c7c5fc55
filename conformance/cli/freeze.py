"""Print the list that a release keeps in data/releases/. Exits 1 if the suite is not fit for one.

It is fit when every edit is recorded, and the two references bear out every `consensus` case.
"""

import sys
from argparse import Namespace

from conformance.corpus.decisions import undecided
from conformance.corpus.load import listing, load_corpus
from conformance.records.listing import Release, format_release
from conformance.results.references import reference_answers, unproven
from conformance.run.flags import (
    Flags,
)
from conformance.support.cache import Cache
from conformance.support.errors import FAILED, PASSED

FLAGS: Flags = {}


def command(_: Namespace) -> int:
    corpus = load_corpus(cache=Cache())
    print(format_release(Release(corpus.digest, listing(corpus))), end="")
    problems = [f"{name}: its edit is not recorded; see `revise`" for name in undecided(corpus)]
    for case_id, (rocm, cuda) in unproven(corpus.cases.values(), reference_answers(corpus)).items():
        problems.append(f"{case_id}: no consensus: ROCm {rocm}, and HIP over CUDA {cuda}")
    sys.stderr.writelines(f"{problem}\n" for problem in problems)
    return FAILED if problems else PASSED
