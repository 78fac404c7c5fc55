"""Runs side by side: what every form of the report shows."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from conformance.api import snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.api.device.model import RUNS, is_device_area
from conformance.api.owed import listed_reason
from conformance.check.assess import Assessment, assess
from conformance.check.profile import Profile, shipped_profiles, usage_of
from conformance.corpus import capabilities
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.depth.record import covered, published_depths
from conformance.history.review import Reviewed, review
from conformance.report.standings import Shown, shown_standings, too_old_to_judge
from conformance.results.baseline import Baseline
from conformance.results.labels import caveats, labels, made_unique
from conformance.results.model import Result, Run
from conformance.results.score import (
    Score,
    Standing,
    confirmed_cases,
    scored_device_names,
    scored_functions,
    why_unscored,
)
from conformance.results.triage import Elsewhere, not_the_shims
from conformance.text import counted
from conformance.triage.causes import Cause
from conformance.triage.ranking import triage
from conformance.verdicts import Verdict


@dataclass(frozen=True)
class Column:
    label: str
    run: Run
    baseline: Baseline
    """Gives the reasons for known faults. It never changes a verdict."""
    score: Score | None
    results: dict[str, Result]
    standings: dict[str, Shown]
    elsewhere: dict[str, Elsewhere]
    """The faults that are not charged to the shim, by case id."""
    outdated: frozenset[str] = frozenset()
    undecided: int = 0
    """The scored functions that the run is too old to judge. They make its score a lower bound."""
    device_score: Score | None = None
    device_undecided: int = 0
    name: str = ""
    """Short. A published run has its file's, which no other run can change."""
    slug: str = ""
    """The name as it stands in an address or a file's name."""
    is_published: bool = False
    causes: Sequence[Cause] = ()

    @property
    def caveats(self) -> list[str]:
        is_old = bool(self.outdated or self.undecided) and not self.run.no_device
        return [*caveats(self.run), *["no device"] * self.run.no_device, *["outdated"] * is_old]

    def doubt_about(self, cause: Cause) -> str:
        return "; not traced to the shim" if cause.example.id in self.elsewhere else ""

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
            counted(len(self.outdated), "outdated result") if self.outdated else "",
            self.run.date[:10],
        ]
        return [fact for fact in facts if fact]

    @property
    def headline(self) -> str:
        return self._in_words(self.score, self.undecided, "no effect case")

    @property
    def device_headline(self) -> str:
        return self._in_words(self.device_score, self.device_undecided, "not measured")

    def _in_words(self, found: Score | None, undecided: int, otherwise: str) -> str:
        if found is None:
            return f"no score: {why_unscored(self.run) or otherwise}"
        figures = f"{found.conforming} of {found.total} ({found.percent}%)"
        return f"at least {figures}, {undecided} undecided" if undecided else figures

    def score_for(self, area: str) -> Score | None:
        """The one that the area counts towards."""
        return self.device_score if is_device_area(area) else self.score

    @property
    def linking(self) -> str:
        presence = [result for result in self.run.results if result.is_presence]
        return f"{sum(r.verdict is Verdict.PASS for r in presence)} of {len(presence)}"

    @property
    def lacking(self) -> list[str]:
        """What the device says that it lacks, in words."""
        known = capabilities.every()
        return [known[n].description if n in known else n for n in sorted(self.run.shim.lacking)]

    def standing(self, function: str) -> Shown:
        return self.standings.get(function, Standing.NOT_MEASURED)

    def mark(self, case_id: str) -> Shown:
        if case_id in self.outdated:
            return Standing.OUTDATED
        result = self.results.get(case_id)
        return self.elsewhere.get(case_id) or (result.verdict if result else Standing.NOT_MEASURED)


@dataclass(frozen=True)
class FunctionRow:
    name: str
    area: str
    cases: list[Result]
    """One result for each case, which gives its claim and source."""
    untested: str
    depth: str = ""
    """How much stands behind its "conforms", in words."""


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    areas: dict[str, list[FunctionRow]]
    area_scores: dict[str, list[Score | None]]
    workloads: list[tuple[Profile, list[Assessment]]]
    confirmed: frozenset[str]

    @property
    def ranked(self) -> list[Column]:
        """Whole scores first, then lower bounds, then runs without a score."""
        return sorted(self.columns, key=_rank)

    @property
    def mixes_suites(self) -> bool:
        """Where results have fingerprints, each cell says for itself whether it is outdated."""
        runs = [column.run for column in self.columns]
        is_unmarked = any(not result.fingerprint for run in runs for result in run.results)
        return is_unmarked and len({run.suite for run in runs}) > 1


def _rank(column: Column) -> tuple[bool, bool, int]:
    found = column.score
    return found is None, bool(column.undecided), -found.conforming if found else 0


def build_table(
    runs: Sequence[Run],
    baselines: Sequence[Baseline],
    evidence: list[Run],
    corpus: Corpus | None = None,
    published_names: Sequence[str] = (),
) -> Table:
    """`evidence` confirms cases too, without being shown. Each run is held against `corpus`.

    `published_names` has a name for each run, which is empty unless it is a published one.
    """
    corpus = corpus or load_corpus()
    reviews = [review(run, corpus) for run in runs]
    runs, scored = [one.run for one in reviews], _scored(reviews, corpus)
    columns = [
        _column(label, one, known, scored, corpus)
        for label, one, known in zip(labels(runs), reviews, baselines, strict=True)
    ]
    columns, profiles = _named(columns, published_names or [""] * len(runs)), shipped_profiles()
    areas = _areas(runs, scored, covered(published_depths(), corpus))
    measured = [(one.as_evidence, c.elsewhere) for one, c in zip(reviews, columns, strict=True)]
    return Table(
        [
            replace(column, causes=triage(run, corpus.cases, profiles, elsewhere, column.outdated))
            for column, (run, elsewhere) in zip(columns, measured, strict=True)
        ],
        areas,
        {
            area: [_score(c.standings, own) if c.score_for(area) else None for c in columns]
            for area, rows in areas.items()
            if (own := [row.name for row in rows if row.name in scored])
        },
        [
            (profile, [assess(usage_of(profile), *one, corpus.cases) for one in measured])
            for profile in profiles
        ],
        confirmed_cases(
            [one.current for one in (*reviews, *(review(r, corpus) for r in evidence))]
        ),
    )


def _named(columns: Sequence[Column], published_names: Sequence[str]) -> list[Column]:
    given = list(zip(columns, published_names, strict=True))
    names = made_unique([own or column.label for column, own in given], " ")
    plain = (own or re.sub(r"[^a-z0-9]+", "-", c.label.lower())[:80].strip("-") for c, own in given)
    slugs = made_unique([slug or "shim" for slug in plain], "-")
    return [
        replace(column, name=name, slug=slug, is_published=own == name)
        for (column, own), name, slug in zip(given, names, slugs, strict=True)
    ]


def _scored(reviews: Sequence[Reviewed], corpus: Corpus) -> frozenset[str]:
    """Today's subjects with an effect case, also those that an older run knows nothing of."""
    api, runs = snapshots.functions(), [one.current for one in reviews]
    lacked = (case for one in reviews for case in one.lacking(corpus) if case.effects)
    added = {c.function for c in lacked if c.function in api or is_device_area(c.area)}
    return scored_functions(runs) | scored_device_names(runs) | added


def _column(
    label: str, reviewed: Reviewed, baseline: Baseline, scored: frozenset[str], corpus: Corpus
) -> Column:
    run = reviewed.run
    elsewhere = not_the_shims(run, baseline)
    shown = shown_standings(reviewed, elsewhere, corpus)
    results = {result.id: result for result in run.results}
    undecided = too_old_to_judge(reviewed, shown, corpus)
    functions = scored & snapshots.functions().keys()
    names = scored - functions if _measured_device_names(run) else frozenset()
    found, on_device = (
        _score(shown, own) if own and not why_unscored(run) else None for own in (functions, names)
    )
    return Column(
        label, run, baseline, found, results, shown, elsewhere, reviewed.outdated,
        len(undecided & functions), on_device, len(undecided & names),
    )  # fmt: skip


def _measured_device_names(run: Run) -> bool:
    """An older run has a few cases of kernels, which would make a score of nearly nothing."""
    return any(_is_an_overload(r) and r.verdict is not Verdict.SKIPPED for r in run.results)


def _is_an_overload(result: Result) -> bool:
    return result.id.startswith(f"{result.function}/{RUNS}/")


def _score(shown: Mapping[str, Shown], functions: Collection[str]) -> Score:
    return Score(sum(shown.get(name) is Standing.CONFORMS for name in functions), len(functions))


def _areas(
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
    behaviours = (case for case in cases if not (case.is_presence or _is_an_overload(case)))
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
