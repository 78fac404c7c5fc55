import json
import subprocess

import pytest

from conformance.corpus.load import listing
from conformance.profiles.assess import assess
from conformance.profiles.profile import (
    Profile,
    check_names,
    read_profile,
    shipped_profiles,
    usage_of,
)
from conformance.support.data_files import PUBLISHED_RUNS
from conformance.tools.check.scan import scan
from tests.harness import result, run_of

CHIPSTAR = PUBLISHED_RUNS / "chipstar-pocl.json"
H100 = PUBLISHED_RUNS / "cuda-6.2.2-h100.json"


def scanned(*paths):
    return scan(paths, frozenset({"__shfl"}))


def lines_of(usage):
    named = ((name, use) for name, use in usage.uses.items() if use.kind != "construct")
    return {name: [site.line for site in use.sites] for name, use in named}


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("a = b + c;\nx(hipMalloc(&p, 1));", {"hipMalloc": [2]}),
        ("// hipFree\n/* hipFree\n*/ hipInit(0);", {"hipInit": [3]}),
        ("// goes on \\\nhipFree(p);", {}),
        ('puts("a \\" hipFree"); c = \'"\'; hipInit(0); puts("");', {"hipInit": [1]}),
        ('x = R"y(\n)" hipFree )y"; f(a, u8R"(" hipFree ")"); hipInit(0);', {"hipInit": [2]}),
        ("n = 1'000; hipInit(0); m = 2'000;", {"hipInit": [1]}),
        (
            "#if 0\nhipFree(p);\n#if A\n#else\nhipFree(p);\n#endif\n#else\nhipInit(0);\n#endif",
            {"hipInit": [8]},
        ),
        ("#if 1\nhipInit(0);\n#elif B\nhipFree(p);\n#else\nhipFree(p);\n#endif", {"hipInit": [2]}),
        (
            "#if 0 || A\nhipInit(0);\n#endif\n# if (0) /* no */\nhipFree(p);\n#endif",
            {"hipInit": [2]},
        ),
        ("#if 0\nit's dead\n#endif\nhipInit(0); // it's not", {"hipInit": [4]}),
        ("hipMyOwn(); my_hipFree(); hipblasCreate(); s.hipFree(); ns::hipFree();", {}),
        ("int hipFree(void* p) { return 0; }\n#define hipInit(x) 0", {}),
        ("if (hipInit(0)) { ::hipFree(p); }", {"hipInit": [1], "hipFree": [1]}),
        ("#define A hipInit(0)\nf(hipErrorNotReady);", {"hipInit": [1], "hipErrorNotReady": [2]}),
        (
            "#include <hip/hiprtc.h>\nk<<<1, 1>>>(__shfl(a, 0));",
            {"hiprtc.h": [1], "hipLaunchKernelGGL": [2], "__shfl": [2]},
        ),
        ("hipFoo x; friend A operator<<<T>(A, T);\n<<<<<<< ours", {}),
        (
            "hipMemcpy_spt(); hipGetDevicePropertiesR0600();",
            {"hipMemcpy": [1], "hipGetDeviceProperties": [1]},
        ),
    ],
)
def test_the_c_lexer(harness, source, found):
    assert lines_of(scanned(harness.write("a.cpp", source))) == found


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("__global__ void k(float4* p) {\n p->x = sinf(1); }", {"float4": [1], "sinf": [2]}),
        (
            "__device__ float f() { return std::cos(1.); }\nfloat g() { return sinf(1); }",
            {"cos": [1]},
        ),
        ("__device__ int n;\nfloat g() { return sinf(1); }", {}),
        ("__device__ float sinf(float x) { int round = a.min(b) + own::max(c); }", {}),
        ("__global__ void k() { /* } */ if (a) { } h2sin(a); }", {"h2sin": [1]}),
    ],
)
def test_a_plain_device_name_counts_only_in_a_device_function(harness, source, found):
    assert lines_of(scanned(harness.write("a.hip", source))) == found


def test_a_cast_that_chipstar_lacks_blocks_its_user(harness):
    harness.write("a.hip", "__global__ void k(int* n) {\n *n = __float2int_rn(1.5f); }")
    finished = harness.command("check", "a.hip", "--against", CHIPSTAR)
    assert "a.hip:2: blocked: __float2int_rn/" in finished.stdout


def test_one_missing_overload_of_several_is_only_a_risk(harness):
    usage = scanned(harness.write("a.hip", "__global__ void k() { __shfl(a, 0); }"))
    verdicts = {"__shfl/runs/int": "pass", "__shfl/runs/long": "unlinked"}
    run = run_of(*(result(*one, area="language-warp") for one in verdicts.items()))
    assert assess(usage, run).outlook == "at risk"


def test_cython(harness):
    source = (
        '''cdef extern from "hip/hiprtc.h":\n    int hipInit(int) # hipFree\n"""\nhipFree\n"""\n'''
    )
    assert lines_of(scanned(harness.write("a.pyx", source))) == {"hiprtc.h": [1], "hipInit": [2]}


def test_what_cannot_be_resolved_is_listed(harness):
    usage = scanned(harness.write("a.c", '#define F(x) hipMem ## x\nf = dlsym(h, "hipFree");'))
    assert [site.line for site, _ in usage.unresolved] == [1, 2]
    assert lines_of(usage) == {"hipFree": [2]}


def test_a_script_that_may_generate_hip_is_listed(harness):
    harness.write("t/generate.py", 'import sys\nprint("hipLaunchKernel(k);")')
    usage = scanned(harness.folder / "t")
    assert not usage.uses and [site.line for site, _ in usage.unresolved] == [2]


def test_an_untidy_tree(harness):
    harness.write("t/latin.c", "/* é */\r\nhipInit(0);\r\n".encode("latin-1"))
    harness.write("t/wide.c", "\nhipFree(p);".encode("utf-16"))
    harness.write("t/mac.c", "// old\r\rhipMalloc(p);")
    harness.write("t/binary.h", b"\0\0\0\0\x01\x02hipMemset")
    harness.write("t/notes.txt", "hipMemset")
    (harness.folder / "t/loop").symlink_to(harness.folder / "t")
    (harness.folder / "t/gone.c").symlink_to("nowhere")
    usage = scanned(harness.folder / "t")
    assert lines_of(usage) == {"hipInit": [2], "hipFree": [2], "hipMalloc": [3]}
    assert "not read" in usage.unresolved[0][1]


def test_a_compilation_database_reaches_headers_and_no_other_file(harness):
    harness.write("src/a.c", '#include "own.h"\n')
    harness.write("my inc/own.h", "hipInit(0);")
    harness.write("src/unused.c", "hipFree(p);")
    entry = {"directory": str(harness.folder), "file": "src/a.c", "command": "cc -I 'my inc' a.c"}
    database = harness.write("compile_commands.json", json.dumps([entry]))
    assert lines_of(scanned(database)) == {"hipInit": [1]}


def test_a_built_library(harness):
    names = ["hipGetDevicePropertiesR0600", "__hipPushCallConfiguration", "hipMine", "dlsym"]
    code = "".join(f"int {name}(); int use_{name}() {{ return {name}(); }}" for name in names)
    library = harness.folder / "lib.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", harness.write("a.c", code), "-o", library], check=True
    )
    usage = scanned(library)
    assert set(usage.uses) == {"hipGetDeviceProperties", "hipLaunchKernelGGL"} and usage.unresolved
    harness.write("cut.so", library.read_bytes()[:100])
    assert harness.command("check", "cut.so").refused("cut.so", "damaged")


@pytest.mark.parametrize(
    ("results", "outlook"),
    [
        ([result("hipFree/links", "unlinked")], "blocked"),
        ([result("hipFree/a", "unsupported")], "blocked"),
        ([result("hipFree/a"), result("hipFree/b", "crash", edge=True)], "at risk"),
        ([result("hipFree/a"), result("hipFree/hipHostMallocMapped", "fail")], "at risk"),
        (
            [result("hipFree/a"), result("g/b", "blocked", blocked_by="hipFree")],
            "no known obstacle",
        ),
        ([result("hipFree/links")], "not measured"),
        ([result("hipFree/a"), result("hipFree/b", "skipped", effect=True)], "not measured"),
        ([result("hipFree/a"), result("hipInit/a", "crash")], "no known obstacle"),
    ],
)
def test_the_outlook(harness, results, outlook):
    assert assess(scanned(harness.write("a.c", "hipFree(p);")), run_of(*results)).outlook == outlook


@pytest.mark.parametrize(("faulty", "outlook"), [("a", "blocked"), ("b", "at risk")])
def test_a_profile_says_which_behaviours_of_a_function_matter(faulty, outlook):
    usage = usage_of(Profile(required=("hipFree",), behaviours=("hipFree/a",)))
    run = run_of(*(result(f"hipFree/{n}", "fail" if n == faulty else "pass") for n in "ab"))
    assert assess(usage, run).outlook == outlook


def test_a_crash_for_want_of_a_device_blocks_no_one(harness):
    run = run_of(result("hipFree/a", "crash"), no_device=True)
    assert assess(scanned(harness.write("a.c", "hipFree(p);")), run).outlook == "at risk"


def test_a_fault_in_a_code_that_the_source_names_comes_first(harness):
    usage = scanned(harness.write("a.c", "hipFree(p); hipMalloc() == hipErrorOutOfMemory;"))
    codes = {"hipFree/a": "hipErrorInvalidValue", "hipMalloc/a": "hipErrorOutOfMemory"}
    run = run_of(*(result(i, "fail", edge=True, expected=code) for i, code in codes.items()))
    assert [finding.subject for finding in assess(usage, run).findings] == ["hipMalloc", "hipFree"]


def test_what_blocks_a_workload_on_chipstar(harness):
    finished = harness.command("check", "--workload", "upcxx", "--against", CHIPSTAR)
    assert finished.status == 1 and "blocked: hipMemcpyPeerAsync/" in finished.stdout


def test_each_format_gives_file_line_and_case_for_several_runs(harness):
    harness.write("src/a.c", "\nhipMemcpyPeerAsync(a);")
    arguments = ["check", "src", "--against", CHIPSTAR, H100]
    assert "src/a.c:2: blocked: hipMemcpyPeerAsync/" in harness.command(*arguments).stdout
    assert "| blocked | src/a.c:2 |" in harness.command(*arguments, "--format=markdown").stdout
    runs = json.loads(harness.command(*arguments, "--format=json").stdout)["runs"]
    assert [run["outlook"] for run in runs] == ["blocked", "no known obstacle"]
    assert runs[0]["findings"][0]["sites"] == [{"file": "src/a.c", "line": 2}]
    assert harness.command("check", "src", "--against", H100).status == 0


@pytest.mark.slow
def test_a_saved_profile_is_a_workload(harness):
    harness.write("src/a.c", "#include <hip/hip_runtime_api.h>\nhipInit(0);")
    harness.command("check", "src", "--save-profile", "mine.toml")
    assert read_profile(str(harness.folder / "mine.toml")).required == ("hipInit",)
    functions = {r.function for r in harness.suite("--workload=mine.toml").run.results}
    assert functions == {"hipInit", "hip_runtime_api.h"}


def test_a_tree_without_hip_says_so(harness):
    harness.write("src/a.c", "int main() {}")
    finished = harness.command("check", "src")
    assert (finished.status, finished.stdout) == (0, "No HIP was found in 1 file.\n")


def test_the_shipped_profiles_name_their_commit_and_real_cases(corpus):
    cases, profiles = listing(corpus), shipped_profiles()
    assert len(profiles) == 9
    for profile in profiles:
        check_names(profile, cases, profile.name)
        assert any(len(word.strip(",")) == 40 for word in profile.source.split())
