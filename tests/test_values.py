"""A failure gives its values, and the place where its case is written."""

import subprocess

import pytest

from conformance.results.load import load_runs, published_runs
from tests.harness import Harness

pytestmark = pytest.mark.slow

PRELUDE = """REQUIRE(hipInit(0));
const std::vector<int> got{1, 5, 3, 6}, right{1, 2, 3, 4}, in{10, 20, 30, 40};
const std::vector<float> near{1.0f, std::nextafter(2.0f, 3.0f), 4.000002f};
const void* none = nullptr;
DeviceBuffer blank(8), overrun(8);
REQUIRE(hipMemcpy(overrun.data(), Bytes(10, 7).data(), 10, hipMemcpyHostToDevice));"""
FAILURES = {
    "got == right": "got == right: got 5 at index 1 (2 of 4 differ), expected 2",
    "probe::same(got, right, in)": "got 5 at index 1 for input 20 (2 of 4 differ), expected 2",
    "probe::same(got, right, in, in)": "for input 20, 20 (2 of 4 differ)",
    "got == std::vector<int>{1}": "got 4 elements, expected 1 elements",
    "probe::within_ulps(near, {1, 2, 4}, 0.5, in)": "got 4.00000191 at index 2 for input 30"
    " (the worst, by 4 ULP; 2 of 3 differ), expected 4 within 0.5 ULP",
    "probe::within_ulps(std::vector<float>{NAN}, {1}, 9)": "got nan at index 0 (the worst, by inf",
    "got[0] == 1 && got[1] < 5 && got[2] == 9": "got[1] < 5: got 5, expected less than 5",
    "got[0] == 2 || got.empty()": "got[0] == 2: got 1, expected 2",
    "got[0] == 1 && got.empty()": "got.empty(): got false, expected true",
    "got[0] == 1 && (got[1] == 0 || 2 * got[1] <= 9)": "2 * got[1] <= 9: got 10, expected at most",
    "(got[0] == 0 || got[0] == 1) && got[1] == 2": "got[1] == 2: got 5, expected 2",
    "(got.empty() || got[0] == 1 ? got[1] == 2 : true)": "got false, expected true",
    "got[0]==1&&got[1]<5": "got[1]<5: got 5, expected less than 5",
    "std::max<int>(got[1], 2)>=std::pair<int, int>{6, 0}.first": "got 5, expected at least 6",
    "0 != none": "got false, expected true",
    "none != 0": "got null, expected anything but null",
    'std::string("a") == "b"': 'got "a", expected "b"',
    "blank.read() == Bytes(8, 7)": "got 0xee at index 0 (nothing was written), expected 0x07",
    "overrun.guards_intact()": "overrun.guards_intact(): got 0x07 at index 0 (2 of 512 differ)",
    "!overrun.is_blank() && got.empty()": "got.empty(): got false, expected true",
    "got[0] == 1 ? got.empty() : true": "got false, expected true",
}


@pytest.fixture(scope="module")
def failing(tmp_path_factory, shared_cache):
    harness = Harness(tmp_path_factory.mktemp("values"))
    cases = [
        f"name = \"own/{n}\"\ncode = '''\n{PRELUDE}\nOBSERVE(x, {code});\n'''\nexpect.x = true"
        for n, code in enumerate(FAILURES)
    ]
    own = harness.cases("hipInit", *cases)
    return harness, own, harness.suite(own, "--case=hipInit/own", "--tb=short")


@pytest.mark.parametrize(("number", "code"), list(enumerate(FAILURES)))
def test_a_false_comparison_shows_its_values_and_its_line(failing, number, code):
    harness, _, finished = failing
    result = finished.results[f"hipInit/own/{number}"]
    assert result.verdict == "fail" and FAILURES[code] in result.summary
    assert (result.steady_got, result.observed) == ("false", {"x": False})
    path, line = result.location.split(":")
    assert (harness.folder / path).read_text().splitlines()[int(line) - 1] == f"OBSERVE(x, {code});"
    assert result.location in finished.stdout


def test_a_reproducer_shows_them_too(failing):
    harness, own, _ = failing
    program = harness.command("repro", "hipInit/own/1", own, "--shim=builtin").stdout
    harness.write("repro.cpp", program)
    commands = [line[5:] for line in program.splitlines() if line.startswith("//   ")]
    ran = subprocess.run(" && ".join(commands), shell=True, cwd=harness.folder, capture_output=True)
    assert ran.stdout == b"FAIL: x: got 5 at index 1 for input 20 (2 of 4 differ), expected 2\n"


@pytest.mark.parametrize(
    "text",
    [
        "globals = '''\nint a;\nint b = no_such_name;\n'''\ncode = 'OBSERVE(x, hipInit(0));'",
        "globals = 'int a;'\ncode = '''\nOBSERVE(x, hipInit(0));\nint b = no_such_name;\n'''",
    ],
)
def test_a_compile_error_names_its_line(harness, text):
    own = harness.cases("hipInit", f'name = "own"\n{text}\nexpect.x = "hipSuccess"')
    path, line = harness.suite(own, "--case=hipInit/own").results["hipInit/own"].location.split(":")
    assert "no_such_name" in (harness.folder / path).read_text().splitlines()[int(line) - 1]


def test_lint_and_the_reader_name_a_line(harness):
    good = 'name = "own"\ncode = """\nOBSERVE(x, hipInit(0));\nhipFree(0);\n"""\nexpect.x = 0'
    assert (
        "own/extra/hipInit.toml:8: " in harness.command("lint", harness.cases("hipInit", good)).text
    )
    own = harness.cases("hipInit", good, 'name = "bad"\ncode = "("')
    assert harness.command("lint", own).refused("hipInit.toml:11: case 'bad'")


def test_no_published_failure_hides_the_values_that_it_compared():
    results = [r for run in load_runs(published_runs()) for r in run.results]
    failures = [r for r in results if r.verdict in ("fail", "flaky", "crash", "build-error")]
    assert failures and all(result.location for result in failures)
    # A wait and a denial have no two values, and `bool` keeps an address out of the results.
    without_values = ("eventually(", "!", "bool(")
    bare = [r for r in failures if r.got == "false" and not r.call.startswith(without_values)]
    comparing = ("==", "!=", " < ", " > ", "<=", ">=", "_intact(", "is_blank(", "holds_data(")
    assert not [r.id for r in bare if any(sign in r.call for sign in comparing)]
