"""Run the suite, or the cases, functions and areas that are named.

Exits 1 on a fault that no baseline knows, and 2 if nothing can be concluded. The other options of
pytest work here too.
"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.run.flags import OF_A_RUN, Flags, switch, value

FLAGS: Flags = {
    **OF_A_RUN,
    "--junitxml": value("FILE", "write JUnit XML"),
    "-k": value("WORDS", "only the cases whose ids match"),
    "-x": switch("stop at the first failure"),
    "-v": switch("list each case, each failure and each area"),
    "-q": switch("show no progress"),
}


def parse(parser: ArgumentParser, words: list[str]) -> Namespace:
    """Only for the help, since pytest's own has hundreds of lines. pytest reads all else."""
    parser.usage = "%(prog)s [OPTIONS] [ID...]"
    parser.parse_args([word for word in words if word in ("-h", "--help")])
    return Namespace(words=words)


def command(given: Namespace) -> int:
    import pytest

    # The settings and conftest files of the project that we happen to stand in are not ours.
    apart = [f"--config-file={os.devnull}", f"--rootdir={Path.cwd()}", "--noconftest"]
    plugins = ["-p", "conformance.plugin", "-p", "conformance.plugin.direct"]
    suite = ["--assert=plain", "-oconsole_output_style=classic", "--pyargs", "conformance.test_hip"]
    return pytest.main([*apart, *plugins, *suite, *given.words])
