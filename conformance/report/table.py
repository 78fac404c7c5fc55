"""Runs side by side: what every form of the report shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from conformance.api import snapshots
from conformance.api.owed import listed_reason
from conformance.check.assess import Assessment, assess
from conformance.check.profile import Profile, shipped_profiles, usage_of
from conformance.results.baseline import Baseline
from conformance.results.labels import labels
from conformance.results.model import Result, Run
from conformance.results.score import (
    Score,
    Standing,
    confirmed_cases,
    score,
    scored_functions,
    standings,
    why_unscored,
)
from conformance.verdicts import Verdict


@dataclass(frozen=True)
class Column:
    label: str
    run: Run
    baseline: Baseline
    """Gives the reasons for known faults. It never changes a verdict."""
    score: Score | None
    results: dict[str, Result]
    standings: dict[str, Standing | Verdict]

    @property
    def facts(self) -> list[str]:
        shim = self.run.shim
        facts = [
            "a model: evidence for nothing" if shim.model else "",
            shim.version,
            shim.hip_version and f"HIP {shim.hip_version}",
            "" if shim.model else shim.backend,
            "no device" if self.run.no_device else shim.device,
            "emulated" if shim.emulated else "",
            self.run.date[:10],
        ]
        return [fact for fact in facts if fact]

    @property
    def headline(self) -> str:
        if found := self.score:
            return f"{found.conforming} of {found.total} ({found.percent}%)"
        return f"no score: {why_unscored(self.run) or 'no effect case'}"

    @property
    def linking(self) -> str:
        presence = [result for result in self.run.results if result.is_presence]
        return f"{sum(r.verdict is Verdict.PASS for r in presence)} of {len(presence)}"

    def standing(self, function: str) -> Standing | Verdict:
        return self.standings.get(function, Standing.NOT_MEASURED)


@dataclass(frozen=True)
class FunctionRow:
    name: str
    area: str
    cases: list[Result]
    """One result for each case, which gives its claim and source."""
    untested: str


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    areas: dict[str, list[FunctionRow]]
    area_scores: dict[str, list[Score | None]]
    workloads: list[tuple[Profile, list[Assessment]]]
    confirmed: frozenset[str]

    @property
    def mixes_suites(self) -> bool:
        return len({column.run.suite for column in self.columns}) > 1


def build_table(runs: Sequence[Run], baselines: Sequence[Baseline], evidence: list[Run]) -> Table:
    """`evidence` confirms cases too, without being shown."""
    scored = scored_functions(runs)
    columns = [
        Column(
            label, run, known, score(run, scored), {r.id: r for r in run.results}, standings(run)
        )
        for label, run, known in zip(labels(runs), runs, baselines, strict=True)
    ]
    areas = _areas(runs, scored)
    return Table(
        columns,
        areas,
        {
            area: [_area_score(column, own) for column in columns]
            for area, rows in areas.items()
            if (own := [row.name for row in rows if row.name in scored])
        },
        [(p, [assess(usage_of(p), run) for run in runs]) for p in shipped_profiles()],
        confirmed_cases([*runs, *evidence]),
    )


def _areas(runs: Sequence[Run], scored: frozenset[str]) -> dict[str, list[FunctionRow]]:
    api = snapshots.functions()
    cases: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in (result for run in runs for result in run.results):
        cases[result.function].setdefault(result.id, result)
    areas = defaultdict(list)
    for name in sorted({*api, *cases}):
        own = sorted(cases[name].values(), key=lambda result: (not result.is_presence, result.id))
        area = api[name].area if name in api else own[0].area or "other"
        untested = listed_reason("untested", name) if name in api and name not in scored else ""
        areas[area].append(FunctionRow(name, area, own, untested))
    return dict(sorted(areas.items()))


def _area_score(column: Column, functions: list[str]) -> Score | None:
    conforming = sum(column.standing(name) is Standing.CONFORMS for name in functions)
    return Score(conforming, len(functions)) if column.score else None
