"""`trace`, on programs that are linked to the built-in model's shared library."""

import shutil
import signal
import subprocess

import pytest

from conformance.profiles.profile import read_profile
from conformance.support.cache import Cache
from conformance.toolchain.definition import read_definition
from conformance.toolchain.from_source import install
from tests.harness import require

pytestmark = pytest.mark.slow

HEAD = """#include <hip/hip_runtime_api.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <thread>
"""


@pytest.fixture(scope="module")
def root(shared_cache):
    return install(read_definition("builtin")[0].source, Cache())[0]


@pytest.fixture
def build(harness, root):
    def built(body, *flags, name="program", linked=True, head="int main(int argc, char** argv)"):
        source = harness.write(f"{name}.cpp", f"{HEAD}{head} {{ {body} }}")
        library = [f"-L{root}/lib", "-lhip_builtin", f"-Wl,-rpath,{root}/lib"] * linked
        command = ["g++", "-w", "-pthread", f"-I{root}/include", source, *flags, *library]
        subprocess.run([*command, "-o", harness.folder / name], check=True)
        return f"./{name}"

    return built


def trace(harness, *command):
    return harness.command("trace", "--out", "p.toml", "--", *command)


def profile(harness):
    return read_profile(str(harness.folder / "p.toml"))


def test_it_records_what_was_called_and_how(harness, build):
    program = build(
        """char *device, *pinned, host[8];
        hipStream_t stream;
        hipMalloc((void**)&device, 1 << 20);
        hipHostMalloc((void**)&pinned, 8, 0);
        hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
        hipMemcpy(device, host, 8, hipMemcpyHostToDevice);
        hipMemcpyAsync(pinned, device + 8, 8, hipMemcpyDeviceToHost, stream);
        hipStreamSynchronize(stream);
        if (argc > 5) hipFree(device);"""
    )
    assert trace(harness, program).text == ""
    found = profile(harness)
    assert found.traced and "hipFree" not in found.required
    assert found.calls["hipMalloc"] == ({"size": "medium"},)
    assert found.calls["hipMemcpy"][0]["source"] == "host"
    assert found.calls["hipMemcpyAsync"] == (
        {
            "source": "device",
            "destination": "pinned",
            "direction": "device-to-host",
            "flags": "hipMemcpyDeviceToHost",
            "pointer": "interior",
            "size": "small",
            "stream": "non-blocking",
        },
    )


def test_freed_memory_is_forgotten_and_a_million_calls_are_one_line(harness, build):
    program = build(
        """char host[8];
        hipHostRegister(host, 8, 0);
        hipHostUnregister(host);
        hipMemcpy(host, host + 4, 4, hipMemcpyHostToHost);
        for (int i = 0; i < 1000000; ++i) hipPeekAtLastError();"""
    )
    trace(harness, program)
    assert [way["destination"] for way in profile(harness).calls["hipMemcpy"]] == ["host"]
    assert "hipPeekAtLastError" in profile(harness).required
    assert len(profile(harness).calls.get("hipPeekAtLastError", ())) <= 1


@pytest.mark.parametrize(
    ("status", "errors"), [(0, {"hipMalloc": ("hipErrorOutOfMemory",)}), (3, {})]
)
def test_errors_count_if_the_program_survives_them(harness, build, status, errors):
    program = build(f"void* p; hipMalloc(&p, 1ul << 50); hipGetLastError(); return {status};")
    assert trace(harness, program).status == status
    assert profile(harness).errors == errors
    assert bool(profile(harness).unresolved) == bool(status)


def test_the_program_sees_no_difference(harness, build):
    program = build(
        """void* p;
        errno = 77;
        printf("%d ", hipMalloc(&p, 1ul << 50));
        printf("%d %d %d %s\\n", hipGetLastError(), errno, dup(1), argv[1]);
        fputs("its own", stderr);
        return 9;"""
    )
    plain = subprocess.run([program, "--out"], cwd=harness.folder, capture_output=True, text=True)
    traced = trace(harness, program, "--out")
    assert (traced.status, traced.stdout) == (plain.returncode, plain.stdout)
    assert traced.stderr.startswith(plain.stderr)


def test_a_crash_loses_nothing_and_ends_it_by_the_same_signal(harness, build):
    assert trace(harness, build("hipInit(0); abort();")).status == -signal.SIGABRT
    assert profile(harness).required == ("hipInit",)


def test_threads_children_and_runs_are_merged(harness, build):
    program = build(
        """int n;
        if (argc > 1) return hipDeviceSynchronize();
        if (!fork()) _exit(hipGetDeviceCount(&n));
        wait(nullptr);
        hipInit(0);
        std::thread([&] { hipGetDevice(&n); }).join();"""
    )
    trace(harness, program)
    path = harness.folder / "p.toml"
    path.write_text(f"# mine\n{path.read_text()}".replace('name = "p"', 'name = "kept"'))
    trace(harness, "sh", "-c", f"{program} again")
    found = profile(harness)
    assert found.required == (
        "hipDeviceSynchronize",
        "hipGetDevice",
        "hipGetDeviceCount",
        "hipInit",
    )
    assert found.calls["hipGetDevice"] == ({"thread": "other-thread"},)
    assert found.name == "kept" and path.read_text().startswith("# mine")


def test_the_ranks_of_a_job_are_merged(harness, build):
    require(shutil.which("mpiexec.mpich"), "MPICH")
    program = build('return atoi(getenv("PMI_RANK")) ? hipInit(0) : hipDeviceSynchronize();')
    assert trace(harness, "mpiexec.mpich", "-n", "3", program).status == 0
    assert profile(harness).required == ("hipDeviceSynchronize", "hipInit")


def test_traces_that_end_together_lose_nothing(harness, build):
    program = build("void* p; hipMalloc(&p, atol(argv[1]));")
    sizes = [0, 1, 1 << 20]
    for one in [harness.start("trace", "--out=p.toml", "--", program, size) for size in sizes]:
        assert one.wait() == 0
    assert len(profile(harness).calls["hipMalloc"]) == len(sizes)


def test_a_plugin_that_is_linked_to_hip_is_followed(harness, build):
    build("return hipInit(0);", "-shared", "-fPIC", name="plugin", head='extern "C" int go()')
    program = build(
        'return ((int (*)())dlsym(dlopen("./plugin", RTLD_NOW), "go"))();', linked=False
    )
    assert trace(harness, program).status == 0
    assert profile(harness).required == ("hipInit",)


def test_a_program_without_hip_gives_no_profile(harness):
    finished = trace(harness, "true")
    assert finished.status == 0 and "no call of HIP was seen" in finished.stderr
    assert not (harness.folder / "p.toml").exists()


@pytest.mark.parametrize("linked", [False, True])
def test_a_function_that_is_found_with_dlsym_is_traced(harness, build, root, linked):
    opened = f'dlopen("{root}/lib/libhip_builtin.so", RTLD_NOW)'
    body = f'((int (*)(int))dlsym({opened}, "hipInit"))(0); {"hipFree(0);" * linked}'
    assert trace(harness, build(body, linked=linked)).text == ""
    assert "hipInit" in profile(harness).required


def test_a_function_that_the_shim_lacks_stays_null(harness, build):
    weak = 'extern "C" __attribute__((weak)) int hipGraphUpload(); int main()'
    body = """hipInit(0);
        printf("%d %d ", !!hipGraphUpload, !!dlsym(RTLD_DEFAULT, "hipGraphUpload"));
        printf("%d", dlsym(RTLD_DEFAULT, "hipInit") == (void*)hipInit);"""
    assert trace(harness, build(body, head=weak)).stdout == "0 0 1"


def test_calls_through_an_address_that_hip_gave_are_said_to_be_missing(harness, build):
    giver = 'extern "C" int hipGetProcAddress()'
    build("return 0;", "-shared", "-fPIC", name="more.so", linked=False, head=giver)
    program = build("hipGetProcAddress();", harness.folder / "more.so", head=f"{giver}; int main()")
    assert "hipGetProcAddress gave are missing" in trace(harness, program).stderr
    assert profile(harness).unresolved


def test_bad_input_is_refused_before_the_program_runs(harness):
    assert trace(harness, "no-such-program").refused("no-such-program", "no such program")
    written = harness.write("p.toml", 'required = ["hipInit"]')
    assert trace(harness, "touch", "ran").refused("p.toml", "not traced")
    assert written.read_text() == 'required = ["hipInit"]' and not (harness.folder / "ran").exists()


def test_a_trace_is_a_workload(harness, build):
    trace(harness, build("hipInit(0);"))
    assert {r.function for r in harness.suite("--workload=p.toml").run.results} == {"hipInit"}
    run = harness.suite("--workload=p.toml", faults="hipInit:refuse").path
    finished = harness.command("check", "--workload=p.toml", "--against", run)
    assert finished.status == 1 and "blocked (hipInit)" in finished.stdout.splitlines()[0]
