"""The one exception that users see."""

from collections.abc import Iterable
from difflib import get_close_matches

PASSED, FAILED, NOTHING_CONCLUDED = 0, 1, 2
"""The exit statuses."""


class UserError(Exception):
    """Bad input or a broken set-up. Shown as a message with its fix, and exit status 2."""

    def __init__(self, cause: str, fix: str = "", detail: str = "") -> None:
        super().__init__(cause, fix, detail)
        self.cause = cause
        self.fix = fix
        self.detail = detail

    @property
    def line(self) -> str:
        return f"{self.cause.rstrip('.')}. Fix: {self.fix}" if self.fix else self.cause

    def __str__(self) -> str:
        return f"{self.line}\n{self.detail}" if self.detail else self.line


def suggestion(word: str, choices: Iterable[str], most_listed: int = 30) -> str:
    """The fix for a name that is not among `choices`."""
    known = sorted(choices)
    if close := get_close_matches(word, known, n=1) or [c for c in known if c == word.lower()]:
        return f"did you mean '{close[0]}'?"
    if len(known) > most_listed:
        return "check the spelling"
    return f"use one of {', '.join(known)}"
