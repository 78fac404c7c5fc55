"""What `check` leads with, and what it does not hold against a project."""

import pytest

from conformance.profiles.assess import assess
from conformance.records.model import Shim
from conformance.results.attribution import Elsewhere
from conformance.tools.check.scan import scan
from tests.harness import result, run_of

BLOCKED, AT_RISK, CLEAR = "blocked", "at risk", "no known obstacle"


@pytest.fixture
def source(harness):
    return lambda text: scan([harness.write("a.hip", text)], frozenset({"atomicAdd"}))


@pytest.mark.parametrize(("version", "outlook"), [("5.7.1", CLEAR), ("6.0.0", BLOCKED)])
def test_a_field_that_hip_has_removed(source, version, outlook):
    usage = source("hipDeviceProp_t p; hipGetDeviceProperties(&p, 0); int a = p.gcnArch;")
    run = run_of(result("hipGetDeviceProperties/a"), shim=Shim("test", hip_version=version))
    assert assess(usage, run).outlook == outlook


@pytest.mark.parametrize(
    ("function", "outlook"), [("hipMemcpyPeerAsync", BLOCKED), ("hipMemAdvise", AT_RISK)]
)
def test_a_stub_blocks_though_its_status_is_dropped_unless_it_is_a_hint(source, function, outlook):
    run = run_of(result(f"{function}/a", "unsupported"))
    assert assess(source(f"void f() {{ {function}(a); }}"), run).outlook == outlook


@pytest.mark.parametrize(
    ("elsewhere", "outlook"), [({"hipFree/b": Elsewhere.UNTRACED}, CLEAR), ({}, AT_RISK)]
)
def test_an_untraced_fault_of_a_function_that_works_is_no_risk(source, elsewhere, outlook):
    run = run_of(result("hipFree/a", effect=True), result("hipFree/b", "fail", effect=True))
    assert assess(source("hipFree(p);"), run, elsewhere).outlook == outlook


@pytest.mark.parametrize(
    ("kernel", "outlook"),
    [
        ("__global__ void k(uint32_t* p) { atomicAdd(p, 1); }", CLEAR),
        ("__global__ void k() { uint32_t n, *p; atomicAdd(p, 1); }", CLEAR),
        ("struct S { uint32_t n; };\n__global__ void k(S* s) { atomicAdd(&s->n, 1); }", CLEAR),
        ("struct S { double n; };\n__global__ void k(S* s) { atomicAdd(&s->n, 1); }", BLOCKED),
    ],
)
def test_an_atomic_is_held_against_the_overload_of_its_operand(source, kernel, outlook):
    facts = {"effect": True, "area": "language-atomics"}
    run = run_of(
        result("atomicAdd/a", conditions={"type": "unsigned"}, **facts),
        result("atomicAdd/b", "unlinked", conditions={"type": "double"}, **facts),
    )
    assert assess(source(kernel), run).outlook == outlook


def test_of_like_risks_the_most_used_function_comes_first(source):
    usage = source("hipFree(p);\nhipInit(0);\nhipInit(0);")
    run = run_of(result("hipFree/a", "flaky"), result("hipInit/a", "flaky"))
    assert [finding.subject for finding in assess(usage, run).findings] == ["hipInit", "hipFree"]
