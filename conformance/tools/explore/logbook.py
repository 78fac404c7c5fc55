"""What a search has found: a reproducer and a case for each finding, and JUnit for them all."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace

from conformance.build.builder import Builder
from conformance.corpus.model import CASE_FORMAT, Written
from conformance.probes.reproduce import reproducer
from conformance.records.labels import described
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.results import privacy
from conformance.results.gate import Gate
from conformance.results.junit import format_junit
from conformance.run.recording import heading_of
from conformance.run.session import Session
from conformance.support import files
from conformance.support.errors import UserError
from conformance.support.progress import Progress
from conformance.support.text import one_line
from conformance.tools.explore.interpreter import UNIT, as_case

JUNIT = "junit.xml"


@dataclass(frozen=True)
class Budget:
    programs: int | None
    seconds: float | None


class Logbook:
    def __init__(
        self, session: Session, seed: int, budget: Budget, out: Path, progress: Progress
    ) -> None:
        self._session, self._budget, self._out, self._progress = session, budget, out, progress
        self._heading = heading_of(session, f"explore --seed {seed}")
        self.results: dict[str, Result] = {}
        self.programs = 0
        print(f"{described(self._heading)}, seed {seed}")

    @property
    def found(self) -> int:
        return sum(result.is_fault for result in self.results.values())

    def count(self, programs: int = 1) -> None:
        self.programs += programs
        for _ in range(programs):
            self._progress.advance()

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        """The findings so far are kept, however the search ends."""
        ending = Result(f"{UNIT}/programs", UNIT, Verdict.ERROR, reason="it was interrupted")
        self._progress.begin(self._budget.programs or 0, "programs")
        try:
            yield
            ending = replace(ending, verdict=Verdict.PASS, reason=f"{self.programs} were run")
        except UserError as error:
            ending = replace(ending, reason=error.line)
            raise
        finally:
            self._progress.end()
            results = tuple(map(privacy.scrubbed_result, [*self.results.values(), ending]))
            run = replace(privacy.scrubbed_run(self._heading), complete=True, results=results)
            files.write_atomically(self._out / JUNIT, format_junit(run, Gate()))

    def keep(self, written: Written, result: Result, is_about_validity: bool = False) -> None:
        session, case = self._session, as_case(written, self._session.corpus)
        name = f"{case.function}-{case.name.rpartition('/')[2]}"
        folder = self._out if result.is_fault else self._out / "not-seen-again"
        toolchain = session.programs.toolchain if isinstance(session.programs, Builder) else None
        shown = replace(case, validates=(case.id,)) if is_about_validity else case
        alone = replace(session.corpus, cases={case.id: shown})
        program = reproducer(case.id, alone, toolchain, self._heading)
        files.write_atomically(folder / f"{name}.cpp", program)
        files.write_atomically(folder / "cases" / "explored" / f"{name}.toml", format_case(written))
        self.results[case.id] = replace(result, area=case.area, claim=case.claim)
        label = "finding" if result.is_fault else "no finding"
        self._progress.aside(
            f"{label}: {case.id}: {one_line(result.reason)}\n  {folder / name}.cpp"
        )


def format_case(written: Written) -> str:
    table = msgspec.to_builtins(written)
    texts: dict[str, Any] = {
        key: tomlkit.string("\n" + table.pop(key).lstrip(), literal=True, multiline=True)
        for key in ("globals", "code")
    }
    for key in ("conditions", "expect"):
        if key in table:
            texts[key] = tomlkit.inline_table()
            texts[key].update(table.pop(key))
    return tomlkit.dumps({"format": CASE_FORMAT, "case": [table | texts]})
