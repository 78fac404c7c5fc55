"""How a cell looks. The sign tells the marks apart without colour."""

from typing import NamedTuple

from conformance.profiles.findings import Outlook
from conformance.results.shares import SHARE_WORDS, Share

OBSERVED = "observed"


class Mark(NamedTuple):
    sign: str
    word: str
    meaning: str


class Look(NamedTuple):
    """One cell, of a function or of a case."""

    mark: str
    text: str
    answer: str = ""
    """Columns differ if their answers do. One that did not measure the cell has none."""


_OF_SHARES = {
    Share.CONFORMS: ("✓", "Every scored case passes, and one of them observes an effect"),
    Share.WORKS: (
        "◐",
        "It serves a correct program. A case of misuse goes wrong, or could not be judged",
    ),
    Share.WRONG: ("✗", "A correct program gets a wrong result, a refusal, a crash or a hang"),
    Share.STUB: ("⊘", "It links, but says that it is not supported"),
    Share.ABSENT: ("∅", "It, or one of its overloads, is not in the headers or the library"),
    Share.NEWER: ("◷", "It came or changed after the HIP version that the shim claims"),
    Share.NOT_MEASURABLE: (
        "·",
        "It is not charged to the shim: the device lacks something, another function failed first,"
        " the fault is the emulator's, the driver's or not traced, or the case was not run",
    ),
}
MARKS = {
    **{str(s): Mark(sign, SHARE_WORDS[s], meaning) for s, (sign, meaning) in _OF_SHARES.items()},
    OBSERVED: Mark("◇", OBSERVED, "HIP leaves this case open, so it is shown and not scored"),
}
OUTLOOKS = {
    Outlook.BLOCKED: (Share.WRONG, Mark("✗", "will not run", "It will meet a fault")),
    Outlook.AT_RISK: (
        Share.STUB,
        Mark("≈", "at risk", "It depends on something that is not known"),
    ),
    Outlook.NOT_MEASURED: (
        Share.NOT_MEASURABLE,
        Mark("·", "not measured", "The run lacks what it uses"),
    ),
    Outlook.CLEAR: (Share.CONFORMS, Mark("✓", "no known obstacle", "It meets no known fault")),
}
"""Each with the share whose colour it has."""


def marked(look: Look) -> str:
    return f"{MARKS[look.mark].sign} {look.text}"
