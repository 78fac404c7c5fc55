"""The list of ids that a whole run has. Each release keeps its own frozen, with fingerprints."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from conformance.records.model import Run
from conformance.support.cache import digest
from conformance.support.data_files import RELEASES

Listing = Mapping[str, tuple[str, str]]
"""For each id, the fingerprints of what is run and of what is expected."""


@dataclass(frozen=True)
class Release:
    digest: str
    listing: Listing


def ids_digest(ids: Iterable[str]) -> str:
    return digest(sorted(ids))[:12]


def has_every_id(run: Run) -> bool:
    """Whatever its heading says, a run is whole only with a result for each id of its suite."""
    ids = {result.id for result in run.results}
    if run.suite.ids:
        return ids_digest(ids) == run.suite.ids
    release = releases().get(run.suite.version)
    return release is None or ids >= release.listing.keys()


@cache
def releases() -> dict[str, Release]:
    found = {}
    for path in RELEASES.glob("*.tsv"):
        heading, *rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
        found[path.stem] = Release(heading[-1], {row[0]: (row[1], row[2]) for row in rows})
    return found


def format_release(release: Release) -> str:
    rows = ((case_id, *prints) for case_id, prints in sorted(release.listing.items()))
    return "".join("\t".join(row) + "\n" for row in [("suite", "digest", release.digest), *rows])
