"""Brings a stored run up to date, keeping every result that is still current."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from conformance.corpus.load import listing, suite_of
from conformance.corpus.model import Corpus
from conformance.records.model import Run
from conformance.results.load import load_run
from conformance.results.review import still_valid
from conformance.results.sameness import differing_fact, differing_option, differing_variable
from conformance.support.errors import UserError


class Update:
    def __init__(self, path: Path, corpus: Corpus) -> None:
        self._path, self._corpus = path, corpus
        self._old = load_run(path)
        self.kept = still_valid(self._old, corpus)

    def lacks_any(self, ids: Iterable[str]) -> bool:
        return not {result.id for result in self.kept}.issuperset(ids)

    def check_loses_nothing(self, selection: str, shard: tuple[int, int] | None) -> None:
        """For an update that replaces the file."""
        known = listing(self._corpus)
        fix = "give the options that it was recorded with, or another file as --results"
        if selection not in ("", self._old.selection) or shard not in (None, self._old.shard):
            raise UserError(f"this selection would drop results of {self._path}", fix)
        for result in (result for result in self._old.results if result.id not in known):
            raise UserError(f"{self._path} holds {result.id!r:.120}, which is no case here", fix)

    def heading(self, fresh: Run | None, selection: str, shard: tuple[int, int] | None) -> Run:
        """`fresh` describes the shim that will run what is missing, if anything is."""
        if fresh and (what := self._difference(fresh)):
            raise UserError(
                f"cannot update {self._path}: its {what} differs from this run's",
                "use the same shim, device and options, or record a new run",
            )
        return replace(
            fresh or self._old,
            suite=suite_of(self._corpus),
            date=self._old.date,
            updated=datetime.now(UTC).isoformat(timespec="seconds"),
            complete=False,
            selection=selection,
            shard=shard,
            results=(),
        )

    def _difference(self, fresh: Run) -> str:
        old = self._old
        fact = differing_fact(old, fresh)
        flags = {"--no-device": "no_device", "--no-execution": "no_execution"}
        found = [
            fact and f"shim's {fact}",
            *(flag for flag, name in flags.items() if getattr(old, name) != getattr(fresh, name)),
            differing_option(old, fresh),
            differing_variable(old, fresh),
        ]
        return next(filter(None, found), "")
