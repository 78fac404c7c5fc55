"""The manual's figures on `check` are those of the recorded outcomes."""

import csv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MANUAL = " ".join((ROOT / "docs/measurements.md").read_text().split())


def rows(name):
    return list(csv.DictReader((ROOT / "reports/predictions" / name).read_text().splitlines()))


def figures(half, prefix):
    """Right blocks, caught failures and cleared working programs, each as "n of m"."""
    listed = {row["folder"] for row in rows("programs.csv") if row["half"] == half}
    found = [row for row in rows("outcomes.csv") if row["folder"] in listed]
    outlook = f"{prefix}outlook"
    shares = [
        [row["outcome"] == "fails" for row in found if row[outlook] == "blocked"],
        [row[f"{prefix}names_cause"] == "yes" for row in found if row["outcome"] == "fails"],
        [row[outlook] == "no known obstacle" for row in found if row["outcome"] == "works"],
    ]
    return [f"{sum(share)} of {len(share)}" for share in shares]


def test_every_listed_program_has_one_outcome():
    assert [r["folder"] for r in rows("outcomes.csv")] == [
        r["folder"] for r in rows("programs.csv")
    ]


@pytest.mark.parametrize(
    ("index", "heading"),
    list(enumerate(['"Blocked" is right', "for the true cause", "no known obstacle, from source"])),
)
def test_the_table_gives_the_held_out_half(index, heading):
    first, _target, _met, today = MANUAL.partition(f"{heading} | ")[2].split(" | ")[:4]
    assert first == figures("held-out", "first_")[index]
    assert today == figures("held-out", "")[index]


def test_the_text_gives_the_tuning_half():
    blocked, caught, cleared = figures("tuning", "")
    assert f"cause of {caught} failures, is right in {blocked} that" in MANUAL
    assert f"no obstacle for {cleared} working" in MANUAL
