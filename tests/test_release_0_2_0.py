"""What users stored or wrote with release 0.2.0 keeps working. That release wrote these files."""

import importlib
import json

import msgspec
import pytest

from conformance.corpus.load import load_corpus
from conformance.results.load import load_run
from conformance.results.review import review
from conformance.support.cache import Cache
from tests.harness import ROOT

FILES = ROOT / "tests/data/release-0.2.0"
FAULTS = "hipEventQuery:abort,hipInit:wrong-code"


@pytest.mark.parametrize(
    "line", (FILES / "options.txt").read_text().splitlines(), ids=lambda line: line.split()[0]
)
def test_each_command_still_has_its_options(line):
    command, *options = line.split()
    assert set(options) <= importlib.import_module(f"conformance.cli.{command}").FLAGS.keys()


def test_a_run_and_its_junit_open_whole():
    run, written = load_run(FILES / "run.json"), json.loads((FILES / "run.json").read_text())
    reread = json.loads(msgspec.json.encode(run))
    assert {key: reread[key] for key in written} == written
    assert load_run(FILES / "junit.xml") == run


def test_its_results_stay_current_with_their_verdicts():
    run = load_run(FILES / "run.json")
    reviewed = review(run, load_corpus([FILES / "cases"], Cache()))
    own = {result.id for result in run.results if "/of-a-user/" in result.id}
    assert len(own) == 4 and own.isdisjoint(reviewed.outdated)
    assert [r.verdict for r in reviewed.run.results] == [r.verdict for r in run.results]


def test_its_baseline_and_its_family_of_cases_gate_as_they_did(harness):
    gate = [*load_run(FILES / "run.json").selection.split(), f"--cases={FILES / 'cases'}"]
    gate.append(f"--baseline={FILES / 'baseline.toml'}")
    assert harness.suite(*gate, faults=FAULTS).status == 0
    assert harness.suite(*gate, faults=f"{FAULTS},hipMemsetD8:hollow").status == 1
