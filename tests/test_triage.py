"""A fault is shown as the shim's only where it may be taken for the shim's."""

import csv
import io

import pytest

from conformance.profiles.assess import assess
from conformance.profiles.profile import Profile, usage_of
from conformance.records.labels import caveats
from conformance.records.model import Shim
from conformance.report.findings import leading_causes
from conformance.report.table import build_table
from conformance.results.attribution import baseline_of, not_the_shims
from conformance.results.baseline import read_baseline
from conformance.results.load import load_run, published_runs
from tests.harness import report_of, result, run_of

WRONG = result("hipFree/a", "fail", got="false", effect=True)
EMULATED = Shim("rocm", emulated=True)


def triage(harness, traced_to, pin="fail: false"):
    text = f'[[known]]\nreason = "why"\ntraced_to = "{traced_to}"\ncases."hipFree/a" = "{pin}"'
    return read_baseline(harness.write("triage.toml", text))


@pytest.mark.parametrize(
    ("shim", "traced_to", "standing", "outlook"),
    [
        (EMULATED, "shim", "fail", "blocked"),
        (EMULATED, "emulator", "emulator", "not measured"),
        (EMULATED, "untraced", "untraced", "at risk"),
        (EMULATED, "", "untraced", "at risk"),
        (Shim("chipstar", substituted="its headers"), "", "untraced", "at risk"),
        (Shim("chipstar"), "driver", "driver", "at risk"),
        (Shim("chipstar"), "", "fail", "blocked"),
    ],
)
def test_who_is_charged(harness, corpus, shim, traced_to, standing, outlook):
    run, baseline = run_of(WRONG, shim=shim), triage(harness, traced_to)
    table = build_table([run], [baseline], corpus=corpus)
    column = table.columns[0]
    assert column.standing("hipFree") == column.mark("hipFree/a") == standing
    assert column.score.conforming == 0
    assert [cause.example for cause in leading_causes(column)] == [WRONG] * (standing == "fail")
    assert ("traced to the shim" in column.look("hipFree").text) == (traced_to == "shim")
    needs = usage_of(Profile(name="mine", required=("hipFree",)))
    assert assess(needs, run, column.elsewhere).outlook == outlook


def test_triage_of_another_outcome_does_not_carry_over(harness):
    run, baseline = run_of(WRONG, shim=EMULATED), triage(harness, "shim", pin="crash: SIGSEGV")
    assert not_the_shims(run, baseline) == {"hipFree/a": "untraced"}


def test_an_emulated_column_says_so_wherever_it_shows(harness, corpus):
    missing = result("hipMalloc/links", "unlinked")
    made = report_of([harness.saved(run_of(WRONG, missing, shim=EMULATED))], corpus)
    assert "badges/rocm-emulated.svg" in made
    for name, content in made.items():
        assert "rocm (emulated)" in str(content), name
    rows = {(row[1], row[2]): row[3] for row in csv.reader(io.StringIO(made["matrix.csv"]))}
    assert (rows["hipFree", ""], rows["hipMalloc", ""]) == ("untraced", "unlinked")
    assert rows["hipGreenCtxCreate", ""] == "not-measured"


@pytest.mark.parametrize("path", published_runs(), ids=lambda path: path.stem)
def test_each_fault_on_an_unusual_stack_says_what_it_was_traced_to(path):
    entries = baseline_of(path.stem).entries.values()
    assert not (caveats(load_run(path)) and [e.key for e in entries if not e.traced_to])
