"""Each kind of file, when malformed, gets one line with the file, the place and the fix."""

import codecs
import os

import pytest

from conformance.profiles.profile import read_profile
from conformance.records.model import Suite
from conformance.results.load import load_run
from conformance.results.merge import merge
from conformance.results.runfile import format_run
from conformance.support import files
from conformance.support.errors import UserError
from tests.harness import limited_to, result, run_of

RUN = format_run(run_of(result("f/a")))
CASE = '[[case]]\nname = "a"\nclaim = "c"\nbasis = "documented"\nsource = "s"\n'
BOMB = '<?xml version="1.0"?>\n<!DOCTYPE x [<!ENTITY a "aaaa">]><testsuites>&a;</testsuites>'
USES = {
    "shim.toml": ["doctor", "--shim=shim.toml"],
    "own/area/case.toml": ["lint", "--cases=own"],
    "baseline.toml": ["run", "--shim=builtin", "--baseline=baseline.toml"],
    "profile.toml": ["check", "--workload=profile.toml"],
    "run.json": ["report", "run.json", "--out=out"],
    "junit.xml": ["report", "junit.xml", "--out=out"],
}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("shim.toml", 'extends = "builtin"\nkernals = true', ["kernals", "'kernels'?"]),
        ("shim.toml", 'extends = "chipstr"', ["'chipstar'?"]),
        ("shim.toml", 'extends = "shim.toml"', ["leads back"]),
        ("shim.toml", "a = 1\nb = = 2", ["line 2"]),
        ("own/area/case.toml", CASE + 'code = "f();"\nexpct = {}', ["case 'a'", "'expect'?"]),
        ("own/area/case.toml", CASE + 'code = "f(;"', ["case 'a'", "brackets"]),
        ("own/area/case.toml", CASE + 'code = "{{ x }}"\neach = [{}]', ["'x' is undefined"]),
        ("baseline.toml", '[[known]]\ncases = { "f/a" = "crsh" }', ["f/a", "'crash'?"]),
        ("baseline.toml", "format = 2", ["format 2 is newer"]),
        ("profile.toml", 'required = ["hipMaloc"]', ["'hipMalloc'?"]),
        ("profile.toml", 'behaviours = ["hipMalloc/oversize"]', ["oversized-request"]),
        ("profile.toml", b'name = "\xe9"', ["line 1", "UTF-8"]),
        ("run.json", RUN[:-20], ["line"]),
        ("run.json", RUN.replace('"pass"', '"pss"'), ["results[0].verdict", "'pass'?"]),
        ("run.json", '{"x":' + "[" * 100_000, ["nested"]),
        ("run.json", "", ["empty"]),
        ("junit.xml", BOMB, ["line 2", "DOCTYPE"]),
        ("junit.xml", "<testsuites>\n<testsuite>", ["line 2"]),
        ("junit.xml", '<testsuite name="theirs"/>', ["not written by hip-conformance"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_malformed_file(harness, name, content, words):
    harness.write(name, content)
    assert harness.command(*USES[name]).refused(name, "Fix:", *words)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--shim=chipstr", ["unknown shim", "'chipstar'?"]),
        ("--case=hipMalloc/oversize", ["hipMalloc/oversized-request"]),
        ("--workload=upcx", ["'upcxx'?"]),
        ("--shard=0/2", ["from 1"]),
        ("--repeat=0", ["above 0"]),
        ("--offload-arch=gfx90a", ["no architectures"]),
        ("--launcher='", ["quotes"]),
        ("--junitxml=/dev/null/x.xml", ["cannot write"]),
    ],
)
def test_a_bad_option(harness, option, words):
    assert harness.suite(option).refused("Fix:", *words)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_at_odd_paths_just_work(harness, encoding):
    def saved(name, text):
        return harness.write(f"à b/{name}", text.replace("\n", "\r\n").encode(encoding))

    assert load_run(saved("run.json", RUN)) == run_of(result("f/a"))
    assert read_profile(str(saved("p.toml", 'required = ["hipInit"]\n'))).required == ("hipInit",)


def test_a_huge_file_is_refused_unread(harness):
    path = harness.write("run.json", codecs.BOM_UTF8)
    os.truncate(path, 1 << 40)
    with pytest.raises(UserError, match="larger than the limit of 128 MiB"):
        load_run(path)


@pytest.mark.parametrize(
    ("name", "head", "part", "words"),
    [
        ("huge.hip", "", "", ["larger than the limit of 256 MiB"]),
        ("run.json", '{"results": [', "{},", ["more than the limit of 8,000,000 values"]),
        ("run.json", '{"shim": "', "abc", ["truncated"]),
        ("junit.xml", "<testsuites>", "<a>", ["more than the limit of 2,000,000 tags"]),
    ],
)
def test_a_huge_file_is_refused_within_two_gigabytes(harness, name, head, part, words):
    path = harness.write(name, head + part * 40_000_000)
    os.truncate(path, path.stat().st_size or 3 << 30)
    finished = harness.command(*USES.get(name, ["check", name]), program=limited_to(2_000_000))
    path.unlink()
    assert finished.refused(name, *words)


def test_a_write_that_fails_leaves_the_old_file(harness, monkeypatch):
    path = harness.write("kept.json", "old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        files.write_atomically(path, "new")
    assert path.read_text() == "old" and list(harness.folder.iterdir()) == [path]


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"name": "another", "shard": (2, 2)}, "different shims"),
        ({"suite": Suite("2", "def"), "shard": (2, 2)}, "different suites"),
        ({"shard": (1, 2)}, "both shard 1"),
        ({"shard": (2, 3)}, "different shard counts"),
    ],
)
def test_merge_refuses_what_is_not_one_run(other, words):
    runs = [("a", run_of(result("f/a"), shard=(1, 2))), ("b", run_of(result("f/b"), **other))]
    with pytest.raises(UserError, match=words):
        merge(runs)


def test_an_ascii_locale_stops_nothing(harness):
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    own = harness.cases("mine", 'name = "a"\ncode = "OBSERVE(n, abs(1)); // é"\nexpect = { n = 1 }')
    assert harness.suite(own, "--case=mine", env=env).status == 0
    old, new = (harness.saved(run_of(result("f/a", v, got="é"))) for v in ("pass", "fail"))
    assert "got \\xe9" in harness.command("diff", old, new, env=env).stdout
    assert harness.command("report", new, "--out=site", env=env).status == 0
