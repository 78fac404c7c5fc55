"""Collects and runs cases: in the one process of a serial run, or in each xdist worker."""

import contextlib
import dataclasses
import os
import shlex
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import msgspec
import pytest
from msgspec import Struct

from conformance import selection
from conformance.corpus.model import Corpus
from conformance.data_files import PACKAGE
from conformance.errors import UserError
from conformance.options import parse_shard
from conformance.plugin.arguments import options_from, rerun_arguments
from conformance.plugin.items import CaseFailedError, CaseItem, SuiteFile
from conformance.results.gate import NOTHING_CONCLUDED, Gate
from conformance.results.model import Result
from conformance.run.runner import Runner
from conformance.run.station import Machine
from conformance.session import Session, open_session
from conformance.verdicts import Verdict

HANDOVER = "hip-conformance"
_WATCH_SECONDS = 0.2
_SUITE_FILE = PACKAGE / "test_hip.py"


class Handover(Struct, frozen=True):
    """What the controller found, so that set-up happens once."""

    shim: str
    machine: Machine
    folder: str
    suite_digest: str
    selected: list[selection.Selected]
    gate: Gate
    earlier: dict[str, Result]


def select(config: pytest.Config, corpus: Corpus) -> list[selection.Selected]:
    given, selected = config.option, selection.everything(corpus)
    if given.workload:
        from conformance.check.profile import needed_by, read_profile

        selected = needed_by(read_profile(given.workload), selected)
    if given.failed_in:
        selected = selection.failed_in(given.failed_in, selected, given.case)
    elif given.case:
        selected = selection.named(selected, given.case)
    return selection.shard_of(selected, parse_shard(given.shard)) if given.shard else selected


class Executor:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.resources = contextlib.ExitStack()
        self.selected: list[selection.Selected] = []
        self._handover: Handover | None = None
        self._runner: Runner | None = None
        self._groups: dict[str, list[str]] = defaultdict(list)
        self._problem = ""

    def begin(
        self, session: Session | None, handover: Handover, heard: Callable[[Result], None]
    ) -> None:
        """There is no session where an update has every result already."""
        if session:
            self._runner = Runner(
                session.corpus, session.programs, session.station, heard, handover.gate.wants_rerun
            )
            self.resources.callback(self._runner.close)
        self._handover, self.selected = handover, handover.selected

    def pytest_sessionstart(self) -> None:
        if not (sent := getattr(self.config, "workerinput", {}).get(HANDOVER)):
            return
        handover = msgspec.json.decode(sent, type=Handover)
        self._handover, self.selected = handover, handover.selected
        if not handover.folder:
            return
        _end_with_the_controller(Path(handover.folder))
        try:
            options = dataclasses.replace(options_from(self.config), shim=handover.shim)
            found = (handover.machine, Path(handover.folder))
            session = self.resources.enter_context(open_session(options, controller=found))
            _check_same(session, handover)
            self.begin(session, handover, lambda _: None)
        except UserError as error:
            self._problem = f"an xdist worker cannot start: {error.line}"

    def pytest_unconfigure(self) -> None:
        self.resources.close()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = collection_path.resolve()
        return True if path.parent == PACKAGE and path != _SUITE_FILE else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> pytest.File | None:
        if module_path.resolve() != _SUITE_FILE:
            return None
        return SuiteFile.from_parent(
            parent, path=module_path, members=self.selected, conclude=self._conclude
        )

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        earlier = self._handover.earlier if self._handover else {}
        for item in session.items:
            if isinstance(item, CaseItem) and item.parent and item.name not in earlier:
                self._groups[item.parent.name].append(item.name)
        # A worker does not know which groups it will be given, so it starts each on demand.
        if self._runner and not hasattr(self.config, "workerinput"):
            self._runner.start(case_id for ids in self._groups.values() for case_id in ids)

    def _conclude(self, item: CaseItem) -> None:
        assert self._handover
        result, gate = self._result(item), self._handover.gate
        item.attach(result)
        change = gate.change(result, self.config.option.no_device)
        if gate.fails_on(change) or result.verdict is Verdict.ERROR:
            raise CaseFailedError(self._explained(result, gate.described(result, change)))
        if result.is_fault:
            pytest.xfail(gate.described(result, change))
        if result.verdict is Verdict.SKIPPED or not result.owed:
            pytest.skip(result.reason)

    def _result(self, item: CaseItem) -> Result:
        assert self._handover and item.parent
        if item.name in self._handover.earlier:
            return self._handover.earlier[item.name]
        if self._runner is None:
            return Result(
                item.name, item.name.partition("/")[0], Verdict.ERROR, reason=self._problem
            )
        self._runner.start(self._groups.pop(item.parent.name, ()))
        return self._runner.result(item.name)

    def _explained(self, result: Result, line: str) -> str:
        assert self._handover
        same = rerun_arguments(self.config, self._handover.shim)
        facts = {
            "at": result.location,
            "claim": result.claim,
            "source": result.source and f"{result.source} ({result.basis})",
            "output": result.output.replace("\n", "\n    "),
            "rerun": shlex.join(["hip-conformance", "run", *same, f"--case={result.id}"]),
        }
        return "\n".join([line, *(f"  {name}: {text}" for name, text in facts.items() if text)])


def _end_with_the_controller(its_folder: Path) -> None:
    """A worker that waits for a case hears nothing from xdist, so it keeps watch itself."""
    parent, is_shared = os.getppid(), its_folder.is_dir()

    def watch() -> None:
        while os.getppid() == parent and (its_folder.is_dir() or not is_shared):
            time.sleep(_WATCH_SECONDS)
        os._exit(NOTHING_CONCLUDED)

    threading.Thread(target=watch, daemon=True).start()


def _check_same(session: Session, handover: Handover) -> None:
    own, theirs = session.programs.target.shim, handover.machine.shim
    if session.corpus.digest != handover.suite_digest:
        raise UserError("it has another suite", "install the same hip-conformance on every node")
    if (own.headers_hash, own.library_hash) != (theirs.headers_hash, theirs.library_hash):
        raise UserError("it has another build of the shim", "install the same one on every node")
