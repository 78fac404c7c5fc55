"""Holds a run's two files from before its set-up, so that nothing old passes for its results."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from conformance.results.journal import journal_path
from conformance.results.privacy import scrub
from conformance.run.outputs.previous import previous_path, set_aside, supersede
from conformance.support import files
from conformance.support.locks import as_only_writer

_UNFINISHED = "the run has not ended, or was killed"


class RunFiles:
    def __init__(self, results: Path | None, junit: Path | None, keeps_private: bool) -> None:
        self._results, self._junit, self._keeps_private = results, junit, keeps_private
        self._locks = contextlib.ExitStack()
        self._held: list[Path] = []

    def claim(self, inputs: Sequence[Path], continues: bool) -> None:
        """A run that `continues` the one in its run file leaves that file where it is."""
        results, junit = self._results, self._junit
        of_results = [results, previous_path(results), journal_path(results)] if results else []
        of_junit = [junit, previous_path(junit)] if junit else []
        # Whichever is refused, the other must not stay as it was.
        try:
            if junit:
                self._hold(junit, of_junit, [*inputs, *of_results], is_stale=True)
                self.explain(_UNFINISHED)
        finally:
            if results:
                self._hold(results, of_results, [*inputs, *of_junit], is_stale=not continues)

    def explain(self, problem: str) -> None:
        """Leaves JUnit that says why there are no results."""
        if self._junit and self._junit in self._held:
            from conformance.results.junit import format_junit_without_run  # Most runs write none.

            problem = problem if self._keeps_private else scrub(problem)
            files.write_atomically(self._junit, format_junit_without_run(problem))

    @property
    def kept(self) -> list[Path]:
        """The files of an earlier run that have been set aside."""
        return [previous for previous in map(previous_path, self._held) if previous.exists()]

    def keep_earlier_run(self) -> None:
        """Before an unfinished run is written over the finished one that it continues."""
        if self._results and self._results in self._held:
            set_aside(self._results)

    def settle(self, written: Sequence[Path], is_finished: bool) -> None:
        for path in (path for path in self._held if path in written):
            supersede(path, is_finished)

    def release(self) -> None:
        self._locks.close()

    def _hold(self, path: Path, own: list[Path], others: list[Path], is_stale: bool) -> None:
        files.check_writable(path)
        if not files.is_plain(path):
            return
        for one in own:
            files.check_apart(one, others)
        self._locks.enter_context(as_only_writer(path.resolve()))
        if is_stale:
            set_aside(path)
        self._held.append(path)
