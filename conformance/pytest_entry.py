"""Loaded by every pytest run in the environment. Adds nothing unless the suite is the target."""

from collections.abc import Generator

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    # pytest finds the conftest of a folder early enough for options, but not that of a package.
    known = early_config.known_args_namespace
    if known.pyargs and any(name.split(".")[0] == "conformance" for name in known.file_or_dir):
        early_config.pluginmanager.import_plugin("conformance.plugin")
    return (yield)
