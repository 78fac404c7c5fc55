"""An edit outdates results until it is recorded as keeping behaviour, and then needs no run."""

import shutil

import pytest

from conformance.corpus.revisions import read_revisions
from tests.harness import ROOT

pytestmark = pytest.mark.slow

USER = "hipMemset/fills-exactly/device"


class Checkout:
    """A copy of the project, with a run that was recorded before any edit."""

    def __init__(self, harness):
        self._harness, self.root = harness, harness.folder / "checkout"
        for folder in ("conformance", "cases", "data", "shims"):
            shutil.copytree(ROOT / folder, self.root / folder)
        self.command("revise", "--changed", "*")
        self._run = harness.suite(f"--case={USER}", "--case=hipInit/nonzero-flags").path

    def command(self, *arguments):
        return self._harness.command(*arguments, env={"PYTHONPATH": self.root})

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def is_current(self):
        """An update opens the shim only if it has something to run."""
        again = [f"--update={self._run}", "--results=again.json", "--shim=none", f"--case={USER}"]
        return self.command("run", *again).status == 0


def test_a_rename_is_recorded_and_needs_no_run(harness):
    checkout = Checkout(harness)
    checkout.edit("cases/helpers/buffers.h", "base_", "start_")
    assert not checkout.is_current()
    assert checkout.command("lint").status == 0
    edited = [line.split()[-1] for line in checkout.command("revise").stdout.splitlines()]
    assert "Buffer" in edited and USER not in edited
    assert "not recorded" not in checkout.command("revise", "--same", *edited).stdout
    assert checkout.is_current()


def test_a_change_of_the_probe_outdates_all_and_holds_up_a_release(harness):
    checkout = Checkout(harness)
    shutil.copytree(ROOT / "reports/runs", checkout.root / "reports/runs")
    checkout.edit("conformance/probes/sources/probe.h", "failed ? 0 : 1", "failed ? 0 : 2")
    refused = checkout.command("freeze")
    assert refused.status == 1 and "probe: its edit is not recorded" in refused.stderr
    assert "no consensus" in refused.stderr
    before = read_revisions(checkout.root / "data/revisions.tsv")
    assert "not recorded" not in checkout.command("revise", "--changed", "probe").stdout
    after = read_revisions(checkout.root / "data/revisions.tsv")
    assert after[USER].revision != before[USER].revision and after["Buffer"] == before["Buffer"]
    assert not checkout.is_current()
