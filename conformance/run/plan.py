"""What a run is to do, and how any process gives a part of its results."""

import contextlib
import dataclasses
import os
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.results.gate import Gate
from conformance.run.execution.runner import Runner
from conformance.run.execution.station import Machine
from conformance.run.flags import options_of
from conformance.run.selection import Selected
from conformance.run.session import Session, open_session
from conformance.support.errors import NOTHING_CONCLUDED, UserError

_WATCH_SECONDS = 0.2


class Plan(Struct, frozen=True):
    """All that the set-up found, so that an xdist worker repeats none of it."""

    selected: list[Selected]
    gate: Gate = Gate()
    earlier: dict[str, Result] = {}
    """The results that an update or a resumed run takes over."""
    shim: str = ""
    suite_digest: str = ""
    machine: Machine | None = None
    """None where nothing has to be run."""
    folder: str = ""


class Worker:
    """Gives the results of a plan, in the process that made it or in another."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._resources = contextlib.ExitStack()
        self._runner: Runner | None = None
        self._problem = ""

    def use(self, session: Session, heard: Callable[[Result], None] = lambda _: None) -> None:
        wants_rerun = self.plan.gate.wants_rerun
        self._runner = Runner(session.corpus, session.programs, session.station, heard, wants_rerun)
        self._resources.callback(self._runner.close)

    def join(self, given: Namespace) -> None:
        """Opens the plan's shim in another process. If that fails, each result says why."""
        plan = self.plan
        if plan.machine is None:
            return
        _end_with_the_controller(Path(plan.folder))
        try:
            options = dataclasses.replace(options_of(given), shim=plan.shim)
            opened = open_session(options, controller=(plan.machine, Path(plan.folder)))
            session = self._resources.enter_context(opened)
            _check_same(session, plan.suite_digest, plan.machine)
            self.use(session)
        except UserError as error:
            self._problem = f"an xdist worker cannot start: {error.line}"

    def start(self, ids: Iterable[str]) -> None:
        if self._runner:
            self._runner.start(case_id for case_id in ids if case_id not in self.plan.earlier)

    def result(self, case_id: str) -> Result:
        if case_id in self.plan.earlier:
            return self.plan.earlier[case_id]
        if self._runner is None:
            return Result(case_id, case_id.partition("/")[0], Verdict.ERROR, reason=self._problem)
        return self._runner.result(case_id)

    def close(self) -> None:
        self._resources.close()


def _end_with_the_controller(its_folder: Path) -> None:
    """A worker that waits for a case hears nothing from xdist, so it keeps watch itself."""
    parent, is_shared = os.getppid(), its_folder.is_dir()

    def watch() -> None:
        while os.getppid() == parent and (its_folder.is_dir() or not is_shared):
            time.sleep(_WATCH_SECONDS)
        os._exit(NOTHING_CONCLUDED)

    threading.Thread(target=watch, daemon=True).start()


def _check_same(session: Session, suite_digest: str, machine: Machine) -> None:
    own, theirs = session.programs.target.shim, machine.shim
    if session.corpus.digest != suite_digest:
        raise UserError("it has another suite", "install the same hip-conformance on every node")
    if (own.headers_hash, own.library_hash) != (theirs.headers_hash, theirs.library_hash):
        raise UserError("it has another build of the shim", "install the same one on every node")
