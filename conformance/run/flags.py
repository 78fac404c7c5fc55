"""The flags of a run, declared once for pytest and for every command that opens a shim."""

import math
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from conformance.run.options import Options, parse_launcher

Flags = dict[str, dict[str, Any]]
Kind = Callable[[str], Any]

_USUAL = Options()


def value(
    metavar: str, help: str, kind: Kind = str, default: Any = None, **more: Any
) -> dict[str, Any]:
    usual = "" if default is None and kind is str else default
    return {"metavar": metavar, "help": help, "type": kind, "default": usual} | more


def values(metavar: str, help: str, kind: Kind = str, **more: Any) -> dict[str, Any]:
    return value(metavar, help, kind, [], action="append", **more)


def switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


OF_A_SESSION = {
    "--shim": value("NAME|FILE", "the shim; default: the one that works"),
    "--fallback": value("NAME", "the shim to take if no real one works"),
    "--shim-root": value("DIR", "where the shim is installed", Path),
    "--shim-version": value("TEXT", "the shim's release, for the table"),
    "--substituted": value("TEXT", "what in the build is not the shim's"),
    "--offload-arch": values("ARCH", "build for this GPU", dest="architectures"),
    "--optimise": value("LEVEL", "build kernels at -O0 to -O3; default: 3", int),
    "--bundle": value("DIR", "run what `hip-conformance build` made", Path),
    "--cases": values("DIR", "add your own cases", Path, dest="case_folders"),
    "--no-device": switch("only what needs no device, such as links"),
    "--no-execution": switch("the device answers, but runs nothing"),
    "--device": value("N", "which of the visible devices to measure", int),
    "--launcher": value("COMMAND", "a prefix for every probe process"),
    "--emulated": switch("mark the run as made on an emulator"),
    "--isolate": switch("run every case in a process of its own"),
    "--repeat": value("N", "run each case N times", int, _USUAL.repeat),
    "--case-timeout": value("SECONDS", "the time for each case", float, _USUAL.case_timeout),
    "--jobs": value("N", "compilers at once", int, _USUAL.jobs),
    "--processes": value("N", "probes at once", int, _USUAL.processes),
}
"""Each sets the field of `Options` that has its name."""

OF_A_RUN = OF_A_SESSION | {
    "--quick": switch("only a fixed part that finds most faults; it has no score"),
    "--case": values("ID", "only this case, function or area"),
    "--failed-in": value("RUN", "only what went wrong in that run", Path),
    "--workload": value("NAME|FILE", "only what this profile needs"),
    "--shard": value("I/N", "only this part of the suite, from 1"),
    "--results": value("FILE", "write the run file", Path),
    "--slim": switch("leave the cases' claims and sources out of the run file"),
    "--resume": switch("finish the interrupted run that --results names"),
    "--update": value("RUN", "run only what that run lacks or has outdated", Path),
    "--keep-private": switch("keep user names, host names and paths"),
    "--baseline": value("FILE", "known faults, which do not fail the run", Path),
    "--strict-baseline": switch("also fail if the baseline needs an update"),
}


def of_a_run(*flags: str) -> Flags:
    return {flag: OF_A_RUN[flag] for flag in flags}


def declare(add: Callable[..., object], flags: Flags) -> None:
    """`add` takes what argparse's `add_argument` does."""
    for flag, how in flags.items():
        add(flag, **how)


def within(kind: Kind, least: float, most: float = math.inf) -> Kind:
    def number(text: str) -> Any:
        if not least <= (found := kind(text)) <= most:
            limits = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ArgumentTypeError(f"{text} is not {limits}")
        return found

    return number


def options_of(given: Namespace) -> Options:
    """A command need not have all of the flags."""
    named = vars(given).keys() & {field.name for field in fields(Options)}
    own: dict[str, Any] = {name: getattr(given, name) for name in named}
    own |= {name: tuple(listed) for name, listed in own.items() if isinstance(listed, list)}
    own["launcher"] = parse_launcher(own.get("launcher", ""))
    return Options(**own)
