"""The options of `pytest conformance`."""

from pathlib import Path

import pytest

from conformance.options import Options, parse_launcher


def add_options(parser: pytest.Parser) -> None:
    add, usual = parser.getgroup("hip-conformance").addoption, Options()
    add("--shim", default="", metavar="NAME|FILE", help="the shim; default: the one that works")
    add("--fallback", default="", metavar="NAME", help="the shim to take if no real one works")
    add("--shim-root", type=Path, metavar="DIR", help="where the shim is installed")
    add("--shim-version", default="", metavar="TEXT", help="the shim's release, for the table")
    add("--substituted", default="", metavar="TEXT", help="what in the build is not the shim's own")
    add("--offload-arch", action="append", default=[], metavar="ARCH", help="build for this GPU")
    add("--bundle", type=Path, metavar="DIR", help="run what `hip-conformance build` made")
    add("--no-device", action="store_true", help="only declarations, links and no-device behaviour")
    add("--no-execution", action="store_true", help="for a device that answers, but runs nothing")
    add("--device", type=int, metavar="N", help="which of the visible devices to measure")
    add("--launcher", default="", metavar="COMMAND", help="a prefix for every probe process")
    add("--emulated", action="store_true", help="mark the run as made on an emulator")

    add("--case", action="append", default=[], metavar="ID", help="only this case or function")
    add("--cases", action="append", default=[], type=Path, metavar="DIR", help="add your cases")
    add("--workload", default="", metavar="NAME|FILE", help="only what this profile needs")
    add("--shard", default="", metavar="I/N", help="only this part of the suite, from 1")

    add("--isolate", action="store_true", help="run every case in a process of its own")
    add("--repeat", type=int, default=usual.repeat, metavar="N", help="run each case N times")
    add("--case-timeout", type=float, default=usual.timeout, metavar="SECONDS", help="default 10")
    add("--jobs", type=int, default=usual.jobs, metavar="N", help="compilers at once")
    add("--processes", type=int, default=usual.processes, metavar="N", help="probes at once")

    add("--results", type=Path, metavar="FILE", help="write the run file")
    add("--resume", action="store_true", help="finish the interrupted run that --results names")
    add("--keep-private", action="store_true", help="keep user names, host names and paths")
    add("--baseline", type=Path, metavar="FILE", help="known faults, which do not fail the run")
    add("--strict-baseline", action="store_true", help="fail on fixed and stale entries too")


def options_from(config: pytest.Config) -> Options:
    given = config.option
    return Options(
        shim=given.shim,
        fallback=given.fallback,
        shim_root=given.shim_root,
        shim_version=given.shim_version,
        architectures=tuple(given.offload_arch),
        bundle=given.bundle,
        case_folders=tuple(given.cases),
        no_device=given.no_device,
        no_execution=given.no_execution,
        substituted=given.substituted,
        device=given.device,
        launcher=parse_launcher(given.launcher),
        emulated=given.emulated,
        isolate=given.isolate,
        repeat=given.repeat,
        timeout=given.case_timeout,
        jobs=given.jobs,
        processes=given.processes,
    )


def describe_selection(config: pytest.Config) -> str:
    """How the user narrowed the suite, shards apart."""
    given = config.option
    parts = [
        *(f"--case={name}" for name in given.case),
        given.workload and f"--workload={Path(given.workload).name}",
        given.keyword and f"-k {given.keyword}",
        given.markexpr and f"-m {given.markexpr}",
        given.deselect and "--deselect",
        getattr(given, "lf", False) and "--lf",
        getattr(given, "stepwise", False) and "--stepwise",
        any("::" in argument for argument in config.args) and "node ids",
    ]
    return " ".join(part for part in parts if part)


def rerun_arguments(config: pytest.Config, shim: str) -> list[str]:
    """Those that make the same case mean the same thing."""
    given = config.option
    values = {
        "--shim": [] if given.bundle else [given.shim or shim],
        "--shim-root": [given.shim_root],
        "--bundle": [given.bundle],
        "--offload-arch": given.offload_arch,
        "--device": [given.device],
        "--launcher": [given.launcher],
        "--cases": given.cases,
    }
    arguments = [f"{option}={v}" for option, found in values.items() for v in found if v]
    flags = {"--no-device": given.no_device, "--no-execution": given.no_execution}
    return [*arguments, *(flag for flag, is_given in flags.items() if is_given)]
