import os
from pathlib import Path

import typer

SETTINGS = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "add_help_option": False,
}


def command(context: typer.Context) -> None:
    """Run the suite. Takes the options of `pytest conformance`, and pytest's own."""
    import pytest

    # The settings and conftest files of the project that we happen to stand in are not ours.
    apart = [f"--config-file={os.devnull}", f"--rootdir={Path.cwd()}", "--noconftest"]
    suite = ["--assert=plain", "-p", "conformance.plugin", "--pyargs", "conformance.test_hip"]
    raise typer.Exit(int(pytest.main([*apart, *suite, *context.args])))
