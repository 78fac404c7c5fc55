"""The thin layer between pytest and the harness."""

import sys
from collections.abc import Generator

import pytest

from conformance.run import flags
from conformance.support import files, streams
from conformance.support.errors import NOTHING_CONCLUDED, UserError

_SUITE_MODULE = "conformance.test_hip"


def pytest_addoption(parser: pytest.Parser) -> None:
    flags.declare(parser.getgroup("hip-conformance").addoption, flags.OF_A_RUN)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main() -> Generator[None, int, int]:
    streams.guard()
    try:
        return streams.final_status((yield))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return NOTHING_CONCLUDED
    except OSError as error:
        print(f"error: {files.machine_error(error)}", file=sys.stderr)
        return NOTHING_CONCLUDED
    except pytest.UsageError as error:
        if not isinstance(error.__cause__, UserError):
            raise
        print(f"error: {error.__cause__}", file=sys.stderr)
        return NOTHING_CONCLUDED


@pytest.hookimpl(wrapper=True)
def pytest_internalerror(
    excinfo: pytest.ExceptionInfo[BaseException],
) -> Generator[None, object, object]:
    """The machine's failure is no fault in the code, so a traceback would not help."""
    if isinstance(excinfo.value, OSError):
        raise files.machine_error(excinfo.value) from None
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # With its fixture manager there, pytest has merely come across this package while collecting.
    if config.option.help or config.pluginmanager.has_plugin("funcmanage"):
        return
    from conformance.plugin.controller import Controller
    from conformance.plugin.executor import Executor

    # `hip-conformance run` has no other tests, so a further argument can only name cases.
    if _SUITE_MODULE in config.args:
        named = [word for word in config.args if word != _SUITE_MODULE]
        config.option.case = [*config.option.case, *named]
        config.args[:] = [_SUITE_MODULE]
    executor = Executor(config)
    config.pluginmanager.register(executor, "hip-conformance-executor")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config, executor), "hip-conformance-controller")
