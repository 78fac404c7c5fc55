"""IREE's hip-cts on a shim that the suite has opened."""

import re
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from conformance.build.builder import Builder
from conformance.run.session import Session
from conformance.support import processes

_SKIPPED = 4
"""The exit status of Catch2 for a test that skipped itself."""


@dataclass(frozen=True)
class PeerTest:
    program: Path
    name: str
    function: str
    """The first that its name has."""


@dataclass(frozen=True)
class PeerRun:
    tests: list[PeerTest]
    seconds: float
    faulty_functions: set[str]


def run_peer(programs: Sequence[Path], session: Session, functions: Collection[str]) -> PeerRun:
    """Each test gets a process, since a crash would otherwise end all later ones."""
    station, builder = session.station, session.programs
    assert isinstance(builder, Builder)
    env = station.target.env | station.target.driver | station.machine.env
    library = f"--hip-library={builder.toolchain.library}"

    def fails(test: PeerTest) -> bool:
        name = re.sub(r"[,\[\]*\\]", r"\\\g<0>", test.name)
        command = [str(test.program), library, name]
        done = processes.run(command, env=env, seconds=station.options.case_timeout)
        return done.status not in (0, _SKIPPED)

    tests = [test for path in programs for test in _tests(path, library, env, functions)]
    start = time.perf_counter()
    with ThreadPoolExecutor(station.options.processes) as pool:
        failed = list(pool.map(fails, tests))
    faulty = {test.function for test, has_failed in zip(tests, failed, strict=True) if has_failed}
    return PeerRun(tests, time.perf_counter() - start, faulty)


def _tests(
    program: Path, library: str, env: dict[str, str], functions: Collection[str]
) -> Iterator[PeerTest]:
    listed = processes.run([str(program), library, "--list-tests", "--reporter=xml"], env=env)
    if listed.status:
        sys.exit(f"{program} cannot list its tests:\n{listed.output[-2000:]}")
    for element in re.findall(r"<Name>.*</Name>", listed.output):
        name = ElementTree.fromstring(element).text or ""
        if named := [word for word in re.findall(r"\w+", name) if word in functions]:
            yield PeerTest(program, name, named[0])
