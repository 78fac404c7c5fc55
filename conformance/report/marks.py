"""How each verdict and standing looks. The sign tells them apart without colour."""

from typing import NamedTuple

from conformance.profiles.findings import Outlook
from conformance.records.verdicts import MEANINGS, Verdict
from conformance.results.attribution import ELSEWHERE_MEANINGS, Elsewhere
from conformance.results.score import STANDING_MEANINGS, Standing


class Mark(NamedTuple):
    sign: str
    tone: str
    meaning: str
    word: str = ""
    """What readers are shown in place of the stored name."""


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
    Standing.OLDER: ("◷", "lacking"),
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

# "Blocked" would otherwise stand for a case that shows nothing, and for a workload that fails.
_WORDS = {"blocked": "not reached", "blocks": "stops others", "older": "older HIP"}
_WITHOUT_A_FINDING = (Standing.LINKS, Standing.ANSWERS)

MARKS = {
    str(name): Mark(sign, tone, _MEANINGS[name], _WORDS.get(name, str(name)))
    for name, (sign, tone) in _LOOKS.items()
}
OUTLOOKS = {
    Outlook.BLOCKED: Mark("✗", "bad", "It will meet a fault", "will not run"),
    Outlook.AT_RISK: Mark("≈", "lacking", "It depends on something that is not known", "at risk"),
    Outlook.NOT_MEASURED: Mark("·", "unmeasured", "The run lacks what it uses", "not measured"),
    Outlook.CLEAR: Mark("✓", "good", "It meets no known fault", "no known obstacle"),
}


def marked(name: str) -> str:
    return f"{MARKS[name].sign} {MARKS[name].word}"


def is_result(name: str) -> bool:
    """The mark says how the shim behaves, so columns can differ in it."""
    return MARKS[name].tone != "unmeasured" and name not in _WITHOUT_A_FINDING
