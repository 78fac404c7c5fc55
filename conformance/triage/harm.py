"""How much a fault hurts a program, and how many real programs are likely to meet it."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import cache

from conformance.corpus.conditions import RELIANCE
from conformance.records.model import Result, Run
from conformance.records.verdicts import ABSENT, UNTRIED, Verdict
from conformance.records.wording import is_wrong_status
from conformance.support.data_files import DATA

USAGE_FILE = DATA / "usage.tsv"


class Harm(IntEnum):
    """The worst comes first."""

    WRONG = 0
    LACKING = 1
    AT_AN_EDGE = 2
    OF_MISUSE = 3


HARM_WORDS = {
    Harm.WRONG: "a correct program goes wrong",
    Harm.LACKING: "a correct program is refused",
    Harm.AT_AN_EDGE: "it shows only at an edge",
    Harm.OF_MISUSE: "it shows only after misuse",
}


def harm_of(fault: Result) -> Harm:
    if fault.misuse:
        return Harm.OF_MISUSE
    if fault.edge or RELIANCE in fault.conditions:
        return Harm.AT_AN_EDGE
    says_so = is_wrong_status(fault) or fault.verdict in (*ABSENT, Verdict.BUILD_ERROR)
    return Harm.LACKING if says_so or not fault.got else Harm.WRONG


class Reach:
    def __init__(self, run: Run) -> None:
        self._tried = Counter(r.function for r in run.results if _counts(r))

    def of(self, faults: Iterable[Result]) -> float:
        """The programs that use each function, times the share of its cases that go wrong."""
        failed = Counter(fault.function for fault in faults if _counts(fault))
        return sum(_users().get(name, 0) * n / self._tried[name] for name, n in failed.items())


def _counts(result: Result) -> bool:
    is_tried = result.verdict not in (*UNTRIED, Verdict.BLOCKED, Verdict.OBSERVED)
    is_telling = result.effect or result.verdict is not Verdict.PASS
    return is_tried and is_telling and not result.misuse


@cache
def _users() -> dict[str, int]:
    lines = (line for line in USAGE_FILE.read_text("utf-8").splitlines() if line[0] != "#")
    return {name: int(count) for name, count in map(str.split, lines)}
