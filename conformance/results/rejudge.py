"""Judges stored observations again, by today's expectations. It needs no shim and no device."""

from msgspec.structs import replace

from conformance.api.model import parse_version
from conformance.corpus.model import Case, Corpus
from conformance.judge import stored
from conformance.judge.blame import Blame
from conformance.judge.judge import Judge, Judged, result_of
from conformance.records.model import Result, Run
from conformance.records.verdicts import Verdict


class Rejudge:
    def __init__(self, run: Run, corpus: Corpus) -> None:
        version, executes = parse_version(run.shim.hip_version), not run.no_execution
        self._judge = Judge({}, version, executes, run.shim.lacking)
        self._results = {result.id: result for result in run.results}
        self._unsteady = _unsteady_functions(run, corpus)
        self._blame = Blame(corpus, self._judged)

    def is_possible(self, case: Case) -> bool:
        """Of attempts that disagreed, only one is kept whole."""
        result = self._results.get(case.id)
        if result is None or result.attempts or result.fingerprint != case.fingerprint:
            return False
        return bool(stored.events_of(result, case.calls))

    def __call__(self, case: Case) -> Result:
        old, new = self._results[case.id], self._blame(self._judged(case))
        suspects = {case.function, old.blocked_by, new.blocked_by}
        has_moved = old.is_fault and new.is_fault and old.blocked_by != new.blocked_by
        # The run does not keep the attempt by which it laid the blame, so its word stands.
        if has_moved and suspects & self._unsteady:
            new = replace(new, verdict=old.verdict, blocked_by=old.blocked_by, reason=old.reason)
        return replace(new, measured=old.measured)

    def _judged(self, case: Case) -> Judged:
        result = self._results.get(case.id) or result_of(case, Verdict.SKIPPED)
        if not self.is_possible(case):
            return Judged(result)
        return self._judge.of_events(case, stored.events_of(result, case.calls), result.output)


def _unsteady_functions(run: Run, corpus: Corpus) -> set[str]:
    """Those with a basic case whose result may not be what another attempt gave."""
    blamed = {result.reason.rpartition(" which fails ")[2] for result in run.results}
    basic = (r for r in run.results if r.id in corpus.cases and corpus.cases[r.id].basic)
    return {
        r.function
        for r in basic
        if r.attempts or r.blocked_by or (r.id in blamed and not r.is_fault)
    }
