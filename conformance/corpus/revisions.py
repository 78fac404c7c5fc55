"""Ties each piece of source to a revision, which is all that a stored result is bound to.

`data/revisions.tsv` has the hash that each piece had when someone last decided on it. A piece that
has been edited since counts as changed, until an edit is recorded as keeping its behaviour.
"""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from conformance.support import files
from conformance.support.data_files import DATA

REVISIONS_FILE = DATA / "revisions.tsv"
PROBE = "probe"
"""The piece that every case shares: the probe's runtime, and the code that rewrites cases."""


class Piece(Struct, frozen=True):
    """A case, a helper or the probe."""

    revision: str
    hash: str
    """Of its own source, and of the revisions of the pieces that it uses."""


class Revisions:
    def __init__(self, recorded: dict[str, Piece]) -> None:
        self._recorded = recorded
        self.pieces: dict[str, Piece] = {}
        """Those that have been asked for, as they are now."""

    def of(self, name: str, source_hash: str) -> str:
        known = self._recorded.get(name)
        is_decided = known and known.hash == source_hash
        self.pieces[name] = known if known and is_decided else Piece(source_hash, source_hash)
        return self.pieces[name].revision


def read_revisions(path: Path = REVISIONS_FILE) -> dict[str, Piece]:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines()[1:])
    return {name: Piece(revision, source_hash) for name, revision, source_hash in rows}


def write_revisions(pieces: Iterable[tuple[str, Piece]], path: Path = REVISIONS_FILE) -> None:
    rows = sorted(f"{name}\t{piece.revision}\t{piece.hash}\n" for name, piece in pieces)
    files.write_atomically(path, "".join(["piece\trevision\thash\n", *rows]))
