"""Records whether an edit changed what cases do, or only how they are written."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.corpus.revisions import PROBE, Piece, read_revisions, write_revisions
from conformance.support.cache import Cache
from conformance.support.errors import UserError, suggestion


def undecided(corpus: Corpus) -> list[str]:
    """The shipped pieces that are new or edited, but for the cases that use another of them."""
    recorded = read_revisions()
    edited = {name for name, piece in corpus.pieces.items() if recorded.get(name) != piece}
    return sorted(name for name in edited if edited.isdisjoint(_used_by(name, corpus)))


def keep_revisions(patterns: Collection[str], cache: Cache) -> list[str]:
    """A case's hash rests on the revisions of what it uses, so those are recorded first."""
    kept = []
    for are_cases in (False, True):
        corpus, recorded = load_corpus(cache=cache), read_revisions()
        for name in _named(patterns, corpus):
            now = corpus.pieces[name]
            if (name in corpus.cases) is are_cases and recorded.get(name) != now:
                recorded[name] = Piece(recorded.get(name, now).revision, now.hash)
                kept.append(name)
        _write(recorded, corpus)
    return kept


def raise_revisions(patterns: Collection[str], cache: Cache) -> list[str]:
    """With those of all the cases that use one of the pieces."""
    corpus, recorded = load_corpus(cache=cache), read_revisions()
    named = {n for n in _named(patterns, corpus) if recorded.get(n) != corpus.pieces[n]}
    raised = [name for name in corpus.pieces if named & {name, *_used_by(name, corpus)}]
    _write(recorded | {name: corpus.pieces[name] for name in raised}, corpus)
    return raised


def _named(patterns: Collection[str], corpus: Corpus) -> list[str]:
    found = []
    for pattern in patterns:
        if not (own := [name for name in corpus.pieces if fnmatchcase(name, pattern)]):
            fix = suggestion(pattern, corpus.pieces)
            raise UserError(f"there is no case or helper {pattern!r}", fix)
        found += own
    return found


def _used_by(name: str, corpus: Corpus) -> tuple[str, ...]:
    return (PROBE, *corpus.cases[name].helpers) if name in corpus.cases else ()


def _write(recorded: dict[str, Piece], corpus: Corpus) -> None:
    write_revisions((name, piece) for name, piece in recorded.items() if name in corpus.pieces)
