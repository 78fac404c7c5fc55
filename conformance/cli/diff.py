from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from conformance.report.diff_text import format_diff
from conformance.results.diff import diff
from conformance.results.gate import FAILED, NOTHING_CONCLUDED, PASSED, why_inconclusive
from conformance.results.load import load_run


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"


def command(old: Path, new: Path, format: Annotated[Format, typer.Option()] = Format.TEXT) -> None:
    """Show regressions, fixes and new cases. Exits 1 on a regression."""
    before, after = load_run(old), load_run(new)
    found, doubt = diff(before, after), why_inconclusive(after)
    notes = [f"Nothing can be concluded from {new.name}: {doubt}"] if doubt else []
    if before.suite != after.suite:
        notes.append("The runs are of different suite versions, so a case itself may have changed")
    if before.shim.name != after.shim.name:
        notes.append(f"The runs are of different shims: {before.shim.name}, {after.shim.name}")
    print(format_diff(found, notes, as_markdown=format is Format.MARKDOWN))
    raise typer.Exit(NOTHING_CONCLUDED if doubt else FAILED if found.has_regressed else PASSED)
