"""Gives the results of earlier releases what those did not write."""

import re

from msgspec.structs import replace

from conformance.corpus import fingerprints
from conformance.corpus.model import Case, Corpus
from conformance.corpus.revisions import PROBE
from conformance.records.listing import releases
from conformance.records.model import Result, Run
from conformance.records.verdicts import Verdict

UNKNOWN = "unknown"
"""The fingerprint of a result that was made with cases other than its release's."""

_PROBE_OF_0_2_0 = 1
_TOO_NEW = re.compile(r"applies from HIP |added after HIP |right only for the HIP version ")
_NEEDS = re.compile(r"needs (\w+), which the shim need not have")


def with_version_codes(run: Run) -> Run:
    """Up to 0.2.0, only a result's reason said that the shim's old version excused it."""
    if any(result.measured for result in run.results):
        return run
    too_new = {r.function for r in run.results if not r.owed and _TOO_NEW.search(r.reason)}

    def coded(result: Result) -> Result:
        needed = _NEEDS.match(result.reason)
        is_excused = needed[1] in too_new if needed else _TOO_NEW.search(result.reason)
        applies = result.verdict in (Verdict.PASS, Verdict.SKIPPED) or not result.owed
        return replace(result, excused_by_version=True) if is_excused and applies else result

    return replace(run, results=tuple(coded(r) if r.reason else r for r in run.results))


def with_misuse(run: Run, corpus: Corpus) -> Run:
    """Up to 0.2.0, no result said that its case is of misuse."""
    cases = corpus.cases
    unmarked = {r.id for r in run.results if r.id in cases and r.misuse != cases[r.id].misuse}
    results = (replace(r, misuse=not r.misuse) if r.id in unmarked else r for r in run.results)
    return replace(run, results=tuple(results))


def with_revisions(run: Run, corpus: Corpus) -> Run:
    """The first revision of each shipped case is its fingerprint in 0.2.0, so those need none."""
    release = releases().get(run.suite.version)
    if release and not run.suite.ids:  # Release 0.1.0 wrote no fingerprints.
        listing = release.listing if release.digest == run.suite.digest else {}
        results = (_of_0_1_0(r, *listing.get(r.id, (UNKNOWN, UNKNOWN))) for r in run.results)
    else:
        results = (_of_an_own_case(result, corpus) for result in run.results)
    return replace(run, results=tuple(results))


def _of_0_1_0(result: Result, fingerprint: str, expectations: str) -> Result:
    # That release had the name of a missing constant only in its reason.
    lacking = re.match(r"needs (\w+):", result.reason)
    missing_name = lacking[1] if lacking else ""
    return replace(
        result, fingerprint=fingerprint, expectations=expectations, missing_name=missing_name
    )


def _of_an_own_case(result: Result, corpus: Corpus) -> Result:
    case = corpus.cases.get(result.id)
    if case is None or case.is_shipped or result.fingerprint != _as_in_0_2_0(case, corpus):
        return result
    return replace(result, fingerprint=case.fingerprint)


def _as_in_0_2_0(case: Case, corpus: Corpus) -> str:
    """The fingerprint that the case had then, if nothing that it uses has a later revision."""
    if corpus.pieces[PROBE].revision != str(_PROBE_OF_0_2_0):
        return UNKNOWN
    of_code, is_unspecified = fingerprints.of_code, case.basis == "unspecified"
    helpers = [corpus.pieces[name].revision for name in case.helpers]
    built: list[object] = [case.headers, case.architectures, case.standalone]
    built += [case.cmake.split(), case.since]
    if case.defines or case.builds_alone:
        built += [case.defines, [*map(of_code, case.parts)], case.linked_as, case.relocatable]
    alone = case.alone or is_unspecified or case.changes_environment
    run = [case.needs, alone, case.seconds, case.visible, sorted(case.env.items())]
    code = [of_code(case.globals), of_code(case.code), helpers]
    return fingerprints.short(_PROBE_OF_0_2_0, code, built, run, is_unspecified)
