"""Before any case: is this the shim, is there a device, and does it really compute?"""

import os
from dataclasses import replace as with_fields
from pathlib import Path

from msgspec.structs import replace

from conformance.build.model import Program, Programs
from conformance.corpus.model import CONTROL, SETUP, Case, Corpus
from conformance.errors import UserError
from conformance.options import Options
from conformance.results.model import Result, Value
from conformance.run.backends import backends_to_try
from conformance.run.loader import check_libraries
from conformance.run.station import Machine, Station
from conformance.toolchain import diagnose
from conformance.verdicts import Verdict

_COUNT = f"{SETUP}/count"
_DESCRIPTIONS = [f"{SETUP}/{name}" for name in ("device", "architecture", "runtime", "driver")]


class Checks:
    """The harness's own questions to a shim."""

    def __init__(self, programs: Programs, corpus: Corpus) -> None:
        self.corpus = corpus
        self.unit = programs.unit(SETUP)
        self.proof = CONTROL if programs.target.kernels else f"{SETUP}/copies"

    def failed_proof(self, station: Station) -> Result | None:
        """None if the device does real work."""
        result = station.alone(*self._located(self.proof)).result
        return None if result.verdict is Verdict.PASS else result

    def count(self, station: Station) -> tuple[int, str, str]:
        """How many devices there are, what the shim answered, and what it printed."""
        program, case = self._located(_COUNT)
        trace = station.trace(program, case)
        for error in (event for event in trace.events if event.kind == "error"):
            raise UserError(str(error.value), "check the launcher and the machine", trace.output)
        seen = station.judge.observations(trace)
        count = int(seen.get("count", 0)) if seen.get("status") == "hipSuccess" else 0
        died = [str(event.value) for event in trace.events if event.kind != "observe"]
        answer = died[0] if died else f"hipGetDeviceCount gave {seen.get('status')}, {count}"
        return max(count, 0), answer, trace.output

    def describe(self, station: Station) -> dict[str, Value]:
        """As much as the shim will say: a fault here belongs to a case, and stops no run."""
        facts: dict[str, Value] = {}
        for program in self.unit.programs:
            cases = [self.corpus.setup[i] for i in _DESCRIPTIONS if i in program.case_ids]
            while cases:
                with station.probe(program, cases) as probe:
                    while cases and probe.is_alive:
                        trace = probe.ask(cases[0].id, station.seconds(cases.pop(0)))
                        facts |= station.judge.observations(trace)
                    probe.close(station.options.timeout)
        return facts

    def _located(self, case_id: str) -> tuple[Program, Case]:
        for program in self.unit.programs:
            if case_id in program.case_ids:
                return program, self.corpus.setup[case_id]
        raise UserError(
            f"the check {case_id} cannot be built: {self.unit.settled[case_id].reason}",
            "a shim needs hipGetDeviceCount, hipMalloc, hipMemcpy and hipLaunchKernelGGL to run"
            " any case; --no-device checks declarations and links alone",
            self.unit.settled[case_id].output,
        )


def set_up(programs: Programs, corpus: Corpus, options: Options, folder: Path) -> Machine:
    target = programs.target
    loaded = check_libraries(target, options.launcher)
    shim = replace(target.shim, emulated=options.emulated)
    shim = replace(shim, version=options.shim_version or shim.version)
    blank = Machine(shim, missing_driver=loaded.missing_driver, unresolved=loaded.unresolved)
    if loaded.missing_driver:
        if not options.no_device:
            raise diagnose.missing_driver(loaded.missing_driver)
        return blank
    checks = Checks(programs, corpus)
    if options.no_device and _COUNT in checks.unit.settled:
        return blank
    station = _first_with_a_device(checks, Station(target, blank, options, folder))
    if options.no_device:
        return station.machine
    station = _on_chosen_device(station)
    facts = checks.describe(station)
    if failed := checks.failed_proof(station):
        raise _does_not_work(station, facts, failed)
    described = replace(
        station.machine.shim,
        device=str(facts.get("name", "")),
        runtime_version=str(facts.get("runtime", "")),
        driver_version=str(facts.get("driver", "")),
    )
    return replace(station.machine, shim=described)


def _first_with_a_device(checks: Checks, blank: Station) -> Station:
    target, answers, output, stations = blank.target, [], "", []
    for backend in backends_to_try(target.shim.name, target.devices, os.environ):
        machine = replace(blank.machine, env=backend.env)
        count, answer, said = checks.count(with_fields(blank, machine=machine))
        shim = replace(machine.shim, backend=backend.name, device_count=count)
        stations.append(with_fields(blank, machine=replace(machine, shim=shim)))
        if count:
            return stations[-1]
        answers.append(f"{backend.name}: {answer}" if backend.name else answer)
        output += said
    if blank.options.no_device:
        return stations[0]
    is_local = not blank.options.launcher
    raise diagnose.explain_no_device(target.devices, target.hints, answers, output, is_local)


def _on_chosen_device(station: Station) -> Station:
    index, devices, machine = station.options.device, station.target.devices, station.machine
    if not index:
        return station
    count = machine.shim.device_count
    machine = replace(machine, shim=replace(machine.shim, device_index=index))
    if devices.index_variable:
        own = machine.env.items()
        kept = {
            k: v for k, v in own if devices.index_variable not in devices.displaced_by.get(k, ())
        }
        machine = replace(machine, env=kept | {devices.index_variable: str(index)})
    elif index >= count:
        raise UserError(f"there is no device {index}", f"give --device from 0 to {count - 1}")
    elif devices.mask:
        machine = replace(machine, positions=(index, *(p for p in range(count) if p != index)))
    else:
        raise UserError(f"{machine.shim.name} has no way to choose a device", "drop --device")
    return with_fields(station, machine=machine)


def _does_not_work(station: Station, facts: dict[str, Value], failed: Result) -> UserError:
    shim, problem = station.machine.shim, failed.summary
    work = "a kernel does not compute" if station.target.kernels else "a copy does not arrive"
    actual = str(facts.get("architecture", "")).partition(":")[0]
    capability = str(facts.get("capability", "")).replace(".", "")
    if shim.architectures and not any(
        name.partition(":")[0] == actual or name.endswith(f"_{capability}")
        for name in shim.architectures
    ):
        device = actual or f"of compute capability {facts.get('capability', 'unknown')}"
        return UserError(
            f"{work} ({problem}): it was built for {', '.join(shim.architectures)},"
            f" but the device is {device}",
            "give the device's architecture as --offload-arch",
        )
    return UserError(
        f"{work} on device {shim.device_index} ({problem})",
        "check the driver and the device; --no-device checks declarations and links alone",
        failed.output,
    )
