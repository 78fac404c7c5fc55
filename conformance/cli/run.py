import argparse
import os
from functools import partial
from pathlib import Path

import typer

from conformance.flags import declare_for_a_run

SETTINGS = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "add_help_option": False,
}


def command(context: typer.Context) -> None:
    """Run the suite on a shim."""
    if {"-h", "--help"} & set(context.args):
        print(_help(), end="")
        return
    import pytest

    # The settings and conftest files of the project that we happen to stand in are not ours.
    apart = [f"--config-file={os.devnull}", f"--rootdir={Path.cwd()}", "--noconftest"]
    plugins = ["-p", "conformance.plugin", "-p", "conformance.plugin.direct"]
    suite = ["--assert=plain", "--pyargs", "conformance.test_hip"]
    raise typer.Exit(int(pytest.main([*apart, *plugins, *suite, *context.args])))


def _help() -> str:
    """pytest's own has hundreds of lines, of which few apply."""
    parser = argparse.ArgumentParser(
        usage="hip-conformance run [OPTIONS] [ID...]",
        description="Run the suite, or the cases, functions and areas that are named. Exits 1 on"
        " a fault that no baseline knows, and 2 if nothing can be concluded.",
        epilog="`pytest --help` lists the other options of pytest, which work here too.",
        formatter_class=partial(argparse.HelpFormatter, max_help_position=26),
        add_help=False,
    )
    declare_for_a_run(parser.add_argument)
    add = parser.add_argument_group("the most useful of pytest's options").add_argument
    add("--junitxml", metavar="FILE", help="write JUnit XML")
    add("-k", metavar="WORDS", help="only the cases whose ids match")
    add("-x", action="store_true", help="stop at the first failure")
    add("-v", action="store_true", help="list each case, each failure and each area")
    add("-q", action="store_true", help="show no progress")
    return parser.format_help()
