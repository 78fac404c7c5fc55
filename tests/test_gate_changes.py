"""The gate and `diff` tell one fault from another, a hidden one from a new one, and see losses."""

import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from msgspec.structs import replace

from conformance.corpus.load import listing
from conformance.records.model import Suite
from conformance.results.baseline import Baseline, read_baseline
from conformance.results.baseline_update import write_baseline
from conformance.results.diff import diff
from conformance.results.gate import Gate
from conformance.results.load import load_run
from tests.harness import ROOT, gate, result, run_of

RELEASED = ROOT / "tests/data/release-0.1.0"
SHORT = result(
    "f/a", "fail", got="false", call="full()", observation="filled",
    observed={"filled": False, "guards_intact": True},
)  # fmt: skip
OVERRUN = result(
    "f/a", "fail", got="false", call="intact()", observation="guards_intact",
    observed={"filled": True, "guards_intact": False},
)  # fmt: skip
BLOCKED = result("f/a", "blocked", got="SIGSEGV", blocked_by="g")
ABORTS = "hipMemset:abort"
OTHER = result("h/links")


def unnamed(one):
    return replace(one, observation="")


def baseline_of(harness, *runs):
    for run in runs:
        write_baseline(run, harness.folder / "b.toml")
    return read_baseline(harness.folder / "b.toml")


def statuses(run, baseline):
    return gate(run, baseline).status, gate(run, baseline, strict=True).status


def test_a_short_fill_that_becomes_an_overrun_is_a_regression(harness):
    baseline = baseline_of(harness, run_of(SHORT))
    assert baseline.entries["f/a"].pin == "fail: filled = false"
    for form in (replace, unnamed):
        assert statuses(run_of(form(SHORT)), baseline) == (0, 0)
        assert statuses(run_of(form(OVERRUN)), baseline) == (1, 1)
    assert baseline_of(harness, run_of(unnamed(SHORT))) == baseline


@pytest.mark.parametrize("suite", [Suite("1", "abc"), Suite("2", "def")])
@pytest.mark.parametrize("forms", [(replace, replace), (unnamed, replace), (unnamed, unnamed)])
def test_diff_tells_observations_apart_with_or_without_their_names(forms, suite):
    old = run_of(forms[0](SHORT))
    assert diff(old, run_of(forms[1](OVERRUN), suite=suite), {}).blamed == ["f"]
    assert not diff(old, run_of(forms[1](SHORT), suite=suite), {}).has_regressed


def test_unsteady_values_are_neither_pinned_nor_compared(harness):
    one, other = (run_of(replace(SHORT, got=got, steady="false")) for got in ("0x10", "0x20"))
    assert statuses(other, baseline_of(harness, one)) == (0, 0)
    assert not diff(one, other, {}).has_regressed


def test_old_pins_keep_their_meaning_and_are_upgraded_in_place(harness):
    path = harness.write(
        "b.toml",
        '[[known]]\nreason = "Not looked into yet"\ntraced_to = "driver"\n[known.cases]\n'
        '"f/a" = "fail: false"  # since May\n"f/b" = "blocked: SIGSEGV"\n"f/c" = "fail: x = 1"\n',
    )
    text = result("f/c", "fail", got="x = 1", observation="log")
    run = run_of(OVERRUN, replace(BLOCKED, id="f/b"), text)
    assert statuses(run, read_baseline(path)) == (0, 0)
    upgraded = baseline_of(harness, run)
    assert '"f/a" = "fail: guards_intact = false"  # since May' in path.read_text()
    assert upgraded.entries["f/b"].pin == "blocked by g: SIGSEGV"
    assert {entry.traced_to for entry in upgraded.entries.values()} == {"driver"}
    assert statuses(run, upgraded) == (0, 0)


def test_a_released_run_and_baseline_agree_with_todays(harness):
    old, path = load_run(RELEASED / "run.json"), harness.folder / "b.toml"
    shutil.copy(RELEASED / "baseline.toml", path)
    cases = [f"--case={r.id}" for r in old.results if r.is_fault]
    faults = old.environment["HIP_BUILTIN_FAULTS"]
    new = harness.suite(*cases, f"--baseline={path}", "--strict-baseline", faults=faults)
    assert new.status == 0, new.text
    changes = diff(old, new.run, {})
    assert not (changes.has_regressed or changes.exposed or changes.other)
    assert statuses(old, baseline_of(harness, new.run)) == (0, 0)


@pytest.mark.parametrize(
    "now", [result("f/links", "undeclared", owed=False), result("f/links", "skipped")]
)
def test_lost_coverage_fails_the_gate_until_it_is_accepted(harness, now):
    before, after = run_of(result("f/links"), OTHER), run_of(now, OTHER)
    assert statuses(after, baseline_of(harness, before)) == (1, 1)
    assert diff(before, after, {}).has_regressed
    assert statuses(after, baseline_of(harness, after)) == (0, 0)


@pytest.mark.parametrize(
    "narrowed",
    [
        run_of(OTHER, selection="--case=h"),
        run_of(OTHER, shard=(1, 2)),
        run_of(OTHER, result("f/a", "skipped"), no_device=True),
        run_of(OTHER, result("f/a", "skipped", lacks="execution"), no_execution=True),
    ],
)
def test_a_narrowed_run_loses_nothing_of_a_baseline(harness, narrowed):
    whole = run_of(result("f/a"), OTHER)
    assert statuses(narrowed, baseline_of(harness, whole)) == (0, 0)
    assert baseline_of(harness, narrowed).passing == {"f/a", "h/links"}
    assert diff(whole, narrowed, {}).has_regressed == (narrowed.no_device or narrowed.no_execution)


def test_diff_names_lost_coverage(harness):
    old, new = (harness.saved(run_of(result("f/a", v), OTHER)) for v in ("pass", "skipped"))
    changes = harness.command("diff", old, new)
    assert changes.status == 1 and "Lost coverage: 1 case passed before" in changes.stdout


@pytest.mark.parametrize(
    "old", [run_of(OTHER, complete=False), run_of(OTHER, result("f/a", "error"))]
)
def test_an_inconclusive_old_run_never_makes_diff_green(harness, old):
    new = run_of(OTHER, result("f/a", "crash"))
    changes = harness.command("diff", harness.saved(old), harness.saved(new))
    assert changes.refused("cannot show that nothing regressed")
    assert "no result to compare with 1 fault" in changes.stdout


@pytest.mark.parametrize(
    ("now", "is_exposed"),
    [
        (SHORT, True),
        (replace(BLOCKED, blocked_by="k"), True),
        (replace(BLOCKED, got="SIGABRT"), False),
        (result("f/a", "build-error"), False),
        (result("f/a", "unlinked"), False),
    ],
)
def test_only_a_fault_that_the_blocker_hid_is_newly_exposed(harness, now, is_exposed):
    before, after = run_of(BLOCKED), run_of(now)
    assert statuses(after, baseline_of(harness, before)) == (0 if is_exposed else 1, 1)
    changes = diff(before, after, {})
    assert (bool(changes.exposed), changes.has_regressed) == (is_exposed, not is_exposed)


def test_every_output_reports_exposure_and_loss(harness):
    exposed, lost = "hipMalloc/oversized-request", "hipGraphLaunch/links"
    before = run_of(replace(BLOCKED, id=exposed), result(lost))
    baseline_of(harness, before)
    options = [f"--case={exposed}", f"--case={lost}", "--baseline=b.toml", "--junitxml=j.xml"]
    for strict, counts, failures in (
        ([], 1, {"lost coverage"}),
        (["--strict-baseline"], 2, {"newly exposed", "lost coverage"}),
    ):
        finished = harness.suite(*options, *strict, faults="hipMalloc:wrong-code")
        assert finished.status == 1 and finished.stdout.count("\nFAILED ") == counts, finished.text
        assert f"newly exposed: {exposed}" in finished.stdout
        assert f"lost coverage: {lost}" in finished.stdout
        outcomes = ElementTree.parse(harness.folder / "j.xml").iter("failure")
        assert {o.get("message")[:13] for o in outcomes} == failures
    old = harness.saved(run_of(before.results[0]))
    lenient = harness.command("diff", old, finished.path)
    assert lenient.status == 0 and "Newly exposed: 1 case" in lenient.stdout
    assert harness.command("diff", old, finished.path, "--strict").status == 1


def test_a_hidden_device_fails_the_gate(harness):
    first = harness.suite("--case=hipSetDevice")
    assert harness.command("baseline", first.path).status == 0
    arguments = ("--case=hipSetDevice", "--baseline=baseline.toml")
    hidden = harness.suite(*arguments, env={"HIP_VISIBLE_DEVICES": "0"})
    assert hidden.status == 1 and "lost coverage: hipSetDevice/" in hidden.stdout


@pytest.mark.slow
def test_a_fault_in_a_case_that_a_baseline_never_saw_is_no_regression(harness):
    old, new = "hipMemset/sets-bytes", "hipMemset/given/null-dst"
    path = harness.write("b.toml", '[[known]]\ncases = { "hipFree/null" = "crash" }')

    def status(case, *more):
        return harness.suite(f"--case={case}", f"--baseline={path}", *more, faults=ABORTS).status

    assert (status(old), status(new), status(new, "--strict-baseline")) == (1, 0, 1)
    # Neither a narrowed update nor the list of passes that it adds makes the baseline any newer.
    assert (
        harness.command("baseline", harness.suite(f"--case={old}").path, f"--out={path}").status
        == 0
    )
    assert status(new) == 0
    path.write_text(path.read_text().replace('"0.1.0"', '"0.2.0"'))
    assert status(new) == 1


def test_a_narrowed_baseline_excuses_no_case_of_its_own_version(harness):
    harness.command("baseline", harness.suite("--case=hipInit").path)
    assert harness.suite("--case=hipMemset", "--baseline=baseline.toml", faults=ABORTS).status == 1


@pytest.mark.parametrize("part", ["hipEventElapsedTime --no-device", "hipEventElapsedTime/links"])
def test_an_entry_is_fixed_only_when_all_its_cases_passed(harness, part):
    key = "hipEventElapsedTime/*"
    text = f'[[known]]\nreason = "Ticket 7"\ncases."{key}" = "unsupported: hipErrorNotSupported"'
    path, strict = harness.write("baseline.toml", text), "--strict-baseline"
    some = harness.suite(*part.split(), f"--baseline={path}", strict)
    assert some.status == 0 and "fixed in the baseline" not in some.stdout
    harness.command("baseline", some.path)
    assert read_baseline(path).entries[key].reason == "Ticket 7"


def test_an_entry_for_a_whole_function_goes_once_nothing_needs_it(harness):
    run = run_of(result("f/links"), result("f/a"), result("f/b", "skipped"), selection="--case=f")
    for pin, ids, fixed in (("unlinked", "abc", 1), ("crash", "ab", 0)):
        baseline = read_baseline(harness.write("b.toml", f'[[known]]\ncases."f/*" = "{pin}"'))
        suite = frozenset(f"f/{name}" for name in (*ids, "links"))
        assert len(Gate(baseline, ids=suite).outcome(run).fixed) == fixed
    passed = replace(run, results=(*run.results[:2], result("f/b")))
    assert len(Gate(baseline, ids=suite).outcome(passed).fixed) == 1


def test_a_case_that_was_revised_since_the_baseline_is_new_too(corpus):
    newer = Baseline(suite="0.1.0").never_saw(listing(corpus), ())
    assert "hipMalloc/alignment" in newer and "hipMalloc/links" not in newer
