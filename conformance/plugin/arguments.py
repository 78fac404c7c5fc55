"""The options of `pytest conformance`."""

from pathlib import Path

import pytest

from conformance.flags import FLAGS, options_of
from conformance.options import Options


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("hip-conformance").addoption
    for flag in FLAGS.values():
        if flag.kind is bool:
            add(flag.flag, action="store_true", help=flag.help)
        else:
            how = {"action": "append", "default": []} if flag.repeats else {"default": flag.default}
            add(flag.flag, type=flag.kind, metavar=flag.metavar, help=flag.help, **how)

    add("--case", action="append", default=[], metavar="ID", help="only this case or function")
    add("--workload", default="", metavar="NAME|FILE", help="only what this profile needs")
    add("--shard", default="", metavar="I/N", help="only this part of the suite, from 1")

    add("--results", type=Path, metavar="FILE", help="write the run file")
    add("--resume", action="store_true", help="finish the interrupted run that --results names")
    add("--update", type=Path, metavar="RUN", help="run only what that run lacks or has outdated")
    add("--keep-private", action="store_true", help="keep user names, host names and paths")
    add("--baseline", type=Path, metavar="FILE", help="known faults, which do not fail the run")
    add(
        "--strict-baseline",
        action="store_true",
        help="also fail where the baseline needs an update",
    )


def options_from(config: pytest.Config) -> Options:
    return options_of(vars(config.option))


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
        "--optimise": [] if given.optimise is None else [str(given.optimise)],
        "--device": [given.device],
        "--launcher": [given.launcher],
        "--cases": given.cases,
    }
    arguments = [f"{option}={v}" for option, found in values.items() for v in found if v]
    flags = {"--no-device": given.no_device, "--no-execution": given.no_execution}
    return [*arguments, *(flag for flag, is_given in flags.items() if is_given)]
