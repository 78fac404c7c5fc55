"""Counts the programs that use each name of HIP. `triage` weighs faults by that."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from conformance.api.device.model import is_device_area
from conformance.corpus.load import load_corpus
from conformance.tools.check.scan import scan


def users_by_name(programs: Sequence[Path]) -> Counter[str]:
    """Each folder is one program."""
    cases = load_corpus().cases.values()
    language = frozenset(case.function for case in cases if is_device_area(case.area))
    return Counter(name for one in programs for name in scan([one], language).named("function"))
