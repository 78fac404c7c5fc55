"""Shows that long work goes on: a bar on a terminal, and now and then a line in a log."""

import contextlib
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 60
_BAR = "{percentage:3.0f}%|{bar:24}| {n_fmt}/{total_fmt} {unit} [{elapsed}] {desc}"
_COUNTER = "{n_fmt} {unit} [{elapsed}] {desc}"


class Progress:
    def __init__(self, verbosity: int = 0) -> None:
        """Below 0 it prints nothing, and above 0 it prints each step in place of the bar."""
        self._verbosity = verbosity
        # A copy, since compilers report from other threads while pytest captures the streams.
        self._stream = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
        self._lock = threading.Lock()
        self._bar: Any = None
        self._done, self._total, self._unit, self._spoke = 0, 0, "", time.monotonic()

    def __call__(self, step: str) -> None:
        """Hears what is being done just now."""
        with self._lock:
            if self._bar is not None:
                self._bar.set_description_str(step, refresh=False)
                self._bar.update(0)
            elif self._verbosity > 0:
                self._say(f"[{step}]")

    def tell(self, line: str) -> None:
        """Says what a user wants to know before the work is done."""
        if self._verbosity >= 0:
            self._say(line)

    def begin(self, total: int, unit: str) -> None:
        """A `total` of 0 stands for one that is not known."""
        self._done, self._total, self._unit = 0, total, unit
        if self._verbosity == 0 and self._stream.isatty():
            from tqdm import tqdm  # Only a terminal needs it.

            self._bar = tqdm(
                total=total, unit=unit, file=self._stream, bar_format=_BAR if total else _COUNTER,
                leave=False, miniters=0, delay=1, dynamic_ncols=True,
            )  # fmt: skip

    def advance(self, count: int = 1) -> None:
        with self._lock:
            self._done += count
            if self._bar is not None:
                self._bar.update(count)
            elif self._verbosity == 0 and time.monotonic() > self._spoke + _SECONDS_BETWEEN_LINES:
                of_all = f" of {self._total}" if self._total else ""
                self._say(f"[{self._done}{of_all} {self._unit}]")

    def aside(self, text: str) -> None:
        """Prints a result while the work goes on."""
        with self._lock:
            if self._bar is not None:
                self._bar.clear()
            print(text, flush=True)

    def end(self) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.close()
            self._bar, self._total = None, 0

    def over(self, items: Iterable[T], work: Collection[object], unit: str) -> Iterator[T]:
        """Counts the items as they come, one for each piece of `work`."""
        self.begin(len(work), unit)
        try:
            for item in items:
                self.advance()
                yield item
        finally:
            self.end()

    def close(self) -> None:
        self.end()
        with contextlib.suppress(OSError):
            self._stream.close()

    def _say(self, message: str) -> None:
        self._spoke = time.monotonic()
        # No one may be reading, which must not cost a case.
        with contextlib.suppress(OSError, ValueError):
            print(message, file=self._stream)
