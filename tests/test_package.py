"""The package as users get it: installed outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.harness import ROOT, STACKS, Finished, require

pytestmark = pytest.mark.slow

ONE = ["--shim=builtin", "--case=hipMalloc/oversized-request"]


def call(*command, cwd):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "PYTEST_"))}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    return Finished(done.returncode, done.stdout, done.stderr)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    built = call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT, cwd=folder)
    assert built.status == 0, built.text
    return next(folder.glob("*.whl"))


def installed(source, folder):
    """A new environment. It borrows our dependencies by path, but not our editable install."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    finished = call(*pip, "install", "--no-deps", source, cwd=folder)
    assert finished.status == 0, finished.text
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return folder / "bin", packages / "conformance"


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    return installed(wheel, tmp_path_factory.mktemp("environment"))


def contents(package):
    files = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(package): path.is_file() and path.read_bytes() for path in files}


def test_the_wheel_holds_one_package(wheel):
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"conformance"}


def test_the_installed_wheel_does_the_main_job_and_stays_untouched(environment, tmp_path):
    programs, package = environment
    before, tool = contents(package), programs / "hip-conformance"
    ran = call(tool, "run", *ONE, "--results=run.json", cwd=tmp_path)
    assert ran.status == 0 and "warning" not in ran.text, ran.text
    pyargs = [programs / "python", "-m", "pytest", "--pyargs", "conformance", *ONE]
    assert call(*pyargs, "-n2", "--junitxml=j.xml", cwd=tmp_path).status == 0
    assert 'name="hipMalloc/oversized-request"' in (tmp_path / "j.xml").read_text()
    assert call(tool, "report", "run.json", "--out=site", cwd=tmp_path).status == 0
    assert "chipstar 1.2.1" in call(tool, "check", "--workload=upcxx", cwd=tmp_path).stdout
    assert contents(package) == before


def test_every_command_works_with_the_lowest_versions_that_we_claim(wheel, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    claimed = [*project["dependencies"], *project["optional-dependencies"]["explore"]]
    lowest = [one.partition(",")[0].replace(">=", "==") for one in claimed]
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "old"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "old/bin/python"]
    finished = call(*pip, "install", "--no-compile", wheel, *lowest, cwd=tmp_path)
    assert finished.status == 0, finished.text
    (tmp_path / "main.cpp").write_text("#include <hip/hip_runtime.h>\nint main() { hipFree(0); }")
    one, case = " ".join(ONE), "hipMalloc/oversized-request"
    commands = [
        f"run {one} --results=run.json --junitxml=junit.xml -n2",
        "baseline run.json",
        "diff junit.xml run.json",
        "merge run.json --out=merged.json",
        "triage chipstar-pocl",
        "report run.json --out=site",
        f"repro {case} --from=run.json",
        "check main.cpp --shim=cuda-7.13-h100 --save-profile=mine.toml",
        "trace --out=traced.toml -- true",
        "explore --shim=builtin --programs=10",
        "sabotage --shim=builtin --case=hipMemsetD8",
        "doctor --shim=builtin",
        "coverage",
        "lint",
        "freeze",
    ]
    names = {path.stem for path in (ROOT / "conformance/cli").glob("[a-z]*.py")}
    commands += [f"{name} --help" for name in names - {line.split()[0] for line in commands}]
    for line in commands:
        finished = call(tmp_path / "old/bin/hip-conformance", *line.split(), cwd=tmp_path)
        assert finished.status == 0 and "Traceback" not in finished.text, (line, finished.text)


def test_other_projects_see_no_new_option(environment, tmp_path):
    own = "def pytest_addoption(parser):\n    parser.addoption('--device')\n"
    (tmp_path / "conftest.py").write_text(own)
    (tmp_path / "test_it.py").write_text("def test_it():\n    pass\n")
    their_pytest = [environment[0] / "python", "-m", "pytest"]
    assert call(*their_pytest, "--device=tpu", cwd=tmp_path).status == 0
    assert "--shim" not in call(*their_pytest, "--help", cwd=tmp_path).stdout


def test_a_checkout_wins_over_the_installed_wheel(environment, tmp_path):
    checkout = tmp_path / "checkout"
    for name in ("conformance", "cases", "data", "shims"):
        shutil.copytree(ROOT / name, checkout / name)
    shutil.copy(ROOT / "pyproject.toml", checkout)
    case = checkout / "cases/memory/hipMalloc.toml"
    case.write_text(case.read_text().replace("oversized-request", "only-in-the-checkout"))
    # As the pytest program starts, without the current folder on the path.
    start = [environment[0] / "python", "-P", "-m", "pytest", "conformance", "--collect-only", "-q"]
    finished = call(*start, "--shim=builtin", "--case=hipMalloc", cwd=checkout)
    assert finished.status == 0 and "only-in-the-checkout" in finished.stdout, finished.text


@pytest.mark.exhaustive
def test_a_git_url_installs_what_a_wheel_does(environment, tmp_path):
    require((ROOT / ".git").exists(), "a git checkout")
    copy = tmp_path / "repository"
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        assert call("git", *step, cwd=copy).status == 0
    _, package = installed(f"git+{copy.as_uri()}", tmp_path / "environment")
    assert contents(package) == contents(environment[1])


def test_ci_runs_the_oldest_python_that_the_package_claims():
    if not os.environ.get("CI"):
        pytest.skip("only CI is held to it")
    oldest = f'requires-python = ">={sys.version_info.major}.{sys.version_info.minor}"'
    assert oldest in (ROOT / "pyproject.toml").read_text()


def test_the_github_workflows_pass_actionlint():
    tool = shutil.which("actionlint") or shutil.which("actionlint", path=STACKS / "cuda/bin")
    require(tool, "actionlint")
    workflows = [ROOT / f"examples/ci/{name}.yml" for name in ("github", "chipstar-hosted")]
    workflows += ROOT.glob(".github/workflows/*.yml")
    finished = call(tool, *workflows, cwd=ROOT)
    assert finished.status == 0, finished.text
