"""Each fault that is switched on in the model gets its verdict, and blames the right function."""

import pytest

from conformance.api import snapshots
from conformance.results.score import Standing, standings
from tests.harness import ROOT

pytestmark = pytest.mark.slow

IDLE = "hipStreamDestroy/idle"
PEER = "hipMemcpyPeerAsync/moves-data/within-one-device"


def exhaustive(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def test_the_sound_model_passes_and_is_labelled(full_run):
    assert full_run.status == 0, full_run.text
    assert not full_run.blamed
    assert full_run.run.shim.model and full_run.run.shim.device_count == 2
    assert "a model" in full_run.stdout
    assert sum(result.is_presence for result in full_run.run.results) == len(snapshots.functions())
    assert full_run.verdicts["hipMemcpyPeerAsync/moves-data/across-devices"] == "pass"
    assert full_run.verdicts["hipFree/twice"] == "observed"
    assert full_run.verdicts["hipLaunchKernelGGL/runs-kernel"] == "skipped"
    absent = full_run.results["hipGraphLaunch/links"]
    assert absent.verdict == "undeclared" and not absent.owed


@pytest.mark.exhaustive
def test_isolating_every_case_changes_no_verdict(harness, full_run):
    assert harness.suite("--isolate").verdicts == full_run.verdicts


@pytest.mark.parametrize(
    ("fault", "case", "verdict", "got"),
    [
        exhaustive("hipMemcpyPeerAsync:unsupported", PEER, "unsupported", "hipErrorNotSupported"),
        exhaustive("hipMemcpyPeerAsync:hollow", PEER, "fail", "false"),
        exhaustive("hipStreamDestroy:abort", IDLE, "crash", "SIGABRT"),
        exhaustive(
            "hipMalloc:wrong-code", "hipMalloc/oversized-request", "fail", "hipErrorUnknown"
        ),
        exhaustive("hipMemset:hollow", "hipMemset/sets-bytes", "fail", "false"),
        exhaustive("hipStreamSynchronize:hollow", "hipStreamSynchronize/waits", "fail", "false"),
        exhaustive("hipHostMalloc:hollow", "hipHostMalloc/gives-separate-blocks", "fail", "false"),
        exhaustive("hipEventRecord:hollow", "hipEventRecord/leaves-a-mark", "fail", "false"),
    ],
)
def test_one_fault_blames_one_function(harness, fault, case, verdict, got):
    finished = harness.suite(faults=fault)
    found = finished.results[case]
    assert (found.verdict, found.steady_got) == (verdict, got)
    assert finished.blamed == {fault.partition(":")[0]}
    assert finished.status == 1


@pytest.mark.parametrize(
    ("kind", "verdict", "got"),
    [
        ("segfault", "crash", "SIGSEGV"),
        ("exit", "crash", "exit status 0"),
        ("abort-at-exit", "crash", "SIGABRT at exit"),
        ("hang", "timeout", "no end in time"),
        ("hang-ignoring-term", "timeout", "no end in time"),
        ("flood", "timeout", "no end in time"),
        ("refuse", "fail", "hipErrorUnknown"),
        ("noise", "pass", ""),
        ("fork", "pass", ""),
        ("close-stdout", "pass", ""),
        ("kill", "error", ""),
    ],
)
def test_a_misbehaving_call_harms_no_other_case(harness, kind, verdict, got):
    innocent = ["hipStreamAddCallback/runs", "hipDeviceGetStreamPriorityRange/lower-is-greater"]
    cases = [f"--case={case}" for case in (IDLE, *innocent)]
    finished = harness.suite(*cases, "--case-timeout=2", faults=f"hipStreamDestroy:{kind}")
    found = finished.results[IDLE]
    assert (found.verdict, found.got) == (verdict, got)
    assert len(found.output) <= 5000
    assert [finished.verdicts[case] for case in innocent] == ["pass", "pass"]
    assert finished.status == {"pass": 0, "error": 2}.get(verdict, 1)


def test_disagreeing_attempts_are_flaky_and_all_kept(harness):
    found = harness.suite(f"--case={IDLE}", faults="hipStreamDestroy:flaky").results[IDLE]
    assert found.verdict == "flaky"
    assert [attempt.verdict for attempt in found.attempts] == ["fail", "pass"]


def test_a_flaky_helper_does_not_make_its_user_flaky(harness):
    finished = harness.suite("--case=hipStreamQuery/idle", faults="hipStreamDestroy:flaky")
    assert finished.blamed == {"hipStreamDestroy"}
    assert finished.verdicts == {"hipStreamQuery/idle": "blocked"}


def test_a_basic_case_that_has_blocked_another_does_not_simply_pass(harness):
    """Its own attempt starts first, and passes a while after the one made for blame has failed."""
    first, second = harness.folder / "first", harness.folder / "second"
    basic = f"""name = 'own/basic'
basic = true
expect.is_first = true
code = '''
REQUIRE(hipInit(0));
bool is_first = fopen("{first}", "wx");
system(is_first ? "until test -e {second}; do sleep .1; done; sleep 2" : ">{second}");
OBSERVE(is_first, is_first);
'''"""
    user = f"""name = 'own/user'
function = 'hipGetDeviceCount'
expect.count = -1
code = '''
int count = system("until test -e {first}; do sleep .1; done");
REQUIRE(hipInit(0));
REQUIRE(hipGetDeviceCount(&count));
OBSERVE(count, count);
'''"""
    own = harness.cases("hipInit", basic, user)
    cases = ["--case=hipInit/own", "--case=hipGetDeviceCount/own"]
    finished = harness.suite(own, *cases, "--isolate", "--case-timeout=120")
    assert finished.verdicts == {
        "hipInit/own/basic": "flaky",
        "hipGetDeviceCount/own/user": "blocked",
    }


def test_repeat_runs_a_case_that_often(harness):
    finished = harness.suite(f"--case={IDLE}", "--repeat=5", faults="hipStreamDestroy:flaky")
    assert len(finished.results[IDLE].attempts) == 5


def test_a_blocker_shows_in_its_row_though_its_own_cases_did_not_run(harness):
    finished = harness.suite("--case=hipStreamQuery/idle", faults="hipStreamDestroy:abort")
    found = finished.results["hipStreamQuery/idle"]
    assert (found.verdict, found.blocked_by) == ("blocked", "hipStreamDestroy")
    assert standings(finished.run)["hipStreamDestroy"] is Standing.BLOCKS


def test_one_upcxx_run_names_all_four_old_faults(harness):
    faults = "hip_runtime_api.h:missing,hipMemcpyPeerAsync:unlinked,hipStreamDestroy:abort"
    faults += ",hipMalloc:wrong-code,hipDeviceGetUuid:undeclared"
    finished = harness.suite("--workload=upcxx", faults=faults)
    assert finished.verdicts["hip_runtime_api.h/compiles-as-c++"] == "undeclared"
    assert finished.verdicts["hipMemcpyPeerAsync/links"] == finished.verdicts[PEER] == "unlinked"
    assert finished.verdicts[IDLE] == "crash"
    assert finished.verdicts["hipMalloc/oversized-request"] == "fail"
    assert finished.verdicts["hipDeviceGetUuid/links"] == "undeclared"
    assert finished.blamed == {fault.partition(":")[0] for fault in faults.split(",")}
    assert "hipMemset/sets-bytes" not in finished.verdicts


def test_a_lost_device_stops_the_run_and_accuses_no_one(harness):
    finished = harness.suite(faults="hipStreamQuery:lose-device")
    assert finished.refused("the device stopped working")
    assert not finished.blamed
    assert "error" in finished.verdicts.values()


def test_a_failure_reads_on_one_line_then_says_how_to_rerun(harness):
    finished = harness.suite("--case=hipMalloc/oversized-request", faults="hipMalloc:wrong-code")
    line = "hipMalloc(&memory, size_t{1} << 50): got hipErrorUnknown, expected hipErrorOutOfMemory"
    assert f"fail: {line}\n" in finished.stdout
    assert "source: ROCm 7.2.4 and HIP 7.13 over CUDA 13.0, as measured" in finished.stdout
    assert (
        "hip-conformance run --shim=builtin --case=hipMalloc/oversized-request" in finished.stdout
    )


GOOD = 'name = "good"\ncode = "OBSERVE(s, hipInit(0));"\nexpect = { s = "hipSuccess" }'


def test_a_case_that_does_not_build_sinks_no_other(harness):
    own = harness.cases(
        "mine",
        GOOD,
        'name = "typo"\ncode = "OBSERVE(s, no_such_name);"\nexpect = { s = 1 }',
        'name = "template"\ncode = "OBSERVE(s, 1); REQUIRE(1.5);"\nexpect = { s = 1 }',
        'name = "link"\nglobals = "int gone();"\ncode = "OBSERVE(s, gone());"\nexpect = { s = 1 }',
        'name = "drift"\ncode = "OBSERVE(s, hipInit(nullptr));"\nexpect = { s = 1 }',
        'name = "silent"\ncode = "if (rand() < 0) OBSERVE(s, 1);"\nexpect = { s = 1 }',
        'name = "later"\nsince = "99"\ncode = "OBSERVE(s, rand());"\nexpect = { s = 1 }',
    )
    assert harness.suite(own, "--case=mine").verdicts == {
        "mine/good": "pass",
        "mine/typo": "build-error",
        "mine/template": "build-error",
        "mine/link": "build-error",
        "mine/drift": "blocked",
        "mine/silent": "fail",
        "mine/later": "skipped",
    }


LAUNCH = "int n = 0; hipLaunchKernelGGL(set, 1, 1, 0, nullptr, &n); OBSERVE(n, n);"


def brittle_shim(harness):
    header = ROOT / "tests" / "data" / "brittle_kernels.h"
    return harness.write(
        "brittle.toml",
        f"""extends = "builtin"
        kernels = true
        [[compiler]]
        command = ["{{cxx}}"]
        compile = ["-I{{root}}/include", "-include", "{header}"]
        link = ["-L{{root}}/lib", "-lhip_builtin", "-Wl,-rpath,{{root}}/lib"]""",
    )


def test_a_kernel_that_breaks_its_unit_harms_no_other_case(harness):
    shim = brittle_shim(harness)
    kernel = "__global__ void set(int* n) { *n = 1; }"
    cases = [
        f'name = "{name}"\nglobals = "{kernel}{more}"\ncode = "{LAUNCH}"\nexpect = {{ n = 1 }}'
        for name, more in (("a", ""), ("bad", " UNCOMPILABLE"), ("c", ""))
    ]
    log = harness.folder / "started"
    counting = harness.script("counting", f'echo "$1" >> {log}; exec "$@"')
    chosen = [harness.cases("kernels", *cases), "--case=kernels", f"--launcher={counting}"]
    programs = []
    for _ in range(2):
        log.write_text("")
        verdicts = harness.suite(*chosen, shim=shim).verdicts
        assert verdicts == {"kernels/a": "pass", "kernels/bad": "fail", "kernels/c": "pass"}
        programs.append(set(log.read_text().splitlines()))
    assert programs[1] < programs[0], "the second run does not try the broken units again"


def test_a_case_that_launches_nothing_does_not_vouch_for_a_broken_unit(harness):
    usual = 'function = "__popc"\nexpect.n = 1\nglobals = "__global__ void set(int* n) { *n = 1; }'
    own = harness.cases(
        "kernels",
        f'name = "own/asks"\n{usual}"\ncode = "int n = 1; OBSERVE(n, n);"',
        f'name = "own/bad"\n{usual} UNCOMPILABLE"\ncode = "{LAUNCH}"',
        f'name = "own/sound"\n{usual}"\ncode = "{LAUNCH}"',
    )
    finished = harness.suite(own, "--case=__popc/own", "--processes=1", shim=brittle_shim(harness))
    assert finished.verdicts["__popc/own/sound"] == "pass"


def test_an_unspecified_case_does_not_record_what_its_broken_unit_did(harness):
    kernel = "__global__ void set(int* n) { *n = 1; }"
    cases = (
        f'name = "{name}"\nglobals = "{kernel}{more}"\ncode = "{LAUNCH}"'
        for name, more in (("sound", ""), ("bad", " UNCOMPILABLE"))
    )
    own = harness.cases("odd", *cases, basis="unspecified")
    finished = harness.suite(own, "--case=odd", shim=brittle_shim(harness))
    assert finished.results["odd/sound"].got == "n = 1"


def test_a_case_that_launches_nothing_does_not_profit_from_an_earlier_launch(harness):
    kernel = """globals = '__global__ void set(int* n) { *n = 1; setenv("LOADED", "1", 1); }'"""
    launches = f'name = "a"\n{kernel}\ncode = "{LAUNCH}"\nexpect.n = 1'
    asks = f"""name = "b"\n{kernel}\ncode = 'OBSERVE(n, !!getenv("LOADED"));'\nexpect.n = true"""
    own = harness.cases("lazy", launches, asks)
    finished = harness.suite(own, "--case=lazy", shim=brittle_shim(harness))
    assert finished.verdicts == {"lazy/a": "pass", "lazy/b": "fail"}


def unspecified(harness, **bodies):
    """Each case reports how many ran before it in its process, then does what its body says."""
    count = """const char* seen = getenv("SEEN"); OBSERVE(before, seen ? strlen(seen) : 0);
    setenv("SEEN", (std::string(seen ? seen : "") + "x").c_str(), 1);"""
    cases = (
        f"name = '{name}'\nmisuse = true\ncode = '''{count} {body}'''"
        for name, body in bodies.items()
    )
    results = harness.suite(harness.cases("odd", *cases, basis="unspecified"), "--case=odd").results
    return {name: results[f"odd/{name}"] for name in bodies}


REFUSED, ACCEPTED = "OBSERVE(s, hipSetDevice(99));", "OBSERVE(s, hipSetDevice(0));"


def test_unspecified_cases_share_a_process_until_a_bad_call_is_accepted(harness):
    results = unspecified(harness, a=REFUSED, b=ACCEPTED, c=REFUSED, d=REFUSED)
    assert [result.observed["before"] for result in results.values()] == [0, 1, 0, 1]


def test_an_unspecified_case_that_dies_after_another_is_tried_alone(harness):
    victim = f"if (seen) abort(); {ACCEPTED}"
    results = unspecified(harness, a=REFUSED, victim=victim, b=REFUSED, deadly="abort();")
    assert results["victim"].got == "before = 0, s = hipSuccess"
    assert results["deadly"].got == "before = 0, SIGABRT"
    assert all(result.verdict == "observed" for result in results.values())


def pair_in_one_process(harness, second):
    """The first case passes, and leaves device 1 as the current one."""
    first = 'name = "a"\ncode = "OBSERVE(s, hipSetDevice(1));"\nexpect = { s = "hipSuccess" }'
    code = "int device = 9; REQUIRE(hipGetDevice(&device)); OBSERVE(device, device);"
    return harness.cases("pair", first, f'name = "b"\ncode = "{code}"\nexpect = {{ {second} }}')


def test_the_victim_of_what_a_passing_case_left_is_not_flaky(harness):
    finished = harness.suite(pair_in_one_process(harness, "device = 0"), "--case=pair")
    assert finished.verdicts == {"pair/a": "pass", "pair/b": "pass"}


def test_a_case_that_fails_once_after_another_is_still_flaky(harness):
    code = f'OBSERVE(is_first, fopen("{harness.folder}/ran", "wx") != nullptr);'
    once = f"name = 'once'\ncode = '{code}'\nexpect = {{ is_first = false }}"
    finished = harness.suite(harness.cases("mine", GOOD, once), "--case=mine")
    assert finished.verdicts == {"mine/good": "pass", "mine/once": "flaky"}


@pytest.mark.parametrize(("wanted", "verdict"), [(1, "pass"), (2, "fail")])
def test_a_case_that_skips_by_chance_loses_neither_a_pass_nor_a_fault(harness, wanted, verdict):
    code = f'SKIP_UNLESS(!fopen("{harness.folder}/ran", "wx"), "bad luck"); OBSERVE(n, 1);'
    unlucky = f"name = 'unlucky'\ncode = '{code}'\nexpect = {{ n = {wanted} }}"
    finished = harness.suite(harness.cases("mine", GOOD, unlucky), "--case=mine")
    assert finished.verdicts == {"mine/good": "pass", "mine/unlucky": verdict}


def test_a_baseline_does_not_turn_flaky_into_fail(harness):
    known = harness.write("b.toml", f'[[known]]\ncases = {{ "{IDLE}" = "fail: hipErrorUnknown" }}')
    gated = harness.suite(f"--case={IDLE}", f"--baseline={known}", faults="hipStreamDestroy:flaky")
    assert gated.verdicts == {IDLE: "flaky"}


def test_a_baseline_does_not_change_the_company_of_a_case(harness):
    arguments = [pair_in_one_process(harness, "device = 1"), "--case=pair"]
    known = harness.write("b.toml", '[[known]]\ncases = { "pair/b" = "fail: 0" }')
    gated = harness.suite(*arguments, f"--baseline={known}")
    assert gated.verdicts == harness.suite(*arguments).verdicts


def beside_a_bad_kernel(harness, function, keys):
    """A case that calls the function and needs a kernel, but observes nothing of the function."""
    kernel = "__global__ void set(int* n) { *n = 1; }"
    code = f"REQUIRE({function}(0)); {LAUNCH}"
    return harness.cases(
        function,
        f'name = "blind"\nglobals = "{kernel}"\ncode = "{code}"\nexpect = {{ n = 1 }}\n{keys}',
        f'name = "bad"\nglobals = "{kernel} UNCOMPILABLE"\ncode = "{code}"\nexpect = {{ n = 1 }}',
    )


def test_a_broken_unit_does_not_make_a_blind_case_catch_sabotage(harness):
    own = beside_a_bad_kernel(harness, "hipSetDevice", "")
    shim = f"--shim={brittle_shim(harness)}"
    finished = harness.command("sabotage", shim, own, "--case=hipSetDevice/blind")
    assert "survives a hollow call: hipSetDevice" in finished.stdout, finished.text


def test_a_broken_unit_does_not_get_an_innocent_helper_blamed(harness):
    own = beside_a_bad_kernel(harness, "hipInit", "basic = true")
    code = "REQUIRE(hipInit(0)); OBSERVE(n, 2);"
    harness.cases("mine", f'name = "wrong"\ncode = "{code}"\nexpect = {{ n = 1 }}')
    finished = harness.suite(own, "--case=mine", shim=brittle_shim(harness))
    assert finished.verdicts == {"mine/wrong": "fail"}
