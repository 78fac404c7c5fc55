"""The table's rows: each function or device name, with its cases, by area."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from conformance.api import snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.api.owed import listed_reason
from conformance.records.model import Result, Run
from conformance.results.shares import is_an_overload
from conformance.support.text import counted


@dataclass(frozen=True)
class FunctionRow:
    name: str
    area: str
    cases: list[Result]
    """One result for each case, which gives its claim and source."""
    untested: str
    depth: str = ""
    """How much stands behind its "conforms", in words."""


def rows_by_area(
    runs: Sequence[Run], scored: frozenset[str], noticed: Mapping[str, Mapping[str, bool]]
) -> dict[str, list[FunctionRow]]:
    api, names = snapshots.functions(), device_snapshots.names()
    cases: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in (result for run in runs for result in run.results):
        cases[result.function].setdefault(result.id, result)
    areas = defaultdict(list)
    for name in sorted({*api, *names, *cases}):
        own = sorted(cases[name].values(), key=lambda result: (not result.is_presence, result.id))
        area = known.area if (known := api.get(name) or names.get(name)) else own[0].area or "other"
        untested = listed_reason("untested", name) if name in api and name not in scored else ""
        areas[area].append(
            FunctionRow(name, area, own, untested, _depth(name, own, noticed.get(name)))
        )
    return dict(sorted(areas.items()))


def _depth(name: str, cases: list[Result], parameters: Mapping[str, bool] | None) -> str:
    behaviours = (case for case in cases if not (case.is_presence or is_an_overload(case)))
    count = sum(case.basis != "unspecified" for case in behaviours)
    words = [counted(count, "case")] if count else []
    if parameters:
        total = counted(len(parameters), "parameter")
        words.append(f"{sum(parameters.values())} of {total} covered")
    if known := device_snapshots.names().get(name):
        words += [counted(len(known.overloads), "overload")] * (len(known.overloads) > 1)
        words += ["documented"] * known.documented
        words += ["AMD's alone"] * device_snapshots.is_amds_alone(name)
    return ", ".join(words)
