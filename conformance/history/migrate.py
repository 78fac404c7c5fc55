"""Gives the results of release 0.1.0 the fields that it did not write."""

import re

from msgspec.structs import replace

from conformance.results.listing import releases
from conformance.results.model import Result, Run

UNKNOWN = "unknown"
"""The fingerprint of a result that was made with cases other than its release's."""


def with_fingerprints(run: Run) -> Run:
    """They come from the release's frozen list."""
    release = releases().get(run.suite.version)
    if release is None or run.suite.ids:
        return run
    listing = release.listing if release.digest == run.suite.digest else {}
    results = (_migrated(r, *listing.get(r.id, (UNKNOWN, UNKNOWN))) for r in run.results)
    return replace(run, results=tuple(results))


def _migrated(result: Result, fingerprint: str, expectations: str) -> Result:
    # That release had the name of a missing constant only in its reason.
    lacking = re.match(r"needs (\w+):", result.reason)
    missing_name = lacking[1] if lacking else ""
    return replace(
        result, fingerprint=fingerprint, expectations=expectations, missing_name=missing_name
    )
