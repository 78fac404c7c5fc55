"""A reproducer is a test that agrees with the suite."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.corpus import cpp
from conformance.probes.repro.pruning import pruned
from conformance.probes.reproduce import reproducer
from conformance.records.model import Shim
from conformance.support.cache import Cache
from conformance.toolchain.discover import discover
from tests.harness import result, run_of
from tests.test_report import HOSTILE

pytestmark = pytest.mark.slow

PINNED = "hipMemset/fills-exactly/pinned"


def built(folder, program):
    """With the commands at its top. Gives the one that runs it."""
    folder.mkdir(exist_ok=True)
    (folder / "repro.cpp").write_text(program)
    build, *run = [line[5:] for line in program.splitlines() if line.startswith("//   ")]
    subprocess.run(build, shell=True, cwd=folder, check=True)
    command = run[0] if run else "./repro"
    return lambda faults="": subprocess.run(
        f"HIP_BUILTIN_FAULTS={faults} {command}",
        shell=True, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip


def of_case(harness, *arguments):
    return built(harness.folder, harness.command("repro", *arguments, "--shim=builtin").stdout)


def test_it_exits_1_on_each_kind_of_fault_and_says_what_it_saw(harness):
    run = of_case(harness, PINNED)
    assert (run().returncode, run().stdout) == (0, "filled = true\nguards_intact = true\n")
    seen = {
        "hipMemset:hollow": "FAIL: filled: at index 3, got 238, expected 167",
        "hipMemset:refuse": "FAIL: hipMemset(to, value, count) gave status",
        "hipMemset:segfault": "FAIL: Segmentation fault",
        "hipHostFree:abort": "FAIL: Aborted",
    }
    for fault, words in seen.items():
        assert (run(fault).returncode, words in run(fault).stdout) == (1, True), run(fault).stdout
    assert " -g " in (harness.folder / "repro.cpp").read_text()


@pytest.mark.parametrize(
    ("code", "expect", "status"),
    [
        ("OBSERVE(x, 5);", "expect.x = { min = 1, max = 4 }", 1),
        ("OBSERVE(x, 5);", "expect.x = [4, 5]", 0),
        ("OBSERVE(x, hipInit(0));", 'expect.x = { not = "hipSuccess" }', 1),
        ('OBSERVE(x, \\"a\\");', 'expect.x = "a"', 0),
        ("OBSERVE(x, 5);", 'expect.x = 4\nbefore."99.0".x = 5', 0),
        ("OBSERVE(x, 5);", 'expect.x = 4\nbefore."1.0".x = 5', 1),
        ("if (rand() < 0) OBSERVE(x, 5);", "expect.x = 5", 1),
        ("std::exit(0); OBSERVE(x, 5);", "expect.x = 5", 1),
        ('SKIP_UNLESS(false, \\"no\\"); OBSERVE(x, 5);', "expect.x = 5", 125),
    ],
)
def test_it_judges_as_the_suite_does(harness, code, expect, status):
    own = harness.cases("mine", f'name = "case"\ncode = "{code}"\n{expect}')
    assert of_case(harness, "mine/case", own)().returncode == status


def test_that_of_a_link_builds_and_runs(harness):
    assert of_case(harness, "hipMemcpyPeerAsync/links")().returncode == 0


@pytest.mark.parametrize("step", [150, pytest.param(3, marks=pytest.mark.exhaustive)])
def test_those_of_passing_cases_pass(tmp_path, corpus, full_run, step):
    toolchain = discover("builtin", None, (), Cache())
    passed = [r.id for r in full_run.run.results if r.verdict == "pass" and not r.is_presence]
    ids = [case_id for case_id in passed if not corpus.cases[case_id].standalone][::step]

    def status(case_id):
        folder = tmp_path / case_id.replace("/", "_")
        return built(folder, reproducer(case_id, corpus, toolchain))().returncode

    with ThreadPoolExecutor(2) as pool:
        assert dict(zip(ids, pool.map(status, ids), strict=True)) == dict.fromkeys(ids, 0)


def test_it_carries_only_what_it_uses(corpus):
    program = reproducer(PINNED, corpus, None)
    assert "guards_intact()" in program and "within_ulps" not in program
    assert "is_blank" not in program and "SKIP_UNLESS" not in program
    library = "int a() { return 1; }\nint b() { return a(); }\nint c() { return 3; }\n"
    library += "struct S {\n  S() : n{b()} {}\n  int unused() { return c(); }\n  int n;\n};\n"
    (kept,) = pruned([library + "struct T { int f() { return c(); } };"], "S s;")
    assert re.findall(r"int (\w+)", kept) == ["a", "b", "n"]


def test_no_type_or_function_that_is_still_named_is_taken_out(corpus):
    defined = re.compile(
        r"^(?:(?:struct|class) (?:alignas\(\d+\) )?(\w+)|\w[^\n(=]* (\w+)\([^;]*?\{)", re.M
    )

    def definitions(code):
        return {record or function for record, function in defined.findall(code)}

    for case in {case.helpers: case for case in corpus.cases.values()}.values():
        helpers, own = [corpus.helpers[name].code for name in case.helpers], case.whole_code
        kept = "\n".join(pruned(helpers, own))
        lost = definitions("\n".join(helpers)) - definitions(kept)
        assert not lost & cpp.names(own + kept), case.id


def test_a_bug_report_needs_no_shim_and_holds_the_program(harness):
    report = harness.command("repro", "hipMemcpy/null/source", "--from=chipstar-pocl").stdout
    wanted = [
        "chipstar 1.2.1",
        "OpenCL CPU",
        "clang version 15",
        "CHIP_DEVICE_TYPE=cpu",
        "Source: ",
    ]
    wanted += ["got hipErrorInvalidHandle, expected hipErrorInvalidValue", "model-labelled"]
    assert [words for words in wanted if words not in report] == []
    program = report.partition("```cpp\n")[2]
    assert "env CHIP_BE=opencl CHIP_DEVICE_TYPE=cpu ./repro" in program and "int main" in program
    assert harness.command("repro", PINNED, "--from", harness.saved(run_of())).refused("no result")


def test_a_strangers_text_stays_text_in_a_report(harness):
    fault = result(PINNED, "fail", got="x", output=f"```\n{HOSTILE}")
    shim = Shim("chipstar", device=HOSTILE, architectures=("a\nint injected;",))
    run = run_of(fault, shim=shim, environment={"CHIP_BE": "a\nint injected;"})
    report = harness.command("repro", PINNED, "--from", harness.saved(run)).stdout
    outside = re.sub(r"(?ms)^(`{3,})\w*\n.*?^\1$", "", report)
    assert "<img" in report and "<img" not in outside and "\x1b" not in report
    assert "\nint injected" not in report
