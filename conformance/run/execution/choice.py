"""Chooses the back end and the device that a run measures."""

import os
from dataclasses import replace as with_fields

from msgspec.structs import replace

from conformance.run.execution.checks import Checks
from conformance.run.execution.launcher import check_passes_variables
from conformance.run.execution.station import Station
from conformance.support.errors import UserError
from conformance.toolchain import diagnose
from conformance.toolchain.backends import backends_to_try


def first_with_a_device(checks: Checks, blank: Station) -> Station:
    target, answers, outputs, stations = blank.target, [], [], []
    for backend in backends_to_try(target.shim.name, target.devices, os.environ):
        check_passes_variables(blank.options.launcher, target.devices, backend.env)
        machine = replace(blank.machine, env=backend.env)
        count, answer, said = checks.count(with_fields(blank, machine=machine))
        shim = replace(machine.shim, backend=backend.name, device_count=count)
        stations.append(with_fields(blank, machine=replace(machine, shim=shim)))
        if count:
            return stations[-1]
        answers.append(f"{backend.name}: {answer}" if backend.name else answer)
        outputs.append(said)
    if blank.options.no_device:
        return stations[0]
    output, is_local = "\n".join(filter(None, outputs)), not blank.options.launcher
    raise diagnose.explain_no_device(target.devices, target.hints, answers, output, is_local)


def on_chosen_device(checks: Checks, station: Station) -> Station:
    index, devices, machine = station.options.device, station.target.devices, station.machine
    if not index:
        return station
    count = machine.shim.device_count
    if devices.index_variable:
        machine = _by_variable(checks, station, devices.index_variable, index).machine
    elif index >= count:
        raise UserError(f"there is no device {index}", f"give --device from 0 to {count - 1}")
    elif devices.mask:
        machine = replace(machine, positions=(index, *(p for p in range(count) if p != index)))
    else:
        raise UserError(f"{machine.shim.name} has no way to choose a device", "drop --device")
    shim = replace(machine.shim, device_index=index)
    return with_fields(station, machine=replace(machine, shim=shim))


def _by_variable(checks: Checks, station: Station, variable: str, index: int) -> Station:
    """Some releases refuse the number beside the variable that chose the kind of device, and others
    need both. The way to take is the one in which number 0 is still the device that was found."""
    displaced = [k for k, by in station.target.devices.displaced_by.items() if variable in by]
    first = checks.device_name(station)
    for dropped in (displaced, []) if displaced else ([],):
        if checks.device_name(_numbered(station, variable, 0, dropped)) == first:
            chosen = _numbered(station, variable, index, dropped)
            count, answer, said = checks.count(chosen)
            if not count:
                raise UserError(f"there is no device {index} ({answer})", "give a lower one", said)
            return chosen
    raise UserError(
        f"{variable} does not count the devices of {station.machine.shim.backend}",
        f"drop --device, and choose the device by the shim's own variables ({variable} and others)",
    )


def _numbered(station: Station, variable: str, index: int, dropped: list[str]) -> Station:
    kept = {name: value for name, value in station.machine.env.items() if name not in dropped}
    machine = replace(station.machine, env=kept | {variable: str(index)}, unset=tuple(dropped))
    return with_fields(station, machine=machine)
