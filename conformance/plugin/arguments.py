"""The options of `pytest conformance`."""

from pathlib import Path

import pytest

from conformance.flags import declare_for_a_run, options_of
from conformance.options import Options

_SUITE_MODULE = "conformance.test_hip"


def add_options(parser: pytest.Parser) -> None:
    declare_for_a_run(parser.getgroup("hip-conformance").addoption)


def take_ids_as_cases(config: pytest.Config) -> None:
    """`hip-conformance run` has no other tests, so a further argument can only name cases."""
    if _SUITE_MODULE in config.args:
        config.option.case += [word for word in config.args if word != _SUITE_MODULE]
        config.args[:] = [_SUITE_MODULE]


def options_from(config: pytest.Config) -> Options:
    return options_of(vars(config.option))


def describe_selection(config: pytest.Config) -> str:
    """How the user narrowed the suite, shards apart."""
    given = config.option
    parts = [
        *(f"--case={name}" for name in given.case),
        given.failed_in and f"--failed-in={given.failed_in.name}",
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
