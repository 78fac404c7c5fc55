"""Results that an old HIP version excuses. They are no faults, but they earn no score either."""

import re

from conformance.results.model import Result, Run
from conformance.verdicts import Verdict

AS_IT_USED_TO_BE = "right only for the HIP version that the shim claims"

# Stored runs say it only in their reasons, so these words must stay.
_TOO_NEW = re.compile(r"applies from HIP |added after HIP ")
_NEEDS = re.compile(r"needs (\w+), which the shim need not have")


def excused_by_version(run: Run) -> set[str]:
    """The ids of the cases that a shim which claimed the newest version would not get off."""
    too_new = {r.function for r in run.results if not r.owed and _TOO_NEW.search(r.reason)}

    def is_excused(result: Result) -> bool:
        if result.verdict is not Verdict.SKIPPED:
            return result.reason == AS_IT_USED_TO_BE
        needed = _NEEDS.match(result.reason)
        return needed[1] in too_new if needed else bool(_TOO_NEW.search(result.reason))

    return {result.id for result in run.results if is_excused(result)}
