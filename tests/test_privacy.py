"""Names leave every text of a run, and change neither the suite's own words nor the gate."""

import pytest

from conformance.records.model import Attempt, Difference, Event, Shim
from conformance.records.verdicts import Verdict
from conformance.results import privacy
from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import write_baseline
from conformance.results.diff import diff
from conformance.results.runfile import format_run
from tests.harness import gate, result, run_of


@pytest.fixture
def log_in(monkeypatch):
    def as_user(name, host="node4711"):
        monkeypatch.setenv("LOGNAME", name)
        monkeypatch.setattr("socket.gethostname", lambda: host)
        privacy._private_names.cache_clear()

    yield as_user
    privacy._private_names.cache_clear()


def saying(text):
    """A run that holds the text wherever it can."""
    event = Event("observe", text, difference=Difference("a == b", text, text))
    texts = dict.fromkeys(["got", "steady", "expected", "location", "reason"], text)
    one = result(
        "f/a", "fail", **texts, observed={"name": text}, trace=(event,),
        attempts=(Attempt(Verdict.FAIL, text),),
    )  # fmt: skip
    shim = Shim("test", device=text, substituted=text, compiler=text)
    return run_of(one, shim=shim, environment={"A": text})


def test_names_leave_every_field_and_longer_words(log_in):
    log_in("alice")
    scrubbed = privacy.scrubbed_run(saying("build_alice2 on xnode4711ib"))
    assert scrubbed == saying("build_[private]2 on x[private]ib")
    printed = run_of(result("f/a", "crash", output="alicesjob"), launcher="alice-run -n1")
    assert "alice" not in format_run(privacy.scrubbed_run(printed))


@pytest.mark.parametrize("name", ["host", "device", "hip", "false", "tim", "ali", "ed", "1000"])
def test_an_ordinary_name_changes_none_of_our_words(log_in, name):
    log_in(name)
    run = saying("host false 1000 hipErrorInvalidValue; blocked, no end in time; needs a device")
    assert privacy.scrubbed_run(run) == run


def test_a_pin_matches_its_value_whether_or_not_either_is_scrubbed(harness, log_in):
    log_in("alice")
    kept = saying("alice's GPU at /srv/gpus/0")
    forms = (kept, privacy.scrubbed_run(kept))
    for number, pinned in enumerate(forms):
        path = harness.folder / f"{number}.toml"
        write_baseline(pinned, path)
        assert [gate(run, read_baseline(path), strict=True).status for run in forms] == [0, 0]
    assert not diff(*forms, {}).has_regressed


@pytest.mark.parametrize("said", ["-I//opt/alice/include", "/opt//alice//include"])
def test_a_doubled_slash_does_not_keep_a_path(said):
    assert privacy.scrub(said) == ".../include"


@pytest.mark.parametrize(
    "said",
    [
        "JDoe42 on GPUNODE17",
        "PATH=/usr/bin:/lustre/secret/bin:/opt/x",
        "see file:///lustre/secret/log.txt",
        "clang -isystem/lustre/secret/inc -c",
        "clang --sysroot=/lustre/secret/root",
        "cannot open /lustre/my secret plans/lib/libx.so: no such file",
    ],
)
def test_no_private_name_or_folder_is_kept_in_any_form(log_in, said):
    log_in("jdoe42", "gpunode17")
    run = run_of(
        result("f/a", "crash", output=said, got=said),
        name="jdoe42-build",
        selection="--workload=gpunode17.toml",
        launcher="'/lustre/my secret plans/launch' -n1",
    )
    kept = format_run(privacy.scrubbed_run(run)).lower()
    assert [word for word in ("jdoe42", "gpunode17", "lustre", "secret") if word in kept] == []


def test_the_words_of_the_shipped_cases_stay_as_they_are(log_in, corpus):
    log_in("jdoe42")
    texts = {text for c in corpus.cases.values() for text in (c.claim, c.source, c.place.of())}
    assert [text for text in texts if privacy.scrub(text) != text] == []
