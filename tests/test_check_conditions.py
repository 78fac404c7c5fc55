"""Whether a project meets a fault: its calls' conditions, its branches and its kernels."""

import json

import pytest

from conformance.profiles.assess import assess
from conformance.profiles.guards import truth
from conformance.profiles.profile import Profile, format_profile, read_profile, usage_of
from conformance.records.model import Shim
from conformance.results.attribution import Elsewhere
from conformance.tools.check.combine import combined
from conformance.tools.check.scan import scan
from tests.harness import result, run_of

BLOCKED, AT_RISK, CLEAR = "blocked", "at risk", "no known obstacle"
LANGUAGE = frozenset({"atomicMax", "__syncthreads", "__shfl"})
PLATFORM = {
    "__HIP_PLATFORM_SPIRV__": "1",
    "__HIP_PLATFORM_AMD__": None,
    "__HIP_PLATFORM_NVIDIA__": None,
    "__AMDGCN__": None,
    "__CUDA_ARCH__": None,
    "HIP_VERSION_MAJOR": "6",
}
SPIRV = Shim("test", macros={"host": PLATFORM, "device": PLATFORM})


@pytest.fixture
def source(harness):
    return lambda text, name="a.hip": scan([harness.write(name, text)], LANGUAGE)


def failing_with(function, name, sound, faulty, verdict="fail", **facts):
    facts |= {"effect": True}
    return run_of(
        result(f"{function}/sound", conditions={name: sound}, **facts),
        result(f"{function}/faulty", verdict, conditions={name: faulty}, **facts),
    )


PINNED_FAILS = failing_with("hipMemset", "memory", "device", "pinned")
ALLOCATING = [result("hipMalloc/a"), result("hipHostMalloc/a")]


@pytest.mark.parametrize(
    ("text", "outlook"),
    [
        ("hipMalloc(&d, 8); hipMemset(any, 0, 8);", CLEAR),
        ("hipMalloc(&d, 8); hipHostMalloc(&h, 8); hipMemset(d, 0, 8);", CLEAR),
        ("hipHostMalloc((void**)&h, 8); hipMemset(any, 0, 8);", AT_RISK),
        ("hipHostMalloc((void**)&h, 8); h = other; hipMemset(h, 0, 8);", AT_RISK),
        ("hipHostMalloc((void**)&h, 8); hipMemset(h, 0, 8);", BLOCKED),
    ],
)
def test_a_fault_with_one_kind_of_memory(source, text, outlook):
    assert assess(source(text), run_of(*PINNED_FAILS.results, *ALLOCATING)).outlook == outlook


def test_a_fault_is_not_taken_for_the_rule_because_the_other_cases_were_skipped(source):
    skipped = result("hipMemset/a", "skipped", effect=True, conditions={"memory": "device"})
    run = run_of(skipped, PINNED_FAILS.results[1])
    assert assess(source("hipMemset(any, 0, 8);"), run).outlook == "not measured"


def test_a_risk_says_what_it_depends_on_and_where(source, harness):
    usage = source("hipHostMalloc(&h, 8);\nhipMemset(a, 0, 8);\nhipMemset(b, 0, 8);")
    proviso = assess(usage, PINNED_FAILS).findings[0].proviso
    assert proviso == f"only if the memory is pinned host memory: {harness.folder}/a.hip:2, 3"


@pytest.mark.parametrize(("memory", "outlook"), [("device", CLEAR), ("pinned", BLOCKED)])
def test_a_trace_settles_what_the_source_leaves_open(source, memory, outlook):
    calls = {"hipMemset": ({"memory": memory},)}
    traced = usage_of(Profile(required=("hipMemset",), traced=True, calls=calls))
    both = combined(source("hipHostMalloc(&h, 8); hipMemset(any, 0, 8);"), traced)
    assert assess(traced, PINNED_FAILS).outlook == assess(both, PINNED_FAILS).outlook == outlook


@pytest.mark.parametrize(
    ("fault", "outlook"),
    [(("hipInit/a", "crash"), CLEAR), (("hipInit/links", "unlinked"), BLOCKED)],
)
def test_what_a_trace_never_reached_need_only_link(source, harness, fault, outlook):
    traced = usage_of(Profile(required=("hipFree",), traced=True))
    usage = combined(source("hipFree(p); hipInit(0);"), traced)
    saved = usage_of(read_profile(str(harness.write("p.toml", format_profile(usage, "p", "")))))
    run = run_of(result("hipFree/a"), result(*fault))
    assert assess(usage, run).outlook == assess(saved, run).outlook == outlook


def test_a_flag_that_cannot_be_seen_is_only_a_risk(source):
    run = failing_with(
        "hipEventCreateWithFlags", "flags", "hipEventDefault", "hipEventInterprocess"
    )
    call = "hipEventCreateWithFlags(&e, {});"
    assert assess(source(call.format("hipEventInterprocess")), run).outlook == BLOCKED
    assert assess(source(call.format("hipEventDefault")), run).outlook == CLEAR
    assert assess(usage_of(Profile(required=("hipEventCreateWithFlags",))), run).outlook == AT_RISK


def test_an_invalid_call_matters_to_those_who_ask_or_name_its_code(source):
    wrong = result("hipFree/null", "fail", edge=True, expected="hipErrorInvalidValue")
    run, plain = run_of(result("hipFree/a"), wrong), source("hipFree(p);")
    assert (assess(plain, run).outlook, assess(plain, run).invalid_calls) == (CLEAR, 1)
    assert assess(plain, run, invalid_calls=True).outlook == AT_RISK
    assert assess(source("hipFree(p) == hipErrorInvalidValue;"), run).outlook == AT_RISK


@pytest.mark.parametrize(("size", "outlook", "notes"), [("n", CLEAR, 1), ("0", AT_RISK, 0)])
def test_a_fault_with_no_bytes_is_a_note_unless_the_size_is_known(source, size, outlook, notes):
    empty = result("hipMemset/empty", "fail", edge=True, conditions={"size": "zero"})
    answer = assess(source(f"hipMemset(p, 1, {size});"), run_of(result("hipMemset/a"), empty))
    assert (answer.outlook, len(answer.notes)) == (outlook, notes)


def test_a_lacking_capability_blocks_whoever_needs_it(source):
    skipped = result("hipLaunchCooperativeKernel/a", "skipped", lacks="cooperative-launch")
    assert assess(source("hipLaunchCooperativeKernel(k);"), run_of(skipped)).outlook == BLOCKED


@pytest.mark.parametrize("where", Elsewhere)
def test_a_fault_that_is_not_the_shims_blocks_nothing(source, where):
    run = run_of(result("hipFree/a", "crash"))
    assert assess(source("hipFree(p);"), run, {"hipFree/a": where}).outlook != BLOCKED


def test_a_flaky_case_blocks_nothing(source):
    assert assess(source("hipFree(p);"), run_of(result("hipFree/a", "flaky"))).outlook == AT_RISK


@pytest.mark.parametrize(
    ("parameter", "outlook"), [("int* p", CLEAR), ("float* p", BLOCKED), ("float f, T* p", AT_RISK)]
)
def test_the_overload_that_a_header_without_hip_calls(source, parameter, outlook):
    run = failing_with("atomicMax", "type", "int", "float", "unlinked", area="language-atomics")
    usage = source(f"__global__ void k({parameter}) {{ atomicMax(&p[0], 1); }}", "kernels.h")
    assert assess(usage, run).outlook == outlook


@pytest.mark.parametrize(
    ("condition", "outlook"),
    [
        ("ifdef __HIP_PLATFORM_AMD__", CLEAR),
        ("ifndef __HIP_PLATFORM_AMD__", BLOCKED),
        ("if HIP_VERSION_MAJOR >= 7", CLEAR),
        ("if HIP_VERSION_MAJOR >= 6 && defined __HIP_PLATFORM_SPIRV__", BLOCKED),
        ("ifdef MY_SWITCH", AT_RISK),
    ],
)
def test_the_shims_macros_choose_the_branches(source, condition, outlook):
    run = run_of(result("hipFree/links", "unlinked"), shim=SPIRV)
    assert assess(source(f"#{condition}\nhipFree(p);\n#endif"), run).outlook == outlook


@pytest.mark.parametrize(
    ("condition", "holds"),
    [("A && 0", False), ("A || 1", True), ("A && 1", None), ("F(1)", None), ("1 +", None)],
)
def test_an_unknown_macro_leaves_open_only_what_it_decides(condition, holds):
    assert truth(condition, {}) is holds


CHAIN = "#if defined(__HIP_PLATFORM_AMD__)\n#elif defined(__HIP_PLATFORM_NVIDIA__)\n{}#endif"


@pytest.mark.parametrize(
    ("body", "outlook"),
    [
        ('asm volatile("v_add_f32 %0, %1, %2");', BLOCKED),
        ('asm("add.f32 %0, %1, %2;");', BLOCKED),
        ("__builtin_amdgcn_s_barrier();", BLOCKED),
        ('asm volatile("" ::: "memory");', CLEAR),
        ('#ifdef __AMDGCN__\nasm("s_nop 0");\n#endif', CLEAR),
        (CHAIN.format(""), AT_RISK),
        (CHAIN.format("#else\n"), CLEAR),
        (CHAIN.format("#else\n#error no\n"), BLOCKED),
    ],
)
def test_code_for_other_platforms(source, body, outlook):
    usage = source(f"__global__ void k() {{\n{body}\n}}")
    assert assess(usage, run_of(shim=SPIRV)).outlook == outlook


@pytest.mark.parametrize(
    ("name", "sound", "faulty", "body"),
    [
        ("arrivals", "all", "some-returned", "if (i > n) return; __syncthreads();"),
        ("locals", "no-array", "array", "float own[8]; __syncthreads();"),
        ("exchange", "shared-memory", "global-memory", "p[i] = 1; __syncthreads(); f(p[i + 1]);"),
    ],
)
def test_what_threads_do_around_a_barrier(source, name, sound, faulty, body):
    run = failing_with("__syncthreads", name, sound, faulty, area="language-barriers")
    plain = "__shared__ int s[8]; s[i] = p[i]; __syncthreads(); p[i] = s[0];"
    assert assess(source(f"__global__ void k(int* p) {{ {plain} }}"), run).outlook == CLEAR
    assert assess(source(f"__global__ void k(int* p) {{ {body} }}"), run).outlook == AT_RISK


@pytest.mark.parametrize(("in_step", "outlook"), [(True, CLEAR), (False, AT_RISK)])
def test_a_kernel_that_counts_on_lockstep(source, in_step, outlook):
    usage = source("__device__ void sum(volatile int* s) { s[i] += s[i + 2]; s[i] += s[i + 1]; }")
    seen = result("warpSize/lanes-keep-in-step", "observed", observed={"in_step": in_step})
    assert assess(usage, run_of(seen)).outlook == outlook


@pytest.mark.parametrize(("between", "outlook"), [("__syncthreads();", CLEAR), ("", AT_RISK)])
def test_shared_memory_without_a_barrier_counts_on_lockstep(source, between, outlook):
    usage = source(f"__global__ void k() {{ __shared__ int s[8]; s[i] = 1; {between} s[i + 1]; }}")
    seen = result("warpSize/lanes-keep-in-step", "observed", observed={"in_step": False})
    assert assess(usage, run_of(seen, result("__syncthreads/a"))).outlook == outlook


@pytest.mark.parametrize(
    ("verdict", "observed", "outlook"),
    [("observed", {"loads": True}, CLEAR), ("unlinked", {}, AT_RISK), ("skipped", {}, CLEAR)],
)
def test_the_compilers_atomics(source, verdict, observed, outlook):
    usage = source("__global__ void k(int* p) { __atomic_load_n(p, 0); }")
    seen = result("compiler-atomics/load-a-word", verdict, observed=observed)
    assert assess(usage, run_of(seen)).outlook == outlook


@pytest.mark.parametrize(
    ("use", "text"),
    [
        ("kernel-pointer", "void (*chosen)(int*) = k;"),
        ("variable-template", "template <typename T> __constant__ T mask[8];"),
    ],
)
def test_a_fault_that_needs_a_construct_spares_a_source_without_it(source, use, text):
    needing = result("hipFree/odd", "fail", effect=True, conditions={"use": use})
    run = run_of(result("hipFree/plain", effect=True), needing)
    assert assess(source("void f() { hipFree(p); }"), run).outlook == CLEAR
    assert assess(source(f"{text}\nvoid f() {{ hipFree(p); }}"), run).outlook == AT_RISK


@pytest.mark.parametrize(("lanes", "outlook"), [(64, CLEAR), (32, AT_RISK)])
def test_a_fixed_warp_size(source, lanes, outlook):
    usage = source("#define WARP_SIZE 64\n__global__ void k(int a) { __shfl(a, 0); }")
    seen = result("warpSize/has-this-many-lanes", "observed", observed={"lanes": lanes})
    assert assess(usage, run_of(seen, result("__shfl/a"))).outlook == outlook


def test_a_saved_profile_keeps_the_conditions(source, harness):
    usage = source("hipHostMalloc(&h, 8); hipMemset(h, 0, 8);")
    saved = read_profile(str(harness.write("p.toml", format_profile(usage, "p", ""))))
    assert assess(usage_of(saved), PINNED_FAILS).outlook == BLOCKED


def test_a_saved_profile_keeps_the_branches(source, harness):
    usage = source("#if HIP_VERSION_MAJOR > 6\nhipFree(p);\n#endif")
    saved = usage_of(read_profile(str(harness.write("p.toml", format_profile(usage, "p", "")))))
    for version, outlook in (("6.0.0", CLEAR), ("7.0.0", BLOCKED)):
        run = run_of(result("hipFree/links", "unlinked"), shim=Shim("test", hip_version=version))
        assert assess(saved, run).outlook == outlook


@pytest.mark.parametrize(
    ("calls", "words"),
    [('hipFree = [{ memory = "pined" }]', "pined"), ("hipInit = [{}]", "does not need")],
)
def test_a_profile_with_wrong_calls_is_refused(harness, calls, words):
    harness.write("p.toml", f'required = ["hipFree"]\n[calls]\n{calls}')
    assert harness.command("check", "--workload=p.toml").refused("p.toml", words)


def test_runs_are_chosen_by_shim_and_each_leads_with_a_line(harness):
    finished = harness.command("check", "--workload=upcxx", "--shim=cuda", "--format=json")
    assert {run["shim"] for run in json.loads(finished.stdout)["runs"]} == {"cuda"}
    chosen = ["--shim=cuda-7.13-h100", "--shim=chipstar-pocl"]
    lines = harness.command("check", "--workload=upcxx", *chosen).stdout.splitlines()
    assert "blocked (" in lines[0] and "blocked" not in lines[1] and not lines[2]
    assert harness.command("check", "--workload=upcxx", "--shim=chipstr").refused("chipstr")


def test_a_small_program_has_no_known_obstacle_on_chipstar(harness):
    text = "hipMalloc(&d, 8);\nhipMemcpy(d, h, 8, hipMemcpyHostToDevice);\nhipFree(d);"
    finished = harness.command("check", harness.write("a.cpp", text), "--shim=chipstar-pocl")
    assert finished.stdout.splitlines()[0].endswith(CLEAR)


@pytest.mark.parametrize(
    ("text", "is_met"),
    [
        ("__device__ int one = 1; __device__ int at(int* p) { p = &one; return *p; }", False),
        ("__device__ int one; __device__ int* link = &one;", True),
        ("__constant__ Node head = {&tail, 2};", True),
    ],
)
def test_only_a_variable_that_starts_as_an_address_meets_that_fault(source, text, is_met):
    assert ("address-initialiser" in source(f"#include <hip/hip_runtime.h>\n{text}").uses) is is_met


def test_a_crash_on_misuse_is_no_risk_to_a_correct_program(source):
    run = run_of(result("hipFree/a", effect=True), result("hipFree/b", "crash", misuse=True))
    assert assess(source("hipFree(p);"), run).outlook == CLEAR


def test_a_promise_that_few_count_on_is_no_condition_that_every_call_meets(source):
    rare = result("hipFree/b", "crash", effect=True, conditions={"reliance": "thousands"})
    run = run_of(result("hipFree/a", effect=True), rare)
    assert assess(source("hipFree(p);"), run).outlook == AT_RISK
