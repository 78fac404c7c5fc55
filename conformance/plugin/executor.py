"""Collects cases and concludes them: in the one process of a run, or in each xdist worker."""

from collections import defaultdict
from pathlib import Path

import msgspec
import pytest

from conformance.plugin.items import CaseFailedError, CaseItem, SuiteFile, may_match
from conformance.records.verdicts import Verdict
from conformance.run import summary
from conformance.run.plan import Plan, Worker
from conformance.support.data_files import PACKAGE

PLAN = "hip-conformance"
_SUITE_FILE = PACKAGE / "test_hip.py"


class Executor:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._groups: dict[str, list[str]] = defaultdict(list)
        self.worker = Worker(Plan([]))

    def pytest_sessionstart(self) -> None:
        if sent := getattr(self._config, "workerinput", {}).get(PLAN):
            self.worker = Worker(msgspec.json.decode(sent, type=Plan))
            self.worker.join(self._config.option)

    def pytest_unconfigure(self) -> None:
        self.worker.close()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = collection_path.resolve()
        return True if path.parent == PACKAGE and path != _SUITE_FILE else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> pytest.File | None:
        if module_path.resolve() != _SUITE_FILE:
            return None
        above = [module_path.name, *(node.name for node in parent.listchain()[1:])]
        members = may_match(self._config.option.keyword, self.worker.plan.selected, above)
        return SuiteFile.from_parent(
            parent, path=module_path, members=members, conclude=self._conclude
        )

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, CaseItem) and item.parent:
                self._groups[item.parent.name].append(item.name)
        # An xdist worker does not know which groups it will be given, so it starts each on demand.
        if not hasattr(self._config, "workerinput"):
            self.worker.start(case_id for ids in self._groups.values() for case_id in ids)

    def _conclude(self, item: CaseItem) -> None:
        assert item.parent
        self.worker.start(self._groups.pop(item.parent.name, ()))
        result, plan, given = self.worker.result(item.name), self.worker.plan, self._config.option
        item.attach(result)
        change = plan.gate.change(result, given.no_device)
        if plan.gate.fails_on(change) or result.verdict is Verdict.ERROR:
            line = plan.gate.described(result, change)
            raise CaseFailedError(summary.failure(result, line, given, plan.shim))
        if result.is_fault:
            pytest.xfail(plan.gate.described(result, change))
        if result.verdict is Verdict.SKIPPED or not result.owed:
            pytest.skip(result.reason)
