"""Before any case: is this the shim, is there a device, and does it really compute?"""

from pathlib import Path

from msgspec.structs import replace

from conformance.build.model import Programs
from conformance.corpus import capabilities
from conformance.corpus.model import Corpus
from conformance.records.model import Result, Value
from conformance.run.execution import starvation
from conformance.run.execution.checks import COUNT, Checks
from conformance.run.execution.choice import first_with_a_device, on_chosen_device
from conformance.run.execution.loader import check_libraries
from conformance.run.execution.station import Machine, Station
from conformance.run.options import Options
from conformance.support import limits
from conformance.support.errors import UserError
from conformance.toolchain import diagnose


def set_up(programs: Programs, corpus: Corpus, options: Options, folder: Path) -> Machine:
    starvation.require_room()
    try:
        return _examine(programs, corpus, options, folder)
    except UserError as error:
        raise limits.named_in(error) from None


def _examine(programs: Programs, corpus: Corpus, options: Options, folder: Path) -> Machine:
    target = programs.target
    loaded = check_libraries(target, options.launcher)
    is_emulated = options.emulated or target.shim.emulated
    shim = replace(target.shim, emulated=is_emulated, substituted=options.substituted)
    shim = replace(shim, version=options.shim_version or shim.version)
    blank = Machine(shim, missing_driver=loaded.missing_driver, unresolved=loaded.unresolved)
    if loaded.missing_driver:
        if not options.no_device:
            raise diagnose.missing_driver(loaded.missing_driver)
        return blank
    checks = Checks(programs, corpus)
    if options.no_device and COUNT in checks.unit.settled:
        return blank
    station = first_with_a_device(checks, Station(target, blank, options, folder))
    if options.no_device:
        return station.machine
    station = on_chosen_device(checks, station)
    facts = checks.describe(station)
    if failed := checks.failed_proof(station):
        raise _does_not_work(station, facts, failed)
    described = replace(
        station.machine.shim,
        device=str(facts.get("name", "")),
        runtime_version=str(facts.get("runtime", "")),
        driver_version=str(facts.get("driver", "")),
        capabilities={name: bool(facts[name]) for name in capabilities.every() if name in facts},
    )
    return replace(station.machine, shim=described)


def _does_not_work(station: Station, facts: dict[str, Value], failed: Result) -> UserError:
    shim, problem = station.machine.shim, failed.summary
    work = "a kernel does not compute" if station.target.kernels else "a copy does not arrive"
    if station.options.no_execution:
        cause = f"device {shim.device_index} gives no memory ({problem})"
        return UserError(cause, "check the driver and the device", failed.output)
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
            failed.output,
        )
    return UserError(
        f"{work} on device {shim.device_index} ({problem})",
        "check the driver and the device; --no-execution judges a device that only answers calls,"
        " and --no-device checks declarations and links alone",
        failed.output,
    )
