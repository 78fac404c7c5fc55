"""The flag of each option, declared once for pytest and for every command that opens a shim."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.options import Options, parse_launcher


@dataclass(frozen=True)
class Flag:
    option: str
    """The field of `Options` that it sets."""
    flag: str
    kind: type
    metavar: str
    help: str
    repeats: bool = False

    @property
    def name(self) -> str:
        """What argparse and typer call its value."""
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def default(self) -> Any:
        usual = getattr(Options(), self.option)
        return None if self.repeats else "" if usual == () else usual


FLAGS = {
    flag.option: flag
    for flag in (
        Flag("shim", "--shim", str, "NAME|FILE", "the shim; default: the one that works"),
        Flag("fallback", "--fallback", str, "NAME", "the shim to take if no real one works"),
        Flag("shim_root", "--shim-root", Path, "DIR", "where the shim is installed"),
        Flag("shim_version", "--shim-version", str, "TEXT", "the shim's release, for the table"),
        Flag("substituted", "--substituted", str, "TEXT", "what in the build is not the shim's"),
        Flag("architectures", "--offload-arch", str, "ARCH", "build for this GPU", repeats=True),
        Flag("optimise", "--optimise", int, "LEVEL", "build kernels at -O0 to -O3; default: 3"),
        Flag("bundle", "--bundle", Path, "DIR", "run what `hip-conformance build` made"),
        Flag("case_folders", "--cases", Path, "DIR", "add your own cases", repeats=True),
        Flag("no_device", "--no-device", bool, "", "only what needs no device, such as links"),
        Flag("no_execution", "--no-execution", bool, "", "the device answers, but runs nothing"),
        Flag("device", "--device", int, "N", "which of the visible devices to measure"),
        Flag("launcher", "--launcher", str, "COMMAND", "a prefix for every probe process"),
        Flag("emulated", "--emulated", bool, "", "mark the run as made on an emulator"),
        Flag("isolate", "--isolate", bool, "", "run every case in a process of its own"),
        Flag("repeat", "--repeat", int, "N", "run each case N times"),
        Flag("timeout", "--case-timeout", float, "SECONDS", "the time that a case may take"),
        Flag("jobs", "--jobs", int, "N", "compilers at once"),
        Flag("processes", "--processes", int, "N", "probes at once"),
    )
}


def declare_for_a_run(add: Callable[..., object]) -> None:
    """`add` takes what argparse's `add_argument` does."""
    for flag in FLAGS.values():
        if flag.kind is bool:
            add(flag.flag, action="store_true", help=flag.help)
        else:
            how = {"action": "append", "default": []} if flag.repeats else {"default": flag.default}
            add(flag.flag, type=flag.kind, metavar=flag.metavar, help=flag.help, **how)

    add(
        "--case", action="append", default=[], metavar="ID", help="only this case, function or area"
    )
    add("--failed-in", type=Path, metavar="RUN", help="only what went wrong in that run")
    add("--workload", default="", metavar="NAME|FILE", help="only what this profile needs")
    add("--shard", default="", metavar="I/N", help="only this part of the suite, from 1")

    add("--results", type=Path, metavar="FILE", help="write the run file")
    add("--resume", action="store_true", help="finish the interrupted run that --results names")
    add("--update", type=Path, metavar="RUN", help="run only what that run lacks or has outdated")
    add("--keep-private", action="store_true", help="keep user names, host names and paths")
    add("--baseline", type=Path, metavar="FILE", help="known faults, which do not fail the run")
    add("--strict-baseline", action="store_true", help="also fail if the baseline needs an update")


def options_of(given: Mapping[str, Any]) -> Options:
    """`given` has the values of some or all of the flags, by their names."""
    values: dict[str, Any] = {
        option: tuple(given[flag.name] or ()) if flag.repeats else given[flag.name]
        for option, flag in FLAGS.items()
        if flag.name in given
    }
    values["launcher"] = parse_launcher(given.get("launcher", ""))
    return Options(**values)
