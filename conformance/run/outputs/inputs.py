"""The files that a run reads, none of which its output may replace."""

import contextlib
import shlex
from argparse import Namespace
from itertools import product
from pathlib import Path

_OF_CASES = ("**/*.toml", "helpers/*.h")
_OF_A_BUNDLE = ("manifest.json", "bin/*", "lib/*")


def input_files(given: Namespace) -> list[Path]:
    # These may as well be plain names, which no output can harm.
    words = [given.shim, given.fallback, given.workload]
    with contextlib.suppress(ValueError):  # The set-up reports a launcher that cannot be read.
        words += shlex.split(given.launcher)
    places = [
        *product(given.case_folders, _OF_CASES),
        *product(filter(None, [given.bundle]), _OF_A_BUNDLE),
    ]
    runs = [given.failed_in, None if updates_in_place(given) else given.update]
    return [
        *filter(None, [given.baseline, *runs]),
        *(Path(word) for word in words if "/" in word or "." in word),
        *(path for folder, pattern in places for path in folder.glob(pattern)),
    ]


def updates_in_place(given: Namespace) -> bool:
    return bool(given.update) and given.update.resolve() == given.results.resolve()
