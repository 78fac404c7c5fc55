"""What the published runs say about the suite's own cases."""

from msgspec import Struct

from conformance.corpus.model import Corpus
from conformance.results.load import load_run, published_runs
from conformance.results.references import current_references, reference_answers, stood_in_for
from conformance.results.review import review
from conformance.results.score import confirmed_cases
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.data_files import BASELINES, PACKAGE, TABLES


class Evidence(Struct, frozen=True):
    confirmed: frozenset[str]
    """The cases that a real shim has passed."""
    stood_in_for: int
    """How many `consensus` cases only one of the references has passed."""


def published_evidence(corpus: Corpus, cache: Cache) -> Evidence:
    """It is cached, since reading every published run would be most of a small report's time."""

    def read() -> Evidence:
        runs = (review(load_run(path), corpus).current for path in published_runs())
        answers = reference_answers(current_references(corpus))
        return Evidence(confirmed_cases(runs), stood_in_for(corpus.cases.values(), answers))

    shipped = (case for case in corpus.cases.values() if case.is_shipped)
    cases = [(c.id, c.fingerprint, c.expectations, c.basis) for c in shipped]
    code = [*PACKAGE.glob("results/*.py"), *PACKAGE.glob("records/*.py")]
    inputs = [*published_runs(), *BASELINES.glob("*.toml"), TABLES / "references.toml", *code]
    key = digest("evidence", corpus.judge, cases, [file_digest(path) for path in sorted(inputs)])
    return cache.value(key, Evidence, read)
