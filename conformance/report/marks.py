"""How each verdict and standing looks. The sign tells them apart without colour."""

from typing import NamedTuple

from conformance.results.score import STANDING_MEANINGS, Standing
from conformance.results.triage import ELSEWHERE_MEANINGS, Elsewhere
from conformance.verdicts import MEANINGS, Verdict


class Mark(NamedTuple):
    sign: str
    tone: str
    meaning: str


_LOOKS: dict[Verdict | Standing | Elsewhere, tuple[str, str]] = {
    Standing.CONFORMS: ("✓", "good"),
    Verdict.PASS: ("✓", "good"),
    Verdict.FAIL: ("✗", "bad"),
    Verdict.CRASH: ("‼", "bad"),
    Verdict.TIMEOUT: ("∞", "bad"),
    Verdict.BUILD_ERROR: ("≠", "bad"),
    Standing.BLOCKS: ("⊣", "bad"),
    Verdict.UNSUPPORTED: ("⊘", "lacking"),
    Verdict.UNDECLARED: ("∅", "lacking"),
    Verdict.UNLINKED: ("⊖", "lacking"),
    Verdict.FLAKY: ("≈", "lacking"),
    Standing.LINKS: ("○", "plain"),
    Standing.ANSWERS: ("◐", "plain"),
    Verdict.OBSERVED: ("◇", "plain"),
    Verdict.BLOCKED: ("⊢", "unmeasured"),
    Elsewhere.EMULATOR: ("△", "unmeasured"),
    Elsewhere.DRIVER: ("▽", "unmeasured"),
    Elsewhere.BUILD: ("□", "unmeasured"),
    Elsewhere.UNTRACED: ("¿", "unmeasured"),
    Standing.UNTESTED: ("?", "unmeasured"),
    Verdict.SKIPPED: ("»", "unmeasured"),
    Verdict.ERROR: ("!", "unmeasured"),
    Standing.OUTDATED: ("↺", "unmeasured"),
    Standing.PARTIAL: ("◔", "unmeasured"),
    Standing.NOT_MEASURED: ("·", "unmeasured"),
}
_MEANINGS = {
    str(name): text
    for meanings in (MEANINGS, STANDING_MEANINGS, ELSEWHERE_MEANINGS)
    for name, text in meanings.items()
}

MARKS = {str(name): Mark(sign, tone, _MEANINGS[name]) for name, (sign, tone) in _LOOKS.items()}


def marked(name: str) -> str:
    return f"{MARKS[name].sign} {name}"
