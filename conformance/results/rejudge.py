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
        blocked = (corpus.cases.get(result.id) for result in run.results if result.blocked_by)
        self._with_a_blocked_basic_case = {case.function for case in blocked if case and case.basic}
        self._blame = Blame(corpus, self._judged)

    def is_possible(self, case: Case) -> bool:
        """Of attempts that disagreed, only one is kept whole."""
        result = self._results.get(case.id)
        if result is None or result.attempts or result.fingerprint != case.fingerprint:
            return False
        return bool(stored.events_of(result, case.calls))

    def __call__(self, case: Case) -> Result:
        old, new = self._results[case.id], self._blame(self._judged(case))
        # The run does not keep the attempt that convicted a blocker, whose crash may wander.
        if (
            new.is_fault
            and not new.blocked_by
            and old.blocked_by in self._with_a_blocked_basic_case
        ):
            new = replace(new, verdict=old.verdict, blocked_by=old.blocked_by, reason=old.reason)
        return replace(new, measured=old.measured)

    def _judged(self, case: Case) -> Judged:
        result = self._results.get(case.id) or result_of(case, Verdict.SKIPPED)
        if not self.is_possible(case):
            return Judged(result)
        return self._judge.of_events(case, stored.events_of(result, case.calls), result.output)
