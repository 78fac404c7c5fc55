"""Every verdict, and what each means."""

from enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    UNDECLARED = "undeclared"
    UNLINKED = "unlinked"
    BUILD_ERROR = "build-error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    FLAKY = "flaky"
    BLOCKED = "blocked"
    OBSERVED = "observed"
    SKIPPED = "skipped"
    ERROR = "error"


MEANINGS = {
    Verdict.PASS: "Started, ended, and every observation matched",
    Verdict.FAIL: "Wrong code or wrong data",
    Verdict.UNSUPPORTED: "Said hipErrorNotSupported where the case expects otherwise",
    Verdict.UNDECLARED: "Not in the headers",
    Verdict.UNLINKED: "In the headers, but not in the library",
    Verdict.BUILD_ERROR: "The probe does not compile, for another reason",
    Verdict.CRASH: "Signal, abort or exit in the call under test, or at process exit",
    Verdict.TIMEOUT: "No end in time",
    Verdict.FLAKY: "Attempts disagree",
    Verdict.BLOCKED: "Another function failed first; not charged to this one",
    Verdict.OBSERVED: "Unspecified behaviour: recorded, not scored",
    Verdict.SKIPPED: "Cannot apply here",
    Verdict.ERROR: "The harness, the launcher or the machine failed; not the shim's fault",
}

HARMLESS = frozenset({Verdict.PASS, Verdict.OBSERVED, Verdict.SKIPPED})
"""Never fail a run."""

FAULTS = frozenset(Verdict) - HARMLESS - {Verdict.ERROR}
"""Fail a run, unless the shim does not owe the case or a baseline knows the fault."""

UNTRIED = frozenset({Verdict.SKIPPED, Verdict.ERROR})
"""Say nothing about the shim."""

ABSENT = frozenset({Verdict.UNDECLARED, Verdict.UNLINKED})
DEATHS = frozenset({Verdict.CRASH, Verdict.TIMEOUT})
NOT_RUN = ABSENT | {Verdict.SKIPPED, Verdict.BLOCKED}
"""The call under test was not reached."""
