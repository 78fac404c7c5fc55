import json
import shutil

import pytest

from tests.harness import Harness

pytestmark = pytest.mark.slow

ONE = "--case=hipMalloc"


@pytest.fixture(scope="module")
def built(tmp_path_factory, full_run):
    harness = Harness(tmp_path_factory.mktemp("bundle"))
    assert harness.command("build", "--shim=builtin", "--out=bundle").status == 0
    return harness.folder / "bundle"


@pytest.fixture
def bundle(built, harness):
    return shutil.copytree(built, harness.folder / "moved hère")


@pytest.mark.parametrize(
    "cases", [["--case=event"], pytest.param([], marks=pytest.mark.exhaustive)]
)
def test_a_moved_read_only_bundle_needs_no_compiler_and_no_cache(harness, bundle, cases):
    for path in [*bundle.rglob("*"), bundle]:
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in bundle.rglob("*")}
    env = {"CXX": "no-such-compiler", "HIP_CONFORMANCE_CACHE": harness.folder / "empty"}
    finished = harness.suite(*cases, f"--bundle={bundle}", shim="", env=env)
    assert finished.status == 0, finished.text
    assert finished.run.results == harness.suite(*cases).run.results
    assert before == {path: path.stat().st_mtime_ns for path in bundle.rglob("*")}


@pytest.mark.exhaustive
def test_explore_works_from_a_bundle(harness, bundle):
    no_compiler = {"CXX": "no-such-compiler", "HIP_CONFORMANCE_CACHE": harness.folder / "empty"}
    found = harness.command("explore", f"--bundle={bundle}", "--programs=10", env=no_compiler)
    assert found.status == 0 and "0 findings in 10 programs" in found.stdout, found.text


def test_a_damaged_program_is_refused(harness, bundle):
    victim = next(bundle.glob("bin/*"))
    victim.write_bytes(victim.read_bytes()[:-1])
    assert harness.suite(ONE, f"--bundle={bundle}").refused(victim.name, "damaged")


def test_an_edited_manifest_is_refused(harness, bundle):
    manifest = bundle / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"undeclared"', '"pass"', 1))
    assert harness.suite(ONE, f"--bundle={bundle}").refused("manifest.json is damaged")
    manifest.write_text(json.dumps({"format": 99}))
    assert harness.suite(ONE, f"--bundle={bundle}").refused("format 99 is newer")


def test_another_suite_or_shim_is_refused(harness, bundle):
    own = harness.cases("mine", 'name = "x"\ncode = "OBSERVE(n, rand());"\nexpect = { n = 1 }')
    assert harness.suite(own, f"--bundle={bundle}").refused("another suite")
    assert harness.suite(f"--bundle={bundle}", shim="cuda").refused("built for builtin")


def test_a_bundle_of_another_version_is_not_called_damaged(harness, bundle):
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["suite"]["version"], manifest["target"] = "0.1.0", {"of": "another shape"}
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    finished = harness.suite(ONE, f"--bundle={bundle}")
    assert finished.refused("built by hip-conformance 0.1.0") and "damaged" not in finished.text


def test_building_replaces_only_a_bundle(harness, bundle):
    assert harness.command("build", "--shim=builtin", "--out", bundle).status == 0
    (bundle / "notes.txt").write_text("mine")
    assert harness.command("build", "--shim=builtin", "--out", bundle).refused(
        "other than a bundle"
    )
    assert (bundle / "notes.txt").read_text() == "mine"
