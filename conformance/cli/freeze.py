from conformance.cache import Cache
from conformance.corpus.load import listing, load_corpus
from conformance.results.listing import Release, format_release


def command() -> None:
    """Print the suite's ids and fingerprints, as a release keeps them in data/releases/."""
    corpus = load_corpus(cache=Cache())
    print(format_release(Release(corpus.digest, listing(corpus))), end="")
