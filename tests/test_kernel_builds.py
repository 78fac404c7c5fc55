"""Where a kernel's case runs and how it is built, on a model whose kernels run on the host."""

import re
import subprocess
from collections import defaultdict

import pytest

from conformance.api.device import snapshots
from conformance.api.device.model import plain_type
from conformance.build.ruled_out import QUALIFIERS
from conformance.results.score import Standing, standings
from tests.harness import result, run_of, threaded_shim

OWN = """format = 1
every_build = true
[[case]]
template = "expressions"
name = "own"
function = "lambdas"
claim = "It holds"
"""


def own_case(harness, keys):
    harness.write("own/language/mine.toml", OWN + keys)
    return [f"--cases={harness.folder / 'own'}", "--case=lambdas/own"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "where"),
    [
        ("", ""),
        ("first-warp-only", "blocks of 96x1x1"),
        ("rows-as-warps", "blocks of 8x8x1"),
        ("needs-a-full-warp", "blocks of 40x1x1"),
    ],
)
def test_a_vote_is_tried_in_every_layout(harness, fault, where):
    case = "__ballot/sees-the-warp/no-flag"
    shim = threaded_shim(harness)
    found = harness.suite(f"--case={case}", shim=shim, env={"KERNEL_FAULT": fault}).results[case]
    assert found.verdict == ("fail" if fault else "pass") and where in found.got


@pytest.mark.slow
def test_a_fault_names_its_build_and_its_expression_and_so_does_its_reproducer(harness):
    chosen = own_case(harness, 'let.facts = ["x >= 0", "optimised() || x < 7"]')
    shim = threaded_shim(harness)
    results = harness.suite(*chosen, shim=shim).results
    assert {name: one.verdict for name, one in results.items()} == {
        "lambdas/own": "pass",
        "lambdas/own/no-flag": "fail",
        "lambdas/own/O0-g": "fail",
    }
    assert results["lambdas/own/O0-g"].got.endswith("from optimised() || x < 7 for x = 7")
    for case, status in (("lambdas/own", 0), ("lambdas/own/no-flag", 1)):
        text = harness.command("repro", case, chosen[0], f"--shim={shim}").stdout
        harness.write("repro.cpp", text)
        commands = " && ".join(re.findall(r"^//   (.+)", text, re.MULTILINE))
        assert subprocess.run(commands, shell=True, cwd=harness.folder).returncode == status


@pytest.mark.slow
@pytest.mark.parametrize(("file_scope", "verdict"), [("true", "pass"), ("false", "build-error")])
def test_a_case_may_stand_at_file_scope(harness, file_scope, verdict):
    keys = f"""file_scope = {file_scope}
    let = {{ declarations = "__device__ int depth = 3;", facts = ["::depth == 3"] }}"""
    cases, _ = own_case(harness, keys)
    finished = harness.suite(cases, "--case=lambdas/own/no-flag", shim=threaded_shim(harness))
    assert finished.verdicts == {"lambdas/own/no-flag": verdict}


@pytest.mark.slow
def test_an_option_gets_the_shims_flags_and_is_skipped_without_any(harness):
    cases, _ = own_case(harness, 'options = ["O2"]\nlet.facts = ["optimised() == 1"]')
    chosen = [cases, "--case=lambdas/own/no-flag"]
    for more, verdict in (("", "skipped"), ('builds.options.O2 = ["-O2"]', "pass")):
        finished = harness.suite(*chosen, shim=threaded_shim(harness, more))
        assert list(finished.verdicts.values()) == [verdict]


@pytest.mark.slow
def test_a_missing_qualifier_blocks_the_cases_that_use_it(harness):
    shim = threaded_shim(harness, flag="-DLACKS_NOINLINE")
    chosen = ["--case=__noinline__/is-accepted/no-flag", "--case=recursion/unwinds/no-flag"]
    finished = harness.suite(*chosen, shim=shim)
    assert sorted(finished.verdicts.values()) == ["blocked", "undeclared"]
    assert finished.blamed == {"__noinline__"}


def test_each_qualifier_has_a_case(corpus):
    assert set(QUALIFIERS) <= {case.function for case in corpus.cases.values() if case.effects}


def test_a_name_does_not_conform_on_its_other_overloads_alone():
    other = result("hceil/is-accurate-as-bfloat16", effect=True)
    untried = result("hceil/is-accurate", "skipped", effect=True, lacks="halves")
    assert standings(run_of(other))["hceil"] is Standing.CONFORMS
    assert standings(run_of(other, untried))["hceil"] is not Standing.CONFORMS


def test_a_name_with_a_value_case_has_one_for_the_type_of_each_overload(corpus):
    types = defaultdict(set)
    word = r"(?:(?:unsigned|signed|long|short|char|int)\b ?)+|\w+"
    for case in (case for case in corpus.cases.values() if case.effects):
        types[case.function] |= set(map(plain_type, re.findall(word, case.whole_code)))
    untested = [
        f"{name.name}/{overload.case_name}"
        for name in snapshots.names().values()
        if name.name in types and name.deciding_position is not None
        if not name.name.startswith("tex")  # Their overloads differ in form, and not in type.
        for overload in name.overloads
        if plain_type(overload.parameters[name.deciding_position]) not in types[name.name]
    ]
    # Neither reference can run unsafeAtomicAdd on 16 bits, and on __hbneu2 they always differ.
    others = [one for one in untested if not one.startswith("unsafeAtomicAdd/runs/__h")]
    assert others == ["__hbneu2/runs/__hip_bfloat162+__hip_bfloat162"]


def test_every_rounding_mode_in_a_name_is_scored(corpus):
    cases = [case for case in corpus.cases.values() if case.name == "rounds-as-named"]
    assert len(cases) > 100 and [case.id for case in cases if not case.effects] == []
