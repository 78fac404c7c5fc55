"""Moves a fault to the helper function that caused it."""

import threading
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from conformance.corpus.model import Case, Corpus
from conformance.judge.judge import Judged
from conformance.records.model import Result
from conformance.records.verdicts import FAULTS, Verdict


class Blame:
    def __init__(self, corpus: Corpus, try_alone: Callable[[Case], Judged]) -> None:
        """Basic cases are tried as they are needed, so no selection changes a verdict."""
        self._try_alone = try_alone
        self._basic: dict[str, list[Case]] = defaultdict(list)
        for case in corpus.cases.values():
            if case.basic:
                self._basic[case.function].append(case)
        self._tried: dict[str, Judged] = {}
        self._locks = {c.id: threading.Lock() for cases in self._basic.values() for c in cases}

    def vouch(self, judged: Judged) -> None:
        """A basic case that has passed need not be tried again."""
        if judged.result.verdict is Verdict.PASS and judged.result.id in self._locks:
            self._tried.setdefault(judged.result.id, judged)

    def __call__(self, judged: Judged, within: tuple[str, ...] = ()) -> Result:
        """`within` has the cases whose blame is being settled, which ends any circle."""
        within = (*within, judged.result.id)
        for function in judged.leaned_on:
            for basic in (c for c in self._basic.get(function, ()) if c.id not in within):
                verdict = self(self._judged(basic), within).verdict
                if verdict in FAULTS and verdict is not Verdict.BLOCKED:
                    if function == judged.result.function and judged.if_its_own:
                        return judged.if_its_own
                    reason = f"blocked by {function}, which fails {basic.id}"
                    return replace(
                        judged.result, verdict=Verdict.BLOCKED, blocked_by=function, reason=reason
                    )
        return judged.result

    def _judged(self, basic: Case) -> Judged:
        with self._locks[basic.id]:
            if basic.id not in self._tried:
                self._tried[basic.id] = self._try_alone(basic)
        return self._tried[basic.id]
