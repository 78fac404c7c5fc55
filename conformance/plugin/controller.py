"""Leads a run through its life by pytest's hooks, in the process that the user started."""

import signal
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pytest

from conformance.plugin.executor import PLAN, Executor
from conformance.plugin.items import attached_result
from conformance.plugin.terminal import ShortOutput
from conformance.run.life import Life
from conformance.support import files
from conformance.support.errors import FAILED, NOTHING_CONCLUDED, UserError


class Controller:
    def __init__(self, config: pytest.Config, executor: Executor) -> None:
        self._config, self._executor, given = config, executor, config.option
        # We write JUnit ourselves: pytest would name tests after paths, and know no verdicts.
        junit, given.xmlpath = getattr(given, "xmlpath", None), None
        self._life = Life(given, Path(junit).expanduser() if junit else None, given.verbose)
        config.add_cleanup(self._life.close)
        if getattr(given, "dist", "no") in ("load", "worksteal"):
            given.dist = "loadscope"
        self._short_output = ShortOutput(config)
        config.pluginmanager.register(self._short_output, "hip-conformance-output")
        self._expected: set[str] = set()
        self._others_failed = False
        self._breakdown = ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self._handle(signal.SIGTERM, signal.default_int_handler)
        life, only_lists = self._life, self._config.option.collectonly
        try:
            self._executor.worker = life.listed() if only_lists else life.begin(self._narrowing())
        # This is the one kind of error that pytest passes on without a banner or a traceback.
        except UserError as error:
            raise pytest.UsageError from life.given_up(error)
        except OSError as error:
            raise pytest.UsageError from life.given_up(files.machine_error(error))
        except KeyboardInterrupt:
            pytest.exit("interrupted during set-up", NOTHING_CONCLUDED)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[PLAN] = msgspec.json.encode(self._executor.worker.plan).decode()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._expect(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect([item.nodeid for item in session.items])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if result := attached_result(report):
            self._life.add(result)
        elif report.failed and (name := report.nodeid.rpartition("::")[2]) in self._expected:
            self._breakdown = f"the harness failed while it ran {name}"
        elif report.failed:
            self._others_failed = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self._breakdown = "an xdist worker died"

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        self._life.progress.end()
        if self._life.recording:
            # A second signal must not cost the files that the first one is waiting for.
            self._handle(signal.SIGINT, signal.SIG_IGN)
            self._handle(signal.SIGTERM, signal.SIG_IGN)
            try:
                session.exitstatus = self._finish()
            except UserError as error:
                self._life.closing_lines.append(f"error: {error}")
                session.exitstatus = NOTHING_CONCLUDED
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        lines = self._life.closing_lines
        if self._short_output.leave_out_failures(terminalreporter) and lines:
            lines.append("-v prints every failure, and so does --tb=short")
        yield
        if lines:
            terminalreporter.section("hip-conformance")
        for line in lines:
            terminalreporter.write_line(line)

    def _narrowing(self) -> list[str]:
        """By pytest's own options."""
        given = self._config.option
        parts = {
            f"-k {given.keyword}": given.keyword,
            f"-m {given.markexpr}": given.markexpr,
            "--deselect": given.deselect,
            "--lf": getattr(given, "lf", False),
            "--stepwise": getattr(given, "stepwise", False),
            "node ids": any("::" in argument for argument in self._config.args),
        }
        return [words for words, applies in parts.items() if applies]

    def _handle(self, number: signal.Signals, handler: Any) -> None:
        self._config.add_cleanup(partial(_restore, number, signal.signal(number, handler)))

    def _expect(self, node_ids: Sequence[str]) -> None:
        ours = {selected.id for selected in self._executor.worker.plan.selected}
        is_first = not self._expected
        self._expected |= ours & {node_id.rpartition("::")[2] for node_id in node_ids}
        if is_first and self._expected and self._life.recording:
            self._life.progress.begin(len(self._expected), "cases")

    def _finish(self) -> int:
        status = self._life.finish(self._expected, self._config.option.maxfail or 0)
        if self._breakdown:
            fix = "repeat the command, with --resume if it has --results"
            raise UserError(self._breakdown, fix)
        return max(status, FAILED) if self._others_failed else status


def _restore(number: signal.Signals, handler: Any) -> None:
    signal.signal(number, handler)
