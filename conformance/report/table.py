"""Runs side by side: what every form of the report shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.owed import listed_reason
from conformance.check.assess import Assessment, assess
from conformance.check.profile import Profile, shipped_profiles, usage_of
from conformance.corpus import capabilities
from conformance.results.baseline import Baseline
from conformance.results.labels import caveats, labels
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
from conformance.results.triage import Elsewhere, not_the_shims
from conformance.verdicts import FAULTS, Verdict


@dataclass(frozen=True)
class Column:
    label: str
    run: Run
    baseline: Baseline
    """Gives the reasons for known faults. It never changes a verdict."""
    score: Score | None
    results: dict[str, Result]
    standings: dict[str, Standing | Verdict | Elsewhere]
    elsewhere: dict[str, Elsewhere]
    """The faults that are not charged to the shim, by case id."""

    @property
    def facts(self) -> list[str]:
        shim = self.run.shim
        facts = [
            "a model: evidence for nothing" if shim.model else "",
            shim.version,
            shim.hip_version and f"HIP {shim.hip_version}",
            "" if shim.model else shim.backend,
            "no device" if self.run.no_device else shim.device,
            *caveats(self.run),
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

    @property
    def lacking(self) -> list[str]:
        """What the device says that it lacks, in words."""
        known = capabilities.every()
        return [known[n].description if n in known else n for n in sorted(self.run.shim.lacking)]

    def standing(self, function: str) -> Standing | Verdict | Elsewhere:
        return self.standings.get(function, Standing.NOT_MEASURED)

    def mark(self, case_id: str) -> Standing | Verdict | Elsewhere:
        result = self.results.get(case_id)
        return self.elsewhere.get(case_id) or (result.verdict if result else Standing.NOT_MEASURED)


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
        _column(label, run, known, scored)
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
        [
            (p, [assess(usage_of(p), c.run, c.elsewhere) for c in columns])
            for p in shipped_profiles()
        ],
        confirmed_cases([*runs, *evidence]),
    )


def _column(label: str, run: Run, baseline: Baseline, scored: frozenset[str]) -> Column:
    """A function whose only faults lie elsewhere shows where. It still does not conform."""
    elsewhere = not_the_shims(run, baseline)
    own = standings(replace(run, results=tuple(r for r in run.results if r.id not in elsewhere)))
    shown: dict[str, Standing | Verdict | Elsewhere] = dict(own)
    for result in (result for result in run.results if result.id in elsewhere):
        subject = "" if result.basis == "unspecified" else result.function
        for function in filter(None, [subject, result.blocked_by]):
            if own.get(function) not in (*FAULTS, Standing.BLOCKS):
                shown[function] = elsewhere[result.id]
    results = {result.id: result for result in run.results}
    return Column(label, run, baseline, score(run, scored), results, shown, elsewhere)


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
