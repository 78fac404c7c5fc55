"""Cases about device names, on a model whose kernels run on the host."""

import pytest

from conformance.results.review import review
from tests.harness import ROOT, Harness, report_of

pytestmark = pytest.mark.slow

ORDINARY, ANY_INPUT = "rsqrtf/is-accurate", "rsqrtf/takes-any-input"
INTEGERS = ["--case=__popc", "--case=__clz", "--case=__ffs", "--case=__brev"]
OWN_ROOT = """template = "numbers"
name = "own"
function = "rsqrtf"
let = { exact = "1 / sqrtl(x)", hip = 1, cuda = 2, is_ordinary = true, limits = [1, 900] }"""


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return Harness(tmp_path_factory.mktemp("shim")).write(
        "host.toml",
        f"""extends = "builtin"
        kernels = true
        builds.relocatable = []
        [[compiler]]
        command = ["{{cxx}}"]
        compile = ["-I{{root}}/include", "-include", "{ROOT / "tests/data/host_kernels.h"}"]
        link = ["-L{{root}}/lib", "-lhip_builtin", "-Wl,-rpath,{{root}}/lib"]""",
    )


def test_a_name_is_undeclared_unlinked_or_right_whatever_its_neighbours_are(harness, shim):
    verdicts = harness.suite(*INTEGERS, shim=shim).verdicts
    assert verdicts["__popc/runs/unsigned-int"] == verdicts["__popc/matches-the-host"] == "pass"
    assert verdicts["__ffs/runs/int"] == verdicts["__ffs/matches-the-host"] == "unlinked"
    assert verdicts["__brev/runs/unsigned-int"] == verdicts["__brev/matches-the-host"]
    assert verdicts["__brev/matches-the-host"] == "undeclared"


def test_a_name_that_is_amds_alone_is_not_owed(harness, shim):
    finished = harness.suite("--case=__lane_id/runs", "--case=__popc", shim=shim)
    lacking = finished.results["__lane_id/runs/void"]
    assert (lacking.verdict, lacking.owed, finished.status) == ("undeclared", False, 0)


def test_an_error_outside_the_kernel_does_not_make_a_name_undeclared(harness, shim):
    broken = shim.read_text().replace('"-include"', '"-Dtrial=1", "-include"')
    finished = harness.suite("--case=__popc", shim=harness.write("broken.toml", broken))
    assert finished.verdicts["__popc/runs/unsigned-int"] == "build-error"


def test_a_wrong_result_names_its_input(harness, shim):
    finished = harness.suite("--case=__clz", shim=shim, env={"KERNEL_FAULT": "clz-of-zero"})
    wrong = finished.results["__clz/matches-the-host"]
    assert (wrong.verdict, wrong.expected) == ("fail", "32")
    assert wrong.got.startswith("31 for 0 (")
    assert finished.verdicts["__clz/runs/int"] == "pass"


@pytest.mark.parametrize(
    ("fault", "worst", "ordinary", "any_input"),
    [
        ("", 0, "pass", "pass"),
        ("two-ulps", 2, "pass", "pass"),
        ("three-ulps", 3, "fail", "fail"),
        ("other-zero", 0, "pass", "fail"),
    ],
)
def test_the_loosest_bound_decides(harness, shim, fault, worst, ordinary, any_input):
    finished = harness.suite("--case=rsqrtf", shim=shim, env={"KERNEL_FAULT": fault})
    assert (finished.verdicts[ORDINARY], finished.verdicts[ANY_INPUT]) == (ordinary, any_input)
    assert finished.results[ORDINARY].observed["worst_ulps"] == worst


def test_the_table_has_the_worst_error_of_a_pass(harness, shim, corpus):
    finished = harness.suite("--case=rsqrtf", shim=shim, env={"KERNEL_FAULT": "two-ulps"})
    given = finished.results[ORDINARY].observed["worst_input"]
    assert 300 < float(given.split()[0]) < 900
    assert f"| 2 ULP at {given} |" in report_of([finished.path], corpus)["accuracy.md"]
    assert not review(finished.run, corpus).outdated


def test_a_users_own_case_can_use_a_template(harness, shim):
    harness.write("own/extra/mine.toml", f"[[case]]\n{OWN_ROOT}")
    chosen = [f"--cases={harness.folder / 'own'}", "--case=rsqrtf/own"]
    result = harness.suite(*chosen, shim=shim).results["rsqrtf/own"]
    assert result.verdict == "pass"
    assert result.claim == "For inputs from 1 to 900, the result is within 2 ULP of the host's"


@pytest.mark.parametrize(
    ("observed", "said", "status"),
    [("== std::vector<unsigned>{3}", "1 of 1 case", 0), (".size() == 1", "0 of 1 case", 1)],
)
def test_a_planted_result_shows_a_blind_case(harness, shim, observed, said, status):
    own = harness.cases(
        "counting",
        f"""name = "own"
        function = "__popc"
        globals = "__global__ void count(unsigned* to, const unsigned* in) {{ *to = __popc(*in); }}"
        code = "OBSERVE(right, computed<unsigned>(count, {{7}}) {observed});"
        expect = {{ right = true }}""",
    )
    (harness.folder / "own/extra").rename(harness.folder / "own/language")
    finished = harness.command("sabotage", "--planted", f"--shim={shim}", own, "--case=__popc/own")
    assert f"a wrong result is caught in {said}" in finished.stdout, finished.text
    assert finished.status == status


def test_the_tables_notice_a_planted_result(harness, shim):
    finished = harness.command("sabotage", "--planted", f"--shim={shim}", *INTEGERS)
    assert "a wrong result is caught in 2 of 2 cases" in finished.stdout, finished.text


def test_a_case_of_several_files_is_built_in_each_way(harness, shim):
    chosen = ["--case=several-files", "--case=relocatable-device-code", "--case=dlopen"]
    verdicts = harness.suite(*chosen, shim=shim).verdicts
    assert len(verdicts) == 24 and set(verdicts.values()) == {"pass"}, verdicts
