"""Cases as pytest sees them: `test_hip.py::unit::function/case`."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest

from conformance.records.model import Result
from conformance.run.selection import Selected

RESULT_PROPERTY = "hip-conformance.result"

Conclude = Callable[["CaseItem"], None]


class CaseFailedError(Exception):
    pass


class CaseItem(pytest.Item):
    def __init__(self, *, selected: Selected, conclude: Conclude, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.extra_keyword_matches.add(selected.area)
        self._conclude = conclude

    def runtest(self) -> None:
        self._conclude(self)

    def attach(self, result: Result) -> None:
        """This is how a result travels from an xdist worker."""
        self.user_properties.append((RESULT_PROPERTY, msgspec.json.encode(result).decode()))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, CaseFailedError | pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _Group(pytest.Collector):
    def __init__(self, *, members: list[Selected], conclude: Conclude, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._members, self._conclude = members, conclude

    def collect(self) -> Iterator[pytest.Item]:
        for one in self._members:
            yield CaseItem.from_parent(self, name=one.id, selected=one, conclude=self._conclude)


class SuiteFile(pytest.File):
    def __init__(self, *, members: Sequence[Selected], conclude: Conclude, **rest: Any) -> None:
        super().__init__(**rest)
        self._members, self._conclude = members, conclude

    def collect(self) -> Iterator[pytest.Collector]:
        for name, members in itertools.groupby(self._members, lambda selected: selected.group):
            yield _Group.from_parent(self, name=name, members=[*members], conclude=self._conclude)


def may_match(keywords: str, selected: list[Selected], above: Sequence[str]) -> list[Selected]:
    """Leaves out the cases that `-k` cannot choose, since making an item of each takes a second.

    `above` has the names of the nodes that hold them all.
    """
    words = set(re.findall(r"[^\s()]+", keywords.lower())) - {"and", "or"}
    if not words or "not" in words:
        return selected
    names = (" ".join([one.id, one.area, one.group, *above]).lower() for one in selected)
    return [one for one, own in zip(selected, names, strict=True) if any(w in own for w in words)]


def attached_result(report: pytest.TestReport) -> Result | None:
    for name, value in report.user_properties:
        if name == RESULT_PROPERTY and report.when == "call":
            return msgspec.json.decode(str(value), type=Result)
    return None
