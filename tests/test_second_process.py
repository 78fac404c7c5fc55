"""A case's second process is judged like its first."""

import pytest

pytestmark = pytest.mark.slow

CASE = """name = "in-a-peer"
function = "hipDriverGetVersion"
code = '''
int version = 0;
if (Peer::receive(version)) {{
  OBSERVE(status, hipDriverGetVersion(&version));
  return;
}}
{before}
Peer::run(version);
'''
expect = {{ status = "hipSuccess" }}"""


def outcome(harness, before="", faults=""):
    own = harness.cases("peer", CASE.format(before=before))
    finished = harness.suite(own, "--case=hipDriverGetVersion/in-a-peer", faults=faults)
    return finished.results["hipDriverGetVersion/in-a-peer"]


def test_what_it_observes_counts(harness):
    assert outcome(harness).verdict == "pass"


@pytest.mark.parametrize(("fault", "got"), [("segfault", "SIGSEGV"), ("exit", "exit status 0")])
def test_its_death_is_a_crash_of_the_call_in_flight(harness, fault, got):
    found = outcome(harness, faults=f"hipDriverGetVersion:{fault}")
    assert (found.verdict, found.call, found.got) == ("crash", "hipDriverGetVersion", got)


def test_killed_from_outside_it_accuses_no_one(harness):
    found = outcome(harness, faults="hipDriverGetVersion:kill")
    assert found.verdict == "error" and "from outside, by SIGKILL" in found.reason


@pytest.mark.parametrize(
    "obstacle",
    [
        'setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);',  # The loader runs, and the probe does not.
        "setenv(\"TOO_LONG\", std::string(1 << 20, 'x').c_str(), 1);",  # Nothing runs.
    ],
)
def test_where_it_cannot_start_the_case_is_skipped(harness, obstacle):
    found = outcome(harness, before=obstacle)
    assert (found.verdict, found.reason) == ("skipped", "a second process cannot be started here")
