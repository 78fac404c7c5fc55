from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from conformance.report.diff_text import format_diff
from conformance.results.diff import diff
from conformance.results.gate import FAILED, NOTHING_CONCLUDED, PASSED, why_inconclusive
from conformance.results.load import load_run, own_or_published
from conformance.text import counted


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"


def command(
    old: Path,
    new: Path,
    format: Annotated[Format, typer.Option()] = Format.TEXT,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on newly exposed faults and new cases' too.")
    ] = False,
) -> None:
    """Show regressions, fixes and new cases. Exits 1 on a regression."""
    before, after = load_run(own_or_published(old)), load_run(own_or_published(new))
    found, doubt, old_doubt = diff(before, after), why_inconclusive(after), why_inconclusive(before)
    notes = [f"Nothing can be concluded from {new.name}: {doubt}"] if doubt else []
    if old_doubt:
        notes.append(f"{old.name} cannot show that nothing regressed: {old_doubt}")
    if found.uncompared:
        faults = counted(len(found.uncompared), "fault")
        notes.append(f"{old.name} has no result to compare with {faults} of {new.name}")
    if before.suite != after.suite:
        notes.append("The runs are of different suite versions, so a case itself may have changed")
    if before.shim.name != after.shim.name:
        notes.append(f"The runs are of different shims: {before.shim.name}, {after.shim.name}")
    print(format_diff(found, notes, as_markdown=format is Format.MARKDOWN))
    if doubt or (old_doubt and not found.has_regressed):
        raise typer.Exit(NOTHING_CONCLUDED)
    has_failed = found.has_regressed or (strict and (found.exposed or found.uncompared))
    raise typer.Exit(FAILED if has_failed else PASSED)
