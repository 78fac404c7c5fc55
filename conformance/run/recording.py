"""Gathers a run's results, and writes its journal, run file and JUnit."""

import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from conformance.corpus.load import suite_of
from conformance.records.model import Result, Run, Settings
from conformance.results import privacy
from conformance.results.gate import Gate
from conformance.results.journal import Journal
from conformance.results.runfile import slimmed, write_run
from conformance.run.session import Session
from conformance.support import files
from conformance.support.cache import digest


def heading_of(session: Session, selection: str = "", shard: tuple[int, int] | None = None) -> Run:
    devices, options = session.programs.target.devices, session.station.options
    return Run(
        shim=session.station.machine.shim,
        suite=suite_of(session.corpus),
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        complete=False,
        no_device=options.no_device,
        no_execution=options.no_execution,
        selection=selection,
        shard=shard,
        launcher=shlex.join(options.launcher),
        settings=Settings(
            repeat=options.repeat,
            case_timeout=options.case_timeout,
            isolate=options.isolate,
            launcher_digest=digest(options.launcher)[:16] if options.launcher else "",
            masks=tuple(filter(None, [devices.mask, devices.index_variable, *devices.other_masks])),
        ),
        environment=privacy.allowed_environment(
            [devices.mask, *devices.other_masks, *devices.recorded]
        ),
        results=(),
    )


class Recording:
    def __init__(
        self,
        heading: Run,
        path: Path | None,
        junit: Path | None,
        private: bool,
        earlier: list[Result],
    ) -> None:
        """`earlier` has the results that an update or a resumed run takes over."""
        self.heading = heading
        self._path, self._junit, self._keeps_private = path, junit, private
        for output in filter(None, [path, junit]):
            files.check_writable(output)
        earlier = earlier if private else [privacy.scrubbed_result(result) for result in earlier]
        self.results = {result.id: result for result in earlier}
        self.written: list[Path] = []
        has_journal = path and files.is_plain(path)
        self._journal = Journal(path, self.heading, earlier) if path and has_journal else None

    def add(self, result: Result) -> None:
        if result.id not in self.results:
            kept = result if self._keeps_private else privacy.scrubbed_result(result)
            self.results[result.id] = kept
            if self._journal:
                self._journal.add(kept)

    def run(self, expected: Sequence[str]) -> Run:
        results = tuple(self.results[i] for i in expected if i in self.results)
        return replace(self.heading, results=results, complete=0 < len(results) == len(expected))

    def write(self, run: Run, gate: Gate, is_slim: bool) -> list[Path]:
        """Each file is written even if the other cannot be."""
        try:
            if self._path:
                write_run(slimmed(run) if is_slim else run, self._path)
                self.written.append(self._path)
        finally:
            if self._journal:
                self._journal.close(keep=not (run.complete and self.written))
            if self._junit:
                from conformance.results.junit import format_junit  # Most runs write none.

                files.write_atomically(self._junit, format_junit(run, gate))
                self.written.append(self._junit)
        return self.written
