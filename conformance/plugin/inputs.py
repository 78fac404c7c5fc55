"""The files that a run reads, none of which its output may replace."""

import contextlib
import shlex
from itertools import product
from pathlib import Path

import pytest

_OF_CASES = ("**/*.toml", "helpers/*.h")
_OF_A_BUNDLE = ("manifest.json", "bin/*", "lib/*")


def input_files(config: pytest.Config) -> list[Path]:
    given = config.option
    # These may as well be plain names, which no output can harm.
    words = [given.shim, given.fallback, given.workload]
    with contextlib.suppress(ValueError):  # The set-up reports a launcher that cannot be read.
        words += shlex.split(given.launcher)
    places = [
        *product(given.cases, _OF_CASES),
        *product(filter(None, [given.bundle]), _OF_A_BUNDLE),
    ]
    return [
        *filter(
            None,
            [given.baseline, given.failed_in, None if updates_in_place(config) else given.update],
        ),
        *(Path(word) for word in words if "/" in word or "." in word),
        *(path for folder, pattern in places for path in folder.glob(pattern)),
    ]


def updates_in_place(config: pytest.Config) -> bool:
    given = config.option
    return bool(given.update) and given.update.resolve() == given.results.resolve()
