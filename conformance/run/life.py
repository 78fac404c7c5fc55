"""Sets a run up, gathers its results, writes its files and gives its exit status."""

import contextlib
from argparse import Namespace
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.corpus.load import listing, load_corpus
from conformance.corpus.model import Case, Corpus
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.results.baseline import read_baseline
from conformance.results.gate import Gate
from conformance.results.journal import interrupted_run
from conformance.results.privacy import scrubbed_run
from conformance.results.review import still_valid
from conformance.results.update import Update
from conformance.run import selection, summary
from conformance.run.flags import options_of
from conformance.run.options import parse_shard
from conformance.run.outputs.inputs import input_files, updates_in_place
from conformance.run.outputs.run_files import RunFiles
from conformance.run.plan import Plan, Worker
from conformance.run.recording import Recording, heading_of
from conformance.run.session import Session, open_session
from conformance.support.cache import Cache
from conformance.support.errors import FAILED, UserError
from conformance.support.progress import Progress

Part = tuple[str, tuple[int, int] | None]
"""How the suite was narrowed, and which shard of it this is."""


class Life:
    def __init__(self, given: Namespace, junit: Path | None, verbosity: int) -> None:
        """`given` has the values of `flags.OF_A_RUN`."""
        given.results = given.results or given.update
        self._given, self._junit, self._is_verbose = given, junit, verbosity > 0
        self._files = RunFiles(given.results, junit, given.keep_private)
        self._resources = contextlib.ExitStack()
        self._cases: Mapping[str, Case] = {}
        self._plan = Plan([])
        self.progress = Progress(verbosity)
        self.recording: Recording | None = None
        self.closing_lines: list[str] = []

    def listed(self) -> Worker:
        """For a user who only wants to see what would run."""
        corpus = load_corpus(options_of(self._given).case_folders, Cache())
        return Worker(Plan(selection.select(self._given, corpus)))

    def begin(self, also_narrowed_by: Sequence[str]) -> Worker:
        given = self._given
        self._files.claim(input_files(given), continues=given.resume or updates_in_place(given))
        options = options_of(given)
        corpus = load_corpus(options.case_folders, Cache())
        selected = selection.select(given, corpus)
        plan = Plan(selected, _gate(given.baseline, given.strict_baseline, corpus))
        if given.resume and not given.results:
            raise UserError("--resume does not know which run", "give the same --results as before")
        narrowing = " ".join([*selection.described(given), *also_narrowed_by])
        part = narrowing, parse_shard(given.shard) if given.shard else None
        update, session = self._update(corpus, part), None
        if not update or update.lacks_any(one.id for one in selected):
            opened = open_session(options, self.progress, corpus=corpus)
            session = self._resources.enter_context(opened)
            station = session.station
            plan = replace(plan, shim=station.options.shim, suite_digest=corpus.digest)
            plan = replace(plan, machine=station.machine, folder=str(station.folder))
        self.recording, self._cases = self._record(session, update, part), corpus.cases
        self.progress.tell(summary.header(self.recording.heading))
        self._plan = replace(plan, earlier=dict(self.recording.results))
        worker = Worker(self._plan)
        self._resources.callback(worker.close)
        if session:
            worker.use(session, self.recording.add)
        return worker

    def given_up(self, error: UserError) -> UserError:
        """Ends a run whose set-up failed, and adds to the error what became of its files."""
        self._resources.close()
        notes = [f"the earlier file is kept as {path}" for path in self._files.kept]
        try:
            self._files.explain(f"the set-up failed: {error}")
        except UserError as further:
            notes.append(further.line)
        except OSError as further:
            notes.append(f"no JUnit was written: {further.strerror}")
        return UserError(error.cause, error.fix, "\n".join(filter(None, [error.detail, *notes])))

    def add(self, result: Result) -> None:
        assert self.recording
        self.recording.add(result)
        self.progress.advance()

    def finish(self, expected: Collection[str], most_failures: int) -> int:
        """A run that was to stop at `most_failures` has failed, though it is not complete."""
        assert self.recording
        self._resources.close()
        given, gate = self._given, self._plan.gate
        run = self.recording.run([one.id for one in self._plan.selected if one.id in expected])
        outcome = gate.outcome(run)
        lines = summary.closing(run, outcome, gate, self._cases, self._is_verbose)
        self.closing_lines = lines
        try:
            if updates_in_place(given) and not run.complete:
                self._files.keep_earlier_run()
            self.recording.write(run, gate, given.slim)
        finally:
            self._files.settle(self.recording.written, run.complete)
            lines += [f"wrote {path}" for path in self.recording.written]
            lines += [f"the earlier file is kept as {path}" for path in self._files.kept]
        lines += summary.advice(run, outcome, self._cases, given.results)
        has_errors = any(result.verdict is Verdict.ERROR for result in run.results)
        failures = sum(len(own) for change, own in outcome.changes.items() if gate.fails_on(change))
        return FAILED if 0 < most_failures <= failures and not has_errors else outcome.status

    def close(self) -> None:
        self._resources.close()
        self.progress.close()
        self._files.release()

    def _update(self, corpus: Corpus, part: Part) -> Update | None:
        given = self._given
        if not given.update:
            return None
        if given.resume:
            raise UserError("--update continues a run by itself", "drop --resume")
        update = Update(given.update, corpus)
        if updates_in_place(given):
            update.check_loses_nothing(*part)
        return update

    def _record(self, session: Session | None, update: Update | None, part: Part) -> Recording:
        given, heading = self._given, heading_of(session, *part) if session else None
        if heading and not given.keep_private:
            heading = scrubbed_run(heading)
        earlier = update.kept if update else []
        if update:
            heading = update.heading(heading, *part)
            heading = heading if given.keep_private else scrubbed_run(heading)
        assert heading
        if given.resume and session:
            earlier = still_valid(interrupted_run(given.results, heading), session.corpus)
        return Recording(heading, given.results, self._junit, given.keep_private, earlier)


def _gate(path: Path | None, is_strict: bool, corpus: Corpus) -> Gate:
    if path is None:
        return Gate()
    baseline, listed = read_baseline(path), listing(corpus)
    own = {case.id for case in corpus.cases.values() if not case.is_shipped}
    shipped = {case_id: revision for case_id, revision in listed.items() if case_id not in own}
    return Gate(baseline, is_strict, frozenset(listed), baseline.never_saw(shipped, own))
