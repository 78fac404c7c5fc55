"""Names the cause of a broken set-up, and its fix."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from conformance.support.errors import UserError
from conformance.toolchain.definition import Definition, Devices, Hint

_MOST_DETAIL_LINES = 8
_ELSE_NO_DEVICE = "; --no-device checks declarations and links alone"


def explain_build(definition: Definition, output: str) -> UserError:
    """Why not even an empty HIP program builds."""
    detail = _first_errors(output)
    if foreign := re.search(r"error: (.*) belongs to another HIP", output):
        return UserError(
            f"another HIP's headers are in the way of {definition.name}'s: {foreign[1]} was read",
            "take them out of CPATH, CPLUS_INCLUDE_PATH and the compiler's flags",
        )
    if hint := _matching(definition.hints, output):
        return UserError(hint.cause, hint.fix, detail)
    if missing := re.search(r"(?:cannot find|unable to find library) -l(\S+?):?\s", output):
        return UserError(
            f"the library lib{missing[1]} is missing", "install it, or add it to LIBRARY_PATH"
        )
    if needed := re.search(r"warning: (\S+), needed by .*, not found", output):
        return missing_library(needed[1])
    return UserError(
        f"a program that only includes {definition.name}'s hip/hip_runtime.h does not build",
        "check that the headers, the library and the compiler belong together",
        detail,
    )


def explain_driver_build(definition: Definition, output: str) -> UserError:
    cause, fix = "the host's compiler cannot build the driver", "set CXX to a C++17 compiler"
    if hint := _matching(definition.hints, output):
        cause, fix = hint.cause, hint.fix
    return UserError(cause, fix, _first_errors(output))


def missing_library(name: str) -> UserError:
    return UserError(
        f"the library {name}, which the shim needs, was not found",
        "install it, or add its folder to LD_LIBRARY_PATH",
    )


def missing_driver(name: str) -> UserError:
    return UserError(
        f"no device: the driver's library {name} was not found",
        f"install the GPU driver, or pass the GPU into the container{_ELSE_NO_DEVICE}",
    )


def explain_no_device(
    devices: Devices, hints: Iterable[Hint], answers: list[str], output: str, is_local: bool
) -> UserError:
    """`answers` has what each back end said. Behind a launcher, our own /dev says nothing."""
    cause, fix = "the shim sees no device", "check the driver"
    masks = {
        n: os.environ[n] for n in (devices.mask, *devices.other_masks) if n and n in os.environ
    }
    if not is_local:
        fix += ", and that the launcher asks for a GPU (srun --gpus=1, flux run -g1)"
    if masks:
        listed = ", ".join(f"{name}={value!r}" for name, value in masks.items())
        fix += f", and that the devices named by {listed} exist"
    if hint := _matching(hints, output):
        cause, fix = hint.cause, hint.fix
    if is_local and (name := _mask_that_names_nothing(devices)):
        cause = f"{name}={os.environ[name]!r} hides every device"
        fix = "ask the scheduler for a device, or name one that is yours to use"
    for name in devices.files if is_local else ():
        if not Path(name).exists():
            cause = f"{name} is missing"
            fix = f"load the GPU driver; in a container, pass it in (--device={name})"
        elif not os.access(name, os.R_OK | os.W_OK):
            cause, fix = f"{name} is not permitted", "join the group that owns it (often render)"
    said = "\n".join(list(dict.fromkeys(output.splitlines()))[-2 * _MOST_DETAIL_LINES :])
    return UserError(f"no device: {cause} ({'; '.join(answers)})", fix + _ELSE_NO_DEVICE, said)


def _mask_that_names_nothing(devices: Devices) -> str:
    """Whether any other value hides every device could be learnt only by widening the mask."""
    given = [n for n in (devices.mask, *devices.mask_replaces) if n and n in os.environ]
    return given[0] if given and os.environ[given[0]].strip()[:1] in ("", "-") else ""


def overridden_variables(definition: Definition) -> list[UserError]:
    """The harness sets these itself, but the user's own builds would go wrong."""
    return [
        UserError(
            f"{name} is {os.environ[name]!r}, which is wrong for {definition.name}",
            f"set {name}={value} for your own builds (the harness does so itself)",
        )
        for name, value in definition.env.items()
        if "{" not in value and os.environ.get(name, value) != value
    ]


def _first_errors(output: str) -> str:
    lines = output.splitlines()
    errors = [line for line in lines if re.search(r"error|cannot|undefined|multiple", line, re.I)]
    return "\n".join((errors or lines)[:_MOST_DETAIL_LINES])


def _matching(hints: Iterable[Hint], output: str) -> Hint | None:
    return next((hint for hint in hints if re.search(hint.match, output)), None)
