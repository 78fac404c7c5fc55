"""Record whether edits changed what cases do. Without options, list those not yet recorded.

A piece is the id of a case, the name of a helper, or `probe`. It may hold a *.
"""

from argparse import Namespace

from conformance.corpus.decisions import keep_revisions, raise_revisions, undecided
from conformance.corpus.load import load_corpus
from conformance.run.flags import Flags, value
from conformance.support.cache import Cache
from conformance.support.text import counted

FLAGS: Flags = {
    "--same": value("PIECE", "these behave as before, so results stay current", nargs="+"),
    "--changed": value("PIECE", "these do something else, which outdates results", nargs="+"),
}


def command(given: Namespace) -> None:
    cache = Cache()
    if given.changed:
        print(f"{counted(len(raise_revisions(given.changed, cache)), 'new revision')}")
    if given.same:
        print(f"{counted(len(keep_revisions(given.same, cache)), 'revision')} kept")
    for name in undecided(load_corpus(cache=cache)):
        print(f"not recorded: {name}")
