"""Sets a run up once, gathers its results, writes its files and gives its exit status."""

import signal
from collections.abc import Generator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import pytest

from conformance import files
from conformance.cache import Cache
from conformance.corpus.load import listing, load_corpus
from conformance.corpus.model import Case, Corpus
from conformance.errors import UserError
from conformance.history.review import still_valid
from conformance.history.update import Update
from conformance.options import parse_shard
from conformance.outputs.progress import Progress
from conformance.outputs.run_files import RunFiles
from conformance.plugin import summary
from conformance.plugin.arguments import describe_selection, options_from
from conformance.plugin.executor import HANDOVER, Executor, Handover, select
from conformance.plugin.inputs import input_files, updates_in_place
from conformance.plugin.items import attached_result
from conformance.plugin.terminal import ShortOutput
from conformance.recording import Recording, heading_of
from conformance.results.baseline import read_baseline
from conformance.results.gate import FAILED, NOTHING_CONCLUDED, Gate
from conformance.results.journal import interrupted_run
from conformance.results.privacy import scrubbed_run
from conformance.run.station import Machine
from conformance.session import Session, open_session
from conformance.verdicts import Verdict

Part = tuple[str, tuple[int, int] | None]
"""How the suite was narrowed, and which shard of it this is."""


class Controller:
    def __init__(self, config: pytest.Config, executor: Executor) -> None:
        self.config, self.executor = config, executor
        # We write JUnit ourselves: pytest would name tests after paths, and know no verdicts.
        junit, config.option.xmlpath = getattr(config.option, "xmlpath", None), None
        self._junit = Path(junit).expanduser() if junit else None
        config.option.results = config.option.results or config.option.update
        self._files = RunFiles(config.option.results, self._junit, config.option.keep_private)
        config.add_cleanup(self._files.release)
        if getattr(config.option, "dist", "no") in ("load", "worksteal"):
            config.option.dist = "loadscope"
        self._progress = Progress(config.option.verbose)
        config.add_cleanup(self._progress.close)
        self._short_output = ShortOutput(config)
        config.pluginmanager.register(self._short_output, "hip-conformance-output")
        self._cases: Mapping[str, Case] = {}
        self._recording: Recording | None = None
        self._handover: Handover | None = None
        self._expected: set[str] = set()
        self._others_failed = False
        self._breakdown = ""
        self._closing_lines: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self._handle(signal.SIGTERM, signal.default_int_handler)
        try:
            self._begin()
        except UserError as error:
            self._give_up(error)
        except OSError as error:
            self._give_up(files.machine_error(error))
        except KeyboardInterrupt:
            pytest.exit("interrupted during set-up", NOTHING_CONCLUDED)

    def pytest_report_header(self) -> list[str]:
        return summary.header(self._recording.heading) if self._recording else []

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[HANDOVER] = msgspec.json.encode(self._handover).decode()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._expect(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect([item.nodeid for item in session.items])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (result := attached_result(report)) and self._recording:
            self._recording.add(result)
            self._progress.advance()
        elif report.failed and report.nodeid.rpartition("::")[2] in self._expected:
            self._breakdown = f"the harness failed while it ran {report.nodeid.rpartition('::')[2]}"
        elif report.failed:
            self._others_failed = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self._breakdown = "an xdist worker died"

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        self._progress.end()
        if self._recording and self._handover:
            # A second signal must not cost the files that the first one is waiting for.
            self._handle(signal.SIGINT, signal.SIG_IGN)
            self._handle(signal.SIGTERM, signal.SIG_IGN)
            try:
                self.executor.resources.close()
                session.exitstatus = self._finish(self._recording, self._handover.gate)
            except UserError as error:
                self._closing_lines.append(f"error: {error}")
                session.exitstatus = NOTHING_CONCLUDED
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        if self._short_output.leave_out_failures(terminalreporter) and self._closing_lines:
            self._closing_lines.append("-v prints every failure, and so does --tb=short")
        yield
        if self._closing_lines:
            terminalreporter.section("hip-conformance")
        for line in self._closing_lines:
            terminalreporter.write_line(line)

    def _begin(self) -> None:
        given = self.config.option
        if not given.collectonly:
            continues = given.resume or updates_in_place(self.config)
            self._files.claim(input_files(self.config), continues)
        options = options_from(self.config)
        corpus = load_corpus(options.case_folders, Cache())
        self._cases = corpus.cases
        selected = self.executor.selected = select(self.config, corpus)
        if given.collectonly:
            return
        gate = _gate(given.baseline, given.strict_baseline, corpus)
        if given.resume and not given.results:
            raise UserError("--resume does not know which run", "give the same --results as before")
        part = describe_selection(self.config), parse_shard(given.shard) if given.shard else None
        update = self._update(corpus, part)
        session = None
        if not update or update.lacks_any(one.id for one in selected):
            opened = open_session(options, self._progress, corpus=corpus)
            session = self.executor.resources.enter_context(opened)
        recording = self._recording = self._record(session, update, part)
        self._handover = Handover(
            shim=session.station.options.shim if session else "",
            machine=session.station.machine if session else Machine(recording.heading.shim),
            folder=str(session.station.folder) if session else "",
            suite_digest=corpus.digest,
            selected=selected,
            gate=gate,
            earlier=dict(recording.results),
        )
        self.executor.begin(session, self._handover, recording.add)

    def _update(self, corpus: Corpus, part: Part) -> Update | None:
        given = self.config.option
        if not given.update:
            return None
        if given.resume:
            raise UserError("--update continues a run by itself", "drop --resume")
        update = Update(given.update, corpus)
        if updates_in_place(self.config):
            update.check_loses_nothing(*part)
        return update

    def _record(self, session: Session | None, update: Update | None, part: Part) -> Recording:
        given, heading = self.config.option, heading_of(session, *part) if session else None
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

    def _give_up(self, error: UserError) -> NoReturn:
        self.executor.resources.close()
        notes = [f"the earlier file is kept as {path}" for path in self._files.kept]
        try:
            self._files.explain(f"the set-up failed: {error}")
        except UserError as further:
            notes.append(further.line)
        except OSError as further:
            notes.append(f"no JUnit was written: {further.strerror}")
        told = UserError(error.cause, error.fix, "\n".join(filter(None, [error.detail, *notes])))
        # The one kind of error that pytest passes on without a banner or a traceback.
        raise pytest.UsageError from told

    def _handle(self, number: signal.Signals, handler: Any) -> None:
        self.config.add_cleanup(partial(_restore, number, signal.signal(number, handler)))

    def _expect(self, node_ids: Sequence[str]) -> None:
        ours = {selected.id for selected in self.executor.selected}
        is_first = not self._expected
        self._expected |= ours & {node_id.rpartition("::")[2] for node_id in node_ids}
        if is_first and self._expected and self._recording:
            self._progress.begin(len(self._expected), "cases")

    def _finish(self, recording: Recording, gate: Gate) -> int:
        given = self.config.option
        order = [s.id for s in self.executor.selected if s.id in self._expected]
        run = recording.run(order)
        outcome = gate.outcome(run)
        self._closing_lines = summary.closing(run, outcome, gate.is_strict, given.verbose > 0)
        try:
            if updates_in_place(self.config) and not run.complete:
                self._files.keep_earlier_run()
            recording.write(run, gate)
        finally:
            self._files.settle(recording.written, run.complete)
            self._closing_lines += [f"wrote {path}" for path in recording.written]
            self._closing_lines += [f"the earlier file is kept as {p}" for p in self._files.kept]
        self._closing_lines += summary.advice(run, outcome, self._cases, given.results)
        if self._breakdown:
            raise UserError(
                self._breakdown, "repeat the command, with --resume if it has --results"
            )
        has_errors = any(result.verdict is Verdict.ERROR for result in run.results)
        failures = sum(len(own) for change, own in outcome.changes.items() if gate.fails_on(change))
        most_failures = given.maxfail
        if most_failures and failures >= most_failures and not has_errors:
            return FAILED
        return max(outcome.status, FAILED) if self._others_failed else outcome.status


def _gate(path: Path | None, is_strict: bool, corpus: Corpus) -> Gate:
    if path is None:
        return Gate()
    baseline, ids = read_baseline(path), frozenset(listing(corpus))
    own = {case.id for case in corpus.cases.values() if not case.is_shipped}
    return Gate(baseline, is_strict, ids, baseline.never_saw(ids - own, own))


def _restore(number: signal.Signals, handler: Any) -> None:
    signal.signal(number, handler)
