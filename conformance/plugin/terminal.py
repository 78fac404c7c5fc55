"""Keeps pytest's own output short, unless the user has asked for more."""

from collections.abc import Generator
from typing import Any

import pytest

from conformance.plugin.items import RESULT_PROPERTY
from conformance.run.summary import MOST_FAILURES_IN_FULL


class ShortOutput:
    def __init__(self, config: pytest.Config) -> None:
        self._options = config.option
        self._is_running = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        """A progress bar takes the place of thousands of dots and letters."""
        status = yield
        is_ours = any(name == RESULT_PROPERTY for name, _ in getattr(report, "user_properties", ()))
        is_silent = is_ours and self._is_running and self._options.verbose <= 0
        return (status[0], "", "") if is_silent else status

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._is_running = False

    def leave_out_failures(self, reporter: Any) -> bool:
        """Where there are too many to read. Says whether it did."""
        is_asked_for = self._options.tbstyle != "auto" or self._options.verbose > 0
        if is_asked_for or len(reporter.stats.get("failed", ())) <= MOST_FAILURES_IN_FULL:
            return False
        self._options.tbstyle = "no"
        if self._options.reportchars == "fE":
            reporter.reportchars = "E"
        return True
