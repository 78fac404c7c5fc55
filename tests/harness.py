"""Drives the product as a user does: through its commands, in other processes."""

import itertools
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.records.model import Result, Run, Shim, Suite
from conformance.records.verdicts import Verdict
from conformance.report.outputs import junit_files, read_runs, report_files
from conformance.results.gate import Gate
from conformance.results.review import Reviewed, review
from conformance.results.runfile import read_run, write_run
from conformance.results.score import scored_functions, why_unscored
from conformance.results.shares import cells, score_of
from conformance.support.data_files import PUBLISHED_RUNS

ROOT = Path(__file__).parent.parent
STACKS = ROOT / ".stacks"
WHOLE_RUN_OF_0_1_0 = ROOT / "tests/data/release-0.1.0/cuda-5.7.1-h100.json"


def require(condition, what):
    """Elsewhere a missing stack skips the test. In CI, which installs them all, it may not."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: see .ci/install")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def limited_to(kibibytes):
    """The `program` that starts the harness as under `ulimit -v`."""
    code = f"""import resource, runpy
resource.setrlimit(resource.RLIMIT_AS, ({kibibytes} << 10,) * 2)
runpy.run_module("conformance", run_name="__main__")"""
    return ["-c", code]


def result(case_id, verdict="pass", **facts):
    return Result(case_id, case_id.partition("/")[0], Verdict(verdict), **facts)


def run_of(*results, name="test", **facts):
    return Run(**{"shim": Shim(name), "suite": Suite("1", "abc"), **facts}, results=results)


def published(name, corpus):
    """A real run as a test's data, which no edit of a case outdates."""
    run = read_run(PUBLISHED_RUNS / f"{name}.json")
    now = {case.id: case.fingerprint for case in corpus.cases.values()}
    results = tuple(replace(r, fingerprint=now.get(r.id, r.fingerprint)) for r in run.results)
    return review(replace(run, results=results), corpus).current


def threaded_shim(harness, more="", flag="-w"):
    """The model, with kernels whose threads run at once."""
    return harness.write(
        "threaded.toml",
        f"""extends = "builtin"
        kernels = true
        builds.optimise = ["-O{{level}}"]
        {more}
        [[compiler]]
        command = ["{{cxx}}", "-pthread", "{flag}"]
        compile = ["-I{{root}}/include", "-include", "{ROOT / "tests/data/threaded_kernels.h"}"]
        link = ["-L{{root}}/lib", "-lhip_builtin", "-Wl,-rpath,{{root}}/lib"]""",
    )


def score(run):
    """Of the runtime, by the run alone."""
    among = scored_functions([run])
    is_scored = among and not why_unscored(run)
    return score_of(cells(Reviewed(run), {}, {}), among) if is_scored else None


def gate(run, baseline, strict=False):
    return Gate(baseline, strict).outcome(run)


def report_of(paths, corpus, **how):
    runs = read_runs(paths)
    junit = {name: part.decode() for name, part in junit_files(runs)}
    return report_files(runs, corpus, **how) | junit


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str
    path: Path | None = None

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def run(self):
        return read_run(self.path)

    @property
    def results(self):
        return {result.id: result for result in self.run.results}

    @property
    def verdicts(self):
        return {result.id: result.verdict for result in self.run.results}

    @property
    def blamed(self):
        """Every function that a fault is charged to."""
        return {r.blocked_by or r.function for r in self.run.results if r.is_fault}

    def refused(self, *words):
        """Nothing was concluded, and one line without a traceback says why."""
        assert self.status >= 2, self.text
        assert "Traceback" not in self.text and "INTERNALERROR" not in self.text, self.text
        lines = self.text.splitlines()
        assert any(all(word in line for word in words) for line in lines), self.text
        return True


class Harness:
    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self._numbers = itertools.count()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def preloading(self, source):
        """The option that starts each probe under a library made from this C++."""
        path = self.folder / f"preloaded-{next(self._numbers)}.so"
        command = ["g++", "-shared", "-fPIC", "-w", "-xc++", "-", "-o", path]
        subprocess.run(command, input=source.encode(), check=True)
        return f"--launcher=env LD_PRELOAD={path}"

    def saved(self, run):
        path = self.folder / f"saved-{next(self._numbers)}.json"
        write_run(run, path)
        return path

    def cases(self, name, *cases, basis="documented"):
        """A folder of the user's own cases, each given as its TOML without the usual keys."""
        usual = f'[[case]]\nclaim = "It works"\nbasis = "{basis}"\nsource = "this test"\n'
        self.write(f"own/extra/{name}.toml", "".join(f"{usual}{case}\n" for case in cases))
        return f"--cases={self.folder / 'own'}"

    def start(self, *arguments, faults="", env=None, cwd=None, program=("-m", "conformance")):
        env = {**os.environ, "PYTHONPATH": str(ROOT), "COLUMNS": "200", **(env or {})}
        env |= {"HIP_BUILTIN_FAULTS": faults} if faults else {}
        process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            env={k: str(v) for k, v in env.items() if not k.startswith("PYTEST_XDIST")},
            cwd=cwd or self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self.started.append(process)
        return process

    def command(self, *arguments, **how):
        process = self.start(*arguments, **how)
        try:
            stdout, stderr = process.communicate(timeout=800)
        finally:
            process.kill()
        return Finished(process.returncode, stdout, stderr)

    def suite(self, *arguments, shim="builtin", path=None, **how):
        path = path or self.folder / f"run-{next(self._numbers)}.json"
        chosen = [f"--shim={shim}"] if shim else []
        finished = self.command("run", "-q", *chosen, f"--results={path}", *arguments, **how)
        finished.path = path
        return finished

    def pytest(self, *arguments, **how):
        """`pytest conformance`, in the checkout."""
        path = self.folder / f"run-{next(self._numbers)}.json"
        own = [f"--results={path}", "-o", f"cache_dir={self.folder / 'pytest-cache'}"]
        arguments = ("conformance", "--shim=builtin", *own, *arguments)
        finished = self.command(*arguments, cwd=ROOT, program=("-m", "pytest"), **how)
        finished.path = path
        return finished
