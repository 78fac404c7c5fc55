"""The thin layer between pytest and the harness."""

import pytest

from conformance.plugin.arguments import add_options


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # With its fixture manager there, pytest has merely come across this package while collecting.
    if config.option.help or config.pluginmanager.has_plugin("funcmanage"):
        return
    from conformance.plugin.controller import Controller
    from conformance.plugin.executor import Executor

    executor = Executor(config)
    config.pluginmanager.register(executor, "hip-conformance-executor")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config, executor), "hip-conformance-controller")
