"""The machine's trouble is never the shim's."""

import os
import signal
import time

import pytest

from conformance.build.compiler import Compiler
from conformance.results.runfile import read_run
from conformance.support import processes
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.discover import discover
from tests.harness import eventually, limited_to

pytestmark = pytest.mark.slow

SOUND, TYPO = "int main() {}", "int main() { return no_such_name; }"
GOOD = 'name = "good"\ncode = "OBSERVE(s, hipInit(0));"\nexpect = { s = "hipSuccess" }'


class Builds:
    """The model's compiler, with a line of shell that runs before each use of it."""

    def __init__(self, harness):
        self.harness, self.cache = harness, Cache(harness.folder / "cache")
        self.log, trouble = harness.write("log", ""), harness.write("trouble", "")
        wrapper = harness.script("cxx", f'echo >> {self.log}\n. {trouble}\nexec c++ "$@"')
        self.shim = harness.write(
            "wrapped.toml",
            f"""extends = "builtin"
            [[compiler]]
            command = ["{wrapper}"]
            compile = ["-I{{root}}/include"]
            link = ["-L{{root}}/lib", "-lhip_builtin", "-Wl,-rpath,{{root}}/lib"]""",
        )
        self.toolchain = discover(str(self.shim), None, (), Cache())

    def failure(self, source, trouble=""):
        self.harness.write("trouble", trouble)
        self.log.write_text("")
        compiler = Compiler(self.toolchain, self.cache, 1, lambda _: None)
        return compiler.object_file(source, lambda: source).failure

    @property
    def compilers_run(self):
        return self.log.read_text().count("\n")


@pytest.fixture
def builds(harness):
    return Builds(harness)


@pytest.mark.parametrize(
    "trouble",
    [
        'echo "unit.cpp:1:10: fatal error: probe.h: Stale file handle"; exit 1',
        'echo "unit.cpp:1:10: error: probe.h: Transport endpoint is not connected"; exit 1',
        'echo "c++: internal compiler error: CPU time limit exceeded signal terminated it"; exit 4',
        "exit 152",
    ],
)
def test_what_the_system_did_to_one_build_is_an_error_that_is_not_kept(builds, trouble):
    with pytest.raises(UserError, match="could not finish"):
        builds.failure(SOUND, f"if [ -e probe.h ]; then {trouble}; fi")
    assert builds.failure(SOUND) == ""


def test_unknown_trouble_that_fails_every_build_is_not_kept(builds):
    with pytest.raises(UserError) as raised:
        builds.failure(SOUND, 'echo "the licence server is away"; exit 1')
    assert "the licence server is away" in str(raised.value)
    assert builds.failure(SOUND) == ""


def test_unknown_trouble_that_passes_does_no_harm(builds, harness):
    once = f'if mkdir {harness.folder}/struck 2>/dev/null; then echo "gremlins"; exit 1; fi'
    assert builds.failure(SOUND, once) == ""


def test_an_ordinary_error_is_compiled_once_ever(builds):
    for compilers in (1, 0):
        assert "no_such_name" in builds.failure(TYPO)
        assert builds.compilers_run == compilers


def test_a_crash_does_not_outlive_its_cause(builds):
    crash = 'if [ -e probe.h ]; then echo "Stack dump"; exit 1; fi'
    assert builds.failure(SOUND, crash) == "Stack dump\n"
    assert builds.failure(SOUND) == ""


@pytest.mark.parametrize(
    "source", ['#include "{}"', '#if !__has_include("{}")\n#error needs late.h\n#endif']
)
def test_a_missing_header_counts_only_until_it_is_installed(builds, harness, source):
    source = source.format(harness.folder / "late.h")
    assert "late.h" in builds.failure(source)
    harness.write("late.h", "")
    assert builds.failure(source) == ""


def test_a_build_depends_on_every_file_that_the_compiler_read(builds, harness):
    source = f'#include "{harness.write("far away/outer.h", "#include INNER")}"'
    source = f'#define INNER "inner.h"\n{source}'
    for text, compilers in ((SOUND, 1), (TYPO, 1), (SOUND, 0), (TYPO, 0)):
        harness.write("far away/inner.h", text)
        assert bool(builds.failure(source)) == (text == TYPO)
        assert builds.compilers_run == compilers


@pytest.mark.parametrize("changed", ["device.bc", "forced.h"])
def test_results_of_two_builds_of_a_shim_are_never_mixed(builds, harness, changed):
    text = builds.shim.read_text().replace("compile = [", 'compile = ["-include{here}/forced.h", ')
    builds.shim.write_text(f'identity = ["{{here}}/device.bc"]\n{text}')
    for name in ("device.bc", "forced.h"):
        harness.write(name, "")
    case = "--case=hipInit"
    first = harness.suite(case, "--shard=1/2", shim=builds.shim)
    harness.write(changed, "// Another build.")
    second = harness.suite(case, "--shard=2/2", shim=builds.shim)
    assert harness.command("merge", first.path, second.path, "--out=m.json").refused("build_hash")
    updated = harness.suite(f"--update={first.path}", shim=builds.shim)
    assert updated.refused("build_hash")
    resumed = harness.suite(case, "--shard=1/2", "--resume", shim=builds.shim, path=first.path)
    assert resumed.refused("build_hash")


def test_a_compiler_that_crashes_on_one_case_gives_that_case_a_build_error(builds, harness):
    harness.write("trouble", "if grep -qs mine/deadly unit.cpp; then kill -SEGV $$; fi")
    own = harness.cases("mine", GOOD, GOOD.replace("good", "deadly"))
    verdicts = harness.suite(own, "--case=mine", shim=builds.shim).verdicts
    assert verdicts == {"mine/good": "pass", "mine/deadly": "build-error"}


def suspend(seconds, *ids):
    for pid in ids:
        os.kill(pid, signal.SIGSTOP)
    try:
        time.sleep(seconds)
    finally:
        for pid in ids:
            os.kill(pid, signal.SIGCONT)


def process_id_in(path):
    eventually(lambda: path.exists() and path.read_text().endswith("\n"), seconds=200)
    return int(path.read_text())


def test_a_suspension_fails_neither_a_time_limit_nor_a_wait_of_the_case(harness):
    # In its first attempt it says that it has begun, and waits until the wall clock jumps.
    begun = harness.folder / "begun"
    case = f"""name = "waits"
    globals = "extern \\"C\\" int getpid() noexcept;"
    code = '''
    REQUIRE(hipInit(0));
    auto last = std::chrono::steady_clock::now();
    const auto has_jumped = [&] {{
      const auto before = last;
      last = std::chrono::steady_clock::now();
      return last - before > std::chrono::seconds(2);
    }};
    FILE* file = fopen("{begun}", "wx");
    if (file) fprintf(file, "%d\\n", getpid()), fclose(file);
    OBSERVE(is_late, file && eventually(has_jumped, 60000));
    '''
    expect = {{ is_late = false }}"""
    path = harness.folder / "run.json"
    arguments = [harness.cases("mine", case), "--case=mine", "--case-timeout=2"]
    job = harness.start("run", "--shim=builtin", f"--results={path}", *arguments)
    suspend(2.5, job.pid, process_id_in(begun))
    output = job.communicate(timeout=100)
    assert [result.verdict for result in read_run(path).results] == ["pass"], output


def test_a_suspension_does_not_use_up_the_time_of_a_tool(harness):
    tool = harness.script("tool", "echo $$ > begun; until [ -e go ]; do sleep 0.01; done")
    code = (
        f"from conformance.support.processes import run; print(run(['{tool}'], seconds=2).status)"
    )
    job = harness.start(code, program=["-c"])
    suspend(2.5, job.pid, process_id_in(harness.folder / "begun"))
    time.sleep(0.2)
    harness.write("go", "")
    assert job.communicate(timeout=100)[0] == "0\n"


def under_limit(harness, kibibytes, *arguments, **how):
    return harness.suite(*arguments, program=limited_to(kibibytes), **how)


def test_a_limit_on_memory_is_named_and_a_generous_one_changes_nothing(harness):
    allocate = "void* p = nullptr; REQUIRE(hipMalloc(&p, 1000 << 20)); OBSERVE(s, hipFree(p));"
    case = f'name = "big"\ncode = "{allocate}"\nexpect = {{ s = "hipSuccess" }}'
    idle, fault = "hipStreamDestroy/idle", "hipStreamDestroy:abort"
    arguments = [harness.cases("big", case), "--case=big", f"--case={idle}"]
    generous = under_limit(harness, 64_000_000, *arguments, faults=fault)
    assert generous.verdicts == {"big/big": "pass", idle: "crash"}
    low = under_limit(harness, 1_000_000, *arguments, faults=fault)
    assert low.refused("ulimit -v 1000000")
    assert low.verdicts == {"big/big": "error", idle: "crash"}
    assert under_limit(harness, 600_000, *arguments).refused("ulimit -v 600000", "too low")


def test_a_probe_is_ended_for_the_memory_that_it_holds_not_for_what_it_reserves(harness):
    with_little = """import runpy, conformance.support.limits as limits
limits.MOST_HELD_BYTES = 200 << 20
runpy.run_module("conformance", run_name="__main__")"""
    case = """name = "{}"
code = '''
volatile char* const reserved = new char[400 << 20];
for (int i = 0; i < {} << 20; i += 4096) reserved[i] = 1;
std::this_thread::sleep_for(std::chrono::seconds(1));
OBSERVE(s, hipInit(0));
'''
expect.s = "hipSuccess"
"""
    cases = harness.cases("mine", case.format("holds", 400), case.format("reserves", 1))
    found = harness.suite(cases, "--case=mine", program=["-c", with_little]).results
    assert {name: (one.verdict, one.got) for name, one in found.items()} == {
        "mine/holds": ("crash", "memory use without bound"),
        "mine/reserves": ("pass", ""),
    }


def test_a_variable_may_go_while_the_environment_is_copied(monkeypatch):
    names = [*os.environ, "GONE_MEANWHILE"]
    with monkeypatch.context() as patch:
        patch.setattr(type(os.environ), "__iter__", lambda _: iter(names))
        done = processes.run(["true"])
    assert done.status == 0


def test_children_get_the_environment_as_it_was_when_it_was_taken(monkeypatch):
    monkeypatch.setenv("STAGE", "before")
    with processes.environment_held():
        monkeypatch.setenv("STAGE", "after")
        assert processes.run(["printenv", "STAGE"]).output == "before\n"
    assert processes.run(["printenv", "STAGE"]).output == "after\n"


def test_waiting_for_a_core_is_not_a_hang(harness):
    case = """name = "crowded"
code = '''
cpu_set_t one;
CPU_ZERO(&one);
CPU_SET(sched_getcpu(), &one);
sched_setaffinity(0, sizeof one, &one);
const auto work = [] {
  timespec used{};
  while (used.tv_nsec < 400000000) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
};
std::vector<std::thread> crowd;
for (int i = 0; i < 4; ++i) crowd.emplace_back(work);
work();
for (std::thread& thread : crowd) thread.join();
OBSERVE(status, hipInit(0));
'''
expect.status = "hipSuccess"
"""
    finished = harness.suite(harness.cases("mine", case), "--case=mine", "--case-timeout=1.5")
    assert finished.verdicts == {"mine/crowded": "pass"}, finished.text
