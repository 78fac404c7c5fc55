"""The verdicts of cases about the device API that cannot be built, and whose fault that is."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from conformance.api.device import snapshots
from conformance.api.device.model import Overload
from conformance.api.model import Version
from conformance.build.model import Settled, Unit
from conformance.build.ruled_out import excused_for_want_of
from conformance.corpus import cpp
from conformance.corpus.model import Case
from conformance.corpus.presence import unit_of
from conformance.records.verdicts import ABSENT, Verdict


class DeviceNames:
    def __init__(self, version: Version, unit: Callable[[str], Unit]) -> None:
        """`unit` builds the cases that ask whether overloads are there, as they are needed."""
        self._version, self._unit = version, unit

    def before_building(self, case: Case) -> Settled | None:
        """A written case is not built if the shim has no overload that it could mean.

        A compiler that breaks on the generated call may still take the written one.
        """
        if case.function not in snapshots.names() or _own_overload(case):
            return None
        lacks = self._lacks(case.function, case)
        is_absent = all(lack and lack.verdict is not Verdict.BUILD_ERROR for lack in lacks)
        return lacks[0] if lacks and is_absent else None

    def explained(self, case: Case, settled: Settled) -> Settled:
        """`settled` is what the compiler's message says, for any kind of case."""
        if overload := _own_overload(case):
            return self._of_overload(case, overload, settled)
        if not case.has_kernels or settled.verdict not in (*ABSENT, Verdict.BUILD_ERROR):
            return settled
        others = sorted(cpp.names(case.globals) & snapshots.names().keys() - {case.function})
        is_unlinked = settled.verdict is Verdict.UNLINKED
        named = set(re.findall(r"\w+", settled.output))
        for name in (case.function, *(name for name in others if is_unlinked or name in named)):
            for lack in filter(None, self._lacks(name, case)):
                if _has_the_same_cause(lack, settled):
                    return lack if name == case.function else _for_want_of(name, lack)
        return settled

    def _of_overload(self, case: Case, overload: Overload, settled: Settled) -> Settled:
        # An error in the code that launches the kernel says nothing of the overload.
        is_at_the_call = 0 < settled.faulty_line <= case.globals.count("\n")
        if is_at_the_call and settled.verdict is not Verdict.UNDECLARED:
            settled = Settled(Verdict.UNDECLARED, "no such overload", settled.output)
        if settled.verdict is not Verdict.UNDECLARED:
            return settled
        excuse = snapshots.why_amds_alone(case.function, overload)
        # One overload that only AMD has must not keep a portable name from conforming.
        if excuse and not snapshots.is_amds_alone(case.function):
            return Settled(Verdict.SKIPPED, f"{settled.reason}: {excuse}")
        if why := excuse or snapshots.why_too_new(case.function, overload, self._version):
            reason = f"{settled.reason}; not owed: {why}"
            return Settled(Verdict.UNDECLARED, reason, owed=False, excused_by_version=not excuse)
        return replace(settled, faulty_line=0)

    def _lacks(self, name: str, case: Case) -> list[Settled | None]:
        """For each overload that the case could mean, what is wrong with it, if anything."""
        known = snapshots.names().get(name)
        if known is None:
            return []
        meant = [one for one in known.overloads if one.header in case.headers] or [
            one for one in known.overloads if not one.header
        ]
        return [
            self._unit(unit_of(known, one)).settled.get(f"{name}/{one.case_name}") for one in meant
        ]


def _has_the_same_cause(lack: Settled, settled: Settled) -> bool:
    """The output of an unlinked case names the missing symbol."""
    return lack.output == settled.output or Verdict.UNLINKED not in (lack.verdict, settled.verdict)


def _for_want_of(name: str, lack: Settled) -> Settled:
    if not lack.owed or lack.verdict is Verdict.SKIPPED:
        return excused_for_want_of(name, lack)
    return Settled(Verdict.BLOCKED, f"{name} is {lack.verdict}", lack.output, blocked_by=name)


def _own_overload(case: Case) -> Overload | None:
    """The one whose presence a generated case asks for."""
    known = snapshots.names().get(case.function)
    return (
        next((one for one in known.overloads if one.case_name == case.name), None)
        if known
        else None
    )
