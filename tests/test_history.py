"""Results last: only what a change touches goes out of date, and an old run gains nothing."""

import csv

import pytest
from msgspec.structs import replace

from conformance.corpus import fingerprints
from conformance.corpus.load import load_corpus
from conformance.records.listing import releases
from conformance.records.model import Attempt
from conformance.records.verdicts import Verdict
from conformance.report.table import build_table
from conformance.results.baseline import Baseline
from conformance.results.load import load_run, published_runs
from conformance.results.review import review
from conformance.results.score import confirmed_cases
from conformance.run import selection
from conformance.support.cache import Cache
from tests.harness import WHOLE_RUN_OF_0_1_0, score

pytestmark = pytest.mark.slow

CASE = """name = "own/{name}"
code = '''
int count = -1;
REQUIRE(hipGetDeviceCount(&count));  // Of the model.
OBSERVE({name}, count);
'''
expect = {{ {name} = 2 }}"""
FIRST, SECOND = "hipGetDeviceCount/own/first", "hipGetDeviceCount/own/second"
OWN = "--case=hipGetDeviceCount/own"


def edited(harness, old="", new=""):
    first = CASE.format(name="first").replace(old, new)
    return harness.cases("hipGetDeviceCount", first, CASE.format(name="second"))


@pytest.fixture
def recorded(harness):
    return harness.suite(edited(harness), OWN)


@pytest.mark.parametrize(
    ("old", "new", "outdated"),
    [
        ("Of the model.", "Another comment", set()),
        ("int count = -1;", "int   count=-1 ;\n\n", set()),
        ("code =", "edge = true\ncode =", set()),
        ("-1", "-2", {FIRST}),
        ("code =", "alone = true\ncode =", {FIRST}),
        ("code =", 'env = { A = "1" }\ncode =', {FIRST}),
    ],
)
def test_an_edit_outdates_only_its_own_case(harness, recorded, old, new, outdated):
    own = edited(harness, old, new)
    assert review(recorded.run, load_corpus([harness.folder / "own"], Cache())).outdated == outdated
    assert harness.command("report", recorded.path, own, "--out=site").status == 0
    rows = list(csv.reader((harness.folder / "site/matrix.csv").read_text().splitlines()))
    assert {row[2] for row in rows if row[2] and row[3] == "outdated"} == outdated


def test_prose_is_no_part_of_the_suites_digest(harness):
    edited(harness)
    before = load_corpus([harness.folder / "own"], Cache()).digest
    path = harness.folder / "own/extra/hipGetDeviceCount.toml"
    path.write_text("# A comment.\n" + path.read_text().replace("It works", "It works."))
    assert load_corpus([harness.folder / "own"], Cache()).digest == before


def test_an_edited_helper_outdates_its_users(harness):
    helper = harness.write("own/helpers/own_start.h", "inline int own_start() { return -1; }")
    recorded = harness.suite(edited(harness, "-1", "own_start()"), OWN)
    helper.write_text(helper.read_text().replace("-1", "-2"))
    assert review(recorded.run, load_corpus([harness.folder / "own"], Cache())).outdated == {FIRST}


def test_a_reversed_expectation_is_judged_again_and_confirms_nothing(harness, recorded):
    edited(harness, "first = 2", "first = { not = 2 }")
    real = replace(recorded.run, shim=replace(recorded.run.shim, model=False))
    reviewed = review(real, load_corpus([harness.folder / "own"], Cache()))
    assert confirmed_cases([reviewed.current]) == {SECOND}
    assert reviewed.run.results[0].summary == "count: got 2, expected anything but 2"


def test_the_verdicts_of_another_judge_are_not_taken_on_trust(harness, corpus):
    run = harness.suite("--case=hipMalloc/oversized-request", faults="hipMalloc:wrong-code").run
    lenient = replace(run.results[0], verdict=Verdict.PASS, got="")
    stored = replace(run, results=(lenient,), suite=replace(run.suite, judge="lenient"))
    assert review(stored, corpus).run.results[0].verdict == "fail"


def test_a_fingerprint_follows_python_code_and_not_its_prose(tmp_path):
    def fingerprint(text):
        (tmp_path / "judge.py").write_text(text)
        return fingerprints.of_files([tmp_path / "judge.py"])

    assert fingerprint('"""Judges."""\nlimit = 1') == fingerprint("# Why.\nlimit = 1  # So.")
    assert fingerprint("limit = 1") != fingerprint("limit = 2")


def test_a_slim_run_gives_the_same_table(harness, corpus):
    whole, slim = (harness.suite("--case=hipMemset", *more).run for more in ([], ["--slim"]))
    assert slim.results[-1].claim == "" != whole.results[-1].claim
    assert review(slim, corpus).run.results == review(whole, corpus).run.results


def test_judging_a_run_again_changes_no_verdict(corpus):
    for run in map(load_run, published_runs()):
        if run.suite.judge:
            again = replace(run, suite=replace(run.suite, judge="another"))
            verdicts = [
                [r.verdict for r in review(one, corpus).run.results] for one in (run, again)
            ]
            assert verdicts[0] == verdicts[1]


BASIC = """name = "own/basic"
basic = true
code = 'REQUIRE(hipInit(0)); OBSERVE(is_sound, !getenv("BROKEN"));'
expect.is_sound = true"""
FAILING_USER = """name = "own/user"
function = "hipGetDeviceCount"
code = "int count; REQUIRE(hipInit(0)); REQUIRE(hipGetDeviceCount(&count)); OBSERVE(count, count);"
expect.count = -1"""


def test_judging_again_moves_blame_only_by_a_basic_case_whose_answer_is_certain(harness):
    options = [harness.cases("hipInit", BASIC, FAILING_USER), OWN, "--case=hipInit/own"]
    sound, broken = harness.suite(*options), harness.suite(*options, "--launcher=env BROKEN=1")
    basic, user = "hipInit/own/basic", "hipGetDeviceCount/own/user"
    passing, failing = sound.results[basic], broken.results[basic]
    at_fault, blocked = sound.results[user], broken.results[user]
    corpus = load_corpus([harness.folder / "own"], Cache())

    def again(*results):
        stored = replace(sound.run, results=results, suite=replace(sound.run.suite, judge="other"))
        return next(r.verdict for r in review(stored, corpus).run.results if r.id == user)

    assert again(failing, at_fault) == "blocked"
    attempts = (Attempt(Verdict.PASS), Attempt(Verdict.FAIL))
    assert again(replace(failing, verdict=Verdict.FLAKY, attempts=attempts), at_fault) == "fail"
    assert again(replace(failing, verdict=Verdict.BLOCKED, blocked_by="f"), at_fault) == "fail"
    assert again(passing, blocked) == "blocked"


def test_update_judges_an_expectation_again_without_any_shim(harness, recorded):
    own = edited(harness, "first = 2", "first = 3")
    updated = harness.command("run", own, OWN, f"--update={recorded.path}", "--shim=no-such-shim")
    assert updated.status == 1, updated.text
    assert recorded.verdicts == {FIRST: "fail", SECOND: "pass"} and recorded.run.updated
    harness.command("run", edited(harness), OWN, f"--update={recorded.path}", "-n2")
    assert recorded.verdicts == {FIRST: "pass", SECOND: "pass"}


def test_update_runs_only_what_is_outdated_or_new(harness):
    log = harness.folder / "requests"
    launcher = "--launcher=" + str(harness.script("logging", f'tee -a {log} | exec "$@"'))
    recorded = harness.suite(edited(harness), OWN, launcher)
    log.unlink()
    wider = [edited(harness, "-1", "-2"), OWN, "--case=hipInit/nonzero-flags", launcher]
    updated = harness.suite(*wider, f"--update={recorded.path}")
    asked = {line for line in log.read_text().split() if not line.startswith("setup/")}
    assert asked == {FIRST, "hipInit/nonzero-flags"}
    assert updated.results == harness.suite(*wider).results


def test_update_refuses_another_stack_and_loses_nothing(harness, recorded):
    before, update = (
        recorded.path.read_bytes(),
        ["run", "--shim=builtin", f"--update={recorded.path}"],
    )
    own = edited(harness, "-1", "-2")
    assert harness.command(*update, own, OWN, "--device=1").refused("cannot update", "device")
    assert harness.command(*update, own, OWN, "--repeat=2").refused("cannot update", "--repeat")
    assert harness.command(*update, own, f"--case={FIRST}").refused("would drop results")
    assert harness.command(*update).refused("which is no case here")
    assert recorded.path.read_bytes() == before


def test_a_run_records_what_can_change_a_verdict(harness):
    flags = 'command = ["{cxx}"]\ncompile = ["-I{root}/include", "-O1"]'
    link = 'link = ["-L{root}/lib", "-lhip_builtin", "-Xlinker", "-rpath={root}/lib"]'
    shim = harness.write("fast.toml", f'extends = "builtin"\n[[compiler]]\n{flags}\n{link}')
    options = ["--repeat=2", "--case-timeout=7", "--isolate", "--launcher=env A=1"]
    run = harness.suite("--case=hipInit/links", *options, shim=shim).run
    assert (run.settings.repeat, run.settings.case_timeout, run.settings.isolate) == (2, 7, True)
    assert run.shim.optimisation == "-O1" and run.launcher == "env" and run.settings.launcher_digest


def column_of(run, corpus):
    return build_table([run], [Baseline()], corpus=corpus).columns[0]


def test_a_column_never_gains_from_its_age(full_run, corpus):
    fresh = column_of(full_run.run, corpus)
    failing = replace(
        fresh.results["hipMemset/sets-bytes"], verdict=Verdict.FAIL, fingerprint="old"
    )
    results = tuple(failing if r.id == failing.id else r for r in full_run.run.results)
    aged = column_of(replace(full_run.run, results=results), corpus)
    assert (fresh.standing("hipMemset"), aged.standing("hipMemset")) == ("conforms", "outdated")
    assert (aged.score.conforming, aged.score.total) == (
        fresh.score.conforming - 1,
        fresh.score.total,
    )

    # A whole run of an earlier suite, which had no such case.
    fewer = tuple(r for r in full_run.run.results if r.id != failing.id)
    earlier = column_of(
        replace(
            full_run.run, results=fewer, suite=replace(full_run.run.suite, ids="", version="0")
        ),
        corpus,
    )
    assert earlier.standing("hipMemset") == "partial" and earlier.score == aged.score

    assert fresh.headline.startswith(f"{fresh.score.working} of")
    for column in (aged, earlier):
        assert column.headline.startswith(f"at least {aged.score.working} of")
        assert column.headline.endswith(", 1 undecided")


def test_a_score_needs_the_whole_list():
    runs = [run for run in map(load_run, [*published_runs(), WHOLE_RUN_OF_0_1_0]) if score(run)]
    assert {bool(run.suite.ids) for run in runs} == {True, False}
    for run in runs:
        passes = tuple(result for result in run.results if result.verdict == "pass")
        assert score(replace(run, results=passes)) is None


def test_a_plugin_that_drops_tests_leaves_no_score(harness):
    harness.write("dropping.py", "def pytest_collection_modifyitems(items):\n    del items[600:]\n")
    finished = harness.suite("-p", "dropping")
    assert finished.run.complete and "functions work" not in finished.stdout


def test_a_users_helper_changes_no_shipped_case(harness, corpus):
    harness.cases("hipInit", 'name = "own"\ncode = "OBSERVE(s, hipInit(0));"\nexpect = { s = 0 }')
    harness.write("own/helpers/memory.h", "inline int memory() { return 0; }\n")
    extended = load_corpus([harness.folder / "own"], Cache())
    assert {case_id: extended.cases[case_id] for case_id in corpus.cases} == corpus.cases
    assert "hipInit/own" in extended.cases and extended.digest != corpus.digest


@pytest.mark.parametrize("version", sorted(releases()))
def test_every_frozen_id_is_still_there(corpus, version):
    ids = {selected.id for selected in selection.everything(corpus)}
    assert releases()[version].listing.keys() <= ids
