"""Print the list that a release keeps in data/releases/. Exits 1 if the suite is not fit for one.

It is fit when every edit is recorded, the two references bear out every `consensus` case, and
`settle` has written what they say of the generated cases.
"""

import sys
from argparse import Namespace

from conformance.corpus.decisions import undecided
from conformance.corpus.load import listing, load_corpus
from conformance.corpus.sweeps.answers import ANSWERS_FILE, shipped_answers
from conformance.corpus.sweeps.settling import format_answers, settled
from conformance.records.listing import Release, format_release
from conformance.results.references import current_references, reference_answers, unproven
from conformance.run.flags import Flags
from conformance.support.cache import Cache
from conformance.support.errors import FAILED, PASSED

FLAGS: Flags = {}


def command(_: Namespace) -> int:
    corpus = load_corpus(cache=Cache())
    print(format_release(Release(corpus.digest, listing(corpus))), end="")
    problems = [f"{name}: its edit is not recorded; see `revise`" for name in undecided(corpus)]
    runs = current_references(corpus)
    for case_id, (rocm, cuda) in unproven(corpus.cases.values(), reference_answers(runs)).items():
        problems.append(f"{case_id}: no consensus: ROCm {rocm}, and HIP over CUDA {cuda}")
    generated = [case for case in corpus.cases.values() if case.made_from]
    results = [{result.id: result for result in run.results} for run in runs.values()]
    if any(case.id not in own for case in generated for own in results):
        problems.append("a reference has no current result of some generated cases")
    elif ANSWERS_FILE.read_text("utf-8") != format_answers(
        settled(generated, shipped_answers(), *results)
    ):
        problems.append(f"{ANSWERS_FILE.name} is not what `settle` gives for the references")
    sys.stderr.writelines(f"{problem}\n" for problem in problems)
    return FAILED if problems else PASSED
