import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.api import snapshots
from conformance.api.owed import listed_reason, why_not_owed
from conformance.corpus.formatting import reformatted
from conformance.corpus.lint import lint
from conformance.support.data_files import CASES
from tests.harness import ROOT

GOOD = """function = "hipInit"
name = "mine"
code = "OBSERVE(s, hipInit(0));"
expect = { s = "hipSuccess" }"""


def test_the_corpus_keeps_its_rules(corpus):
    assert lint(corpus) == []


def test_a_function_has_an_effect_case_or_a_reason(corpus):
    tested = {case.function for case in corpus.cases.values() if case.effects}
    api = snapshots.functions()
    assert len(tested & api.keys()) >= 400
    assert [
        name for name in api if name not in tested and not listed_reason("untested", name)
    ] == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('function = "hipInit"', 'function = "hipInnit"', "unknown function hipInnit"),
        ("hipInit(0)", "hipFree(0)", "never calls hipInit"),
        ("hipInit(0));", "hipInit(__CUDACC__));", "vendor branch"),
        ("hipInit(0));", "hipInit(0)); hipFree(0);", "drops the status"),
        ('"hipSuccess"', '"hipErrorNone"', "unknown code"),
        ('expect = { s = "hipSuccess" }', "", "expects nothing"),
        ('name = "mine"', "", "add 'name'"),
        ('name = "mine"', 'name = "nonzero-flags"', "is also in"),
    ],
)
@pytest.mark.slow
def test_the_linter_rejects(harness, old, new, problem):
    finished = harness.command("lint", harness.cases("mine", GOOD.replace(old, new)))
    assert finished.status != 0 and problem in finished.text


def test_a_status_is_no_effect_however_it_is_dressed(corpus):
    assert corpus.cases["hipStreamDestroy/idle"].effects == ()
    assert corpus.cases["hipMalloc/oversized-request"].effects == ("is_null",)
    assert "hipMemcpy" in corpus.cases["hipStreamDestroy/work-queued"].calls


def test_the_snapshots_hold_the_known_numbers_of_functions():
    runtime = [[f for f in api.functions if "rtc" not in f.header] for api in snapshots.every()]
    assert [len(functions) for functions in runtime][:5] == [379, 431, 466, 498, 533]
    assert "other" not in {function.area for function in snapshots.functions().values()}
    assert snapshots.functions()["hipGetDeviceProperties"].symbol == "hipGetDevicePropertiesR0600"


@pytest.mark.parametrize(
    ("name", "version", "is_owed"),
    [
        ("hipMalloc", (), True),
        ("hipStreamGetDevice", (5, 2), False),
        ("hipStreamGetDevice", (6, 0), True),
        ("hipLibraryUnload", (6, 4), False),
        ("hipGreenCtxCreate", (7, 13), False),
        ("hipGreenCtxCreate", (7, 15), True),
        ("hipExtLaunchKernel", (7, 2), False),
        ("hipMemcpy_spt", (7, 2), False),
    ],
)
def test_what_a_shim_owes(name, version, is_owed):
    assert (not why_not_owed(name, version)) == is_owed


def test_the_cpp_is_formatted():
    folders = ["cases/helpers", "conformance/probes/sources", "shims/*/src", "benchmarks"]
    paths = [p for name in folders for kind in ("h", "cpp") for p in ROOT.glob(f"{name}/*.{kind}")]
    tool = shutil.which("clang-format", path=Path(sys.executable).parent)
    subprocess.run([tool, "--dry-run", "--Werror", *paths], check=True)
    assert list(reformatted(CASES)) == [], "run `hip-conformance lint --format-code`"


def test_formatting_keeps_placeholders_and_nested_braces(harness):
    code = (
        "int a[][1]={ {1} };\n{{ more }}\nint b[]={ {{ n }} };OBSERVE(s,hipInit(a[0][0]-b[0]));\n"
    )
    case = f"name = 'own'\neach = [{{ n = 1, more = '' }}]\ncode = '''\n{code}'''\nexpect.s = 0"
    assert harness.command("lint", harness.cases("hipInit", case), "--format-code").status == 0
    assert (
        "int a[][1] = { {1}};\n{{ more }}\nint b[] = { {{ n }} };\nOBSERVE(s, hipInit(a[0][0] - b"
        in (harness.folder / "own/extra/hipInit.toml").read_text()
    )


@pytest.mark.exhaustive
def test_sabotage_is_caught_on_the_model(harness, full_run):
    finished = harness.command("sabotage", "--shim=builtin")
    assert finished.status == 0, finished.text
    assert "its cases gave" not in finished.stdout and "survives a false" not in finished.stdout


@pytest.mark.slow
def test_sabotage_exposes_a_case_that_cannot_see_its_effect(harness):
    code = "int n; REQUIRE(hipGetDevice(&n)); OBSERVE(same, rand() >= 0);"
    case = f'name = "blind"\ncode = "{code}"\nexpect = {{ same = true }}'
    sabotage = ["sabotage", "--shim=builtin", harness.cases("hipGetDevice", case)]
    finished = harness.command(*sabotage, "--case=hipGetDevice/blind")
    assert finished.status == 1 and "survives a hollow call: hipGetDevice" in finished.stdout
    assert harness.command(*sabotage, "--case=hipGetDevice").status == 0
