"""Sorts the results of a stored run into current and outdated ones."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from conformance.corpus.capabilities import HALVES
from conformance.corpus.load import listing
from conformance.corpus.model import Case, Corpus
from conformance.records.model import EXECUTION, Result, Run
from conformance.records.verdicts import ABSENT, FAULTS, Verdict
from conformance.results.migrate import with_misuse, with_revisions
from conformance.results.rejudge import Rejudge

_WITHOUT_EXPECTATIONS = ABSENT | {Verdict.SKIPPED, Verdict.BUILD_ERROR}


@dataclass(frozen=True)
class Reviewed:
    run: Run
    """With today's verdict and today's words for each result that is current."""
    outdated: frozenset[str] = frozenset()
    """Their cases have changed since."""
    unmeasured: frozenset[str] = frozenset()
    """The ids of today's suite for which it has no result."""

    @property
    def current(self) -> Run:
        return replace(
            self.run, results=tuple(r for r in self.run.results if r.id not in self.outdated)
        )

    @property
    def as_evidence(self) -> Run:
        """An outdated pass shows nothing, but an outdated fault is still the last that is known."""
        kept = (r for r in self.run.results if r.id not in self.outdated or r.verdict in FAULTS)
        return replace(self.run, results=tuple(kept))

    def of_correct_programs(self, cases: Mapping[str, Case]) -> "Reviewed":
        run = replace(self.run, results=tuple(r for r in self.run.results if not r.misuse))
        unmeasured = (i for i in self.unmeasured if i not in cases or not cases[i].misuse)
        return Reviewed(run, self.outdated & {r.id for r in run.results}, frozenset(unmeasured))

    def lacking(self, corpus: Corpus) -> list[Case]:
        """Today's cases for which it has no current result."""
        return [corpus.cases[i] for i in self.unmeasured | self.outdated if i in corpus.cases]


def review(run: Run, corpus: Corpus) -> Reviewed:
    """A result whose case is not in `corpus`, as one of a user's own, is left as it is."""
    run = with_misuse(with_revisions(run, corpus), corpus)
    if not any(result.fingerprint for result in run.results):
        return Reviewed(run, frozenset(r.id for r in run.results if r.id in corpus.cases))
    wanted, rejudge = listing(corpus), Rejudge(run, corpus)
    cases = {r.id: corpus.cases[r.id] for r in run.results if r.id in corpus.cases}
    changed = {r.id for r in run.results if r.id in cases and r.expectations != wanted[r.id][1]}
    is_other_judge = bool(run.suite.judge) and run.suite.judge != corpus.judge
    moves_blame = any(cases[case_id].basic for case_id in changed)
    results, outdated = [], set()
    for result in run.results:
        case = cases.get(result.id)
        is_doubted = result.id in changed or is_other_judge or (moves_blame and result.is_fault)
        if case and (is_doubted or case.before) and rejudge.is_possible(case):
            result = rejudge(case)
        if case and not _is_current(result, case):
            outdated.add(result.id)
        if case and case.id not in outdated:
            result = _reworded(result, case)
        elif case and not result.claim:  # The run is a slim one.
            result = replace(result, claim=case.claim, source=case.source)
        results.append(result)
    unmeasured = wanted.keys() - {result.id for result in results}
    return Reviewed(
        replace(run, results=tuple(results)), frozenset(outdated), frozenset(unmeasured)
    )


def still_valid(run: Run, corpus: Corpus) -> list[Result]:
    """The results that a run with today's cases need not repeat. Errors are tried again."""
    known, current = listing(corpus), review(run, corpus).current.results
    return [r for r in current if r.id in known and r.verdict is not Verdict.ERROR]


def _is_current(result: Result, case: Case) -> bool:
    may_lack = ("", EXECUTION, HALVES, *case.requires)
    if result.fingerprint != case.fingerprint or result.lacks not in may_lack:
        return False
    is_settled = result.reason and not result.got and result.verdict is not Verdict.PASS
    never_ran = result.verdict in _WITHOUT_EXPECTATIONS or is_settled
    return result.expectations == case.expectations or (bool(never_ran) and not result.attempts)


def _reworded(result: Result, case: Case) -> Result:
    worded = replace(
        result,
        area=case.area,
        claim=case.claim,
        basis=case.basis,
        source=case.source,
        effect=bool(case.effects or case.standalone),
        edge=case.edge,
        conditions=case.conditions,
        expectations=case.expectations,
    )
    return result if worded == result else worded  # A report holds both for each of its runs.
