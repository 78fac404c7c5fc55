"""A shim on one device: runs cases there, and judges each attempt."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import Struct

from conformance.build.model import Program, Settled, Target
from conformance.build.survey import hip_version
from conformance.corpus import capabilities
from conformance.corpus.model import Case
from conformance.judge.judge import NOT_EXECUTED, Judge, Judged, for_want_of
from conformance.judge.trace import Trace
from conformance.records.model import Shim
from conformance.records.verdicts import Verdict
from conformance.run.execution import starvation
from conformance.run.execution.launcher import objection_to_place
from conformance.run.execution.probe import Launch, Probe
from conformance.run.execution.slots import device_slot
from conformance.run.execution.suspension import undisturbed
from conformance.run.options import Options
from conformance.support import limits

_KERNEL_TIME_FACTOR = 6
"""A driver may compile a whole unit's kernels at the first launch."""
_NO_SUCH_POSITION = 9999
_LIBRARY_PATH = "LD_LIBRARY_PATH"
_ROOM_FOR_HUGE_SIZES = 5
"""Two buffers of over 4 GiB, a staged copy of each, and the usual share."""


class Machine(Struct, frozen=True):
    """What set-up found."""

    shim: Shim
    env: dict[str, str] = {}
    unset: tuple[str, ...] = ()
    """The user's variables that the probes must not get."""
    positions: tuple[int, ...] = ()
    """The order of the devices, where the user chose which comes first."""
    missing_driver: str = ""
    unresolved: tuple[str, ...] = ()
    """Functions that linked, but that the loader does not find."""


@dataclass(frozen=True)
class Station:
    target: Target
    machine: Machine
    options: Options
    folder: Path
    """Where probes run, and the run's slots are."""

    @property
    def judge(self) -> Judge:
        constants = self.target.survey.constants
        executes = not self.options.no_execution
        return Judge(constants, hip_version(constants), executes, self.machine.shim.lacking)

    def skip(self, case: Case) -> Settled | None:
        """The verdict of a case that cannot apply here."""
        if reason := self.why_skipped(case):
            return Settled(Verdict.SKIPPED, reason)
        for name in case.requires:
            if name in self.machine.shim.lacking and not capabilities.every()[name].try_anyway:
                return for_want_of(name)
        return NOT_EXECUTED if self.options.no_execution and case.is_all_work else None

    def why_skipped(self, case: Case) -> str:
        count = self.machine.shim.device_count
        if self.options.no_device and case.needs in ("device", "two-devices"):
            return "needs a device"
        if self.machine.missing_driver and not case.standalone:
            return f"the driver's library {self.machine.missing_driver} is not installed"
        if case.needs == "two-devices" and count < 2:
            return "needs two devices"
        needs_mask = case.visible is not None or (case.needs == "no-device" and count > 0)
        if needs_mask and not self.target.devices.mask:
            return "the shim documents no mask that hides devices"
        if case.visible and max(case.visible) >= count:
            return f"needs {max(case.visible) + 1} devices"
        return ""

    def seconds(self, case: Case) -> float:
        is_slow = case.has_kernels or case.uses_rtc
        usual = self.options.case_timeout * (_KERNEL_TIME_FACTOR if is_slow else 1)
        return max(usual, case.seconds or 0)

    @contextlib.contextmanager
    def probe(self, program: Program, cases: Sequence[Case]) -> Iterator[Probe]:
        """A case that changes the environment comes alone."""
        first = cases[0]
        env = self.target.env | self.target.driver | self.machine.env | first.env
        env["HIP_PROBE_ARCHITECTURES"] = ",".join(program.architectures)
        env["HIP_PROBE_MASK_VARIABLE"] = self.target.devices.mask or ""
        if program.library:
            usual = env.get(_LIBRARY_PATH) or os.environ.get(_LIBRARY_PATH)
            env[_LIBRARY_PATH] = ":".join(filter(None, [str(Path(program.library).parent), usual]))
        launcher, masks = self.options.launcher, self.target.devices.masks
        if launcher:
            env["HIP_PROBE_FOLDER"] = str(self.folder)
        if launcher and first.env.keys().isdisjoint(masks) and not self.options.no_device:
            env["HIP_PROBE_MASKS"] = "|".join(masks)
        given = dict.fromkeys(self.machine.unset) | env
        objection_to = partial(objection_to_place, launcher, self.folder)
        folder = None if launcher else self.folder
        launch = Launch(launcher, given, self._mask(first), folder, objection_to)
        most_seconds = max(map(self.seconds, cases))
        is_huge = any(case.conditions.get("size") == "huge" for case in cases)
        most_bytes = limits.MOST_HELD_BYTES * (_ROOM_FOR_HUGE_SIZES if is_huge else 1)
        with (
            device_slot(self.folder, self.options.processes),
            Probe(program.path, launch, most_seconds, most_bytes) as probe,
        ):
            yield probe

    def trace(self, program: Program, case: Case, sabotage: str = "") -> Trace:
        """One attempt, in a process of its own."""

        def attempt() -> Trace:
            with self.probe(program, [case]) as probe:
                trace = probe.ask(f"{case.id} {sabotage}".strip(), self.seconds(case))
                probe.close(self.seconds(case))
            return trace

        return undisturbed(attempt, lambda t: self.judge(case, t).result.verdict is Verdict.PASS)

    def alone(self, program: Program, case: Case, sabotage: str = "") -> Judged:
        return self.judged(case, self.trace(program, case, sabotage))

    def judged(self, case: Case, trace: Trace) -> Judged:
        """What the judge says, unless this machine's limits may be the cause."""
        return starvation.excused(self.judge(case, trace))

    def _mask(self, case: Case) -> str:
        order = self.machine.positions
        if case.visible is not None:
            order = tuple(order[p] if order else p for p in case.visible)
        elif case.needs == "no-device" and self.machine.shim.device_count:
            order = (_NO_SUCH_POSITION,)
        elif not order:
            return ""
        devices = self.target.devices
        masks = "|".join([devices.mask or "", *devices.mask_replaces])
        return f"{masks}={','.join(map(str, order))}"
