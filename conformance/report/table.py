"""Runs side by side: what every form of the report shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from conformance.api import snapshots
from conformance.api.device.model import is_device_area
from conformance.corpus.load import load_corpus
from conformance.corpus.model import Corpus
from conformance.profiles.assess import Assessment, assess
from conformance.profiles.profile import Profile, shipped_profiles, usage_of
from conformance.records.labels import labels, made_unique
from conformance.records.model import Run
from conformance.report.column import Column
from conformance.report.rows import FunctionRow, rows_by_area
from conformance.results.attribution import not_the_shims
from conformance.results.baseline import Baseline
from conformance.results.depth import covered, published_depths
from conformance.results.review import Reviewed, review
from conformance.results.score import (
    confirmed_cases,
    scored_device_names,
    scored_functions,
    why_unscored,
)
from conformance.results.shares import Score, cells, measured_device_names, score_of
from conformance.results.standings import shown_standings, too_old_to_judge
from conformance.triage.ranking import triage

__all__ = ["Column", "FunctionRow", "Table", "build_table"]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    areas: dict[str, list[FunctionRow]]
    area_scores: dict[str, list[Score | None]]
    workloads: list[tuple[Profile, list[Assessment]]]
    confirmed: frozenset[str]

    @property
    def rows(self) -> list[FunctionRow]:
        return [row for rows in self.areas.values() for row in rows]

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
    return found is None, bool(column.undecided), -found.working if found else 0


def build_table(
    runs: Sequence[Run],
    baselines: Sequence[Baseline],
    confirmed: frozenset[str] = frozenset(),
    corpus: Corpus | None = None,
    published_names: Sequence[str] = (),
) -> Table:
    """`confirmed` has the cases that other runs have passed. Each run is held against `corpus`.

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
    areas = rows_by_area(runs, scored, covered(published_depths(), corpus))
    measured = [(one.as_evidence, c.elsewhere) for one, c in zip(reviews, columns, strict=True)]
    return Table(
        [
            replace(c, causes=triage(run, corpus.cases, profiles, away, c.outdated, c.baseline))
            for c, (run, away) in zip(columns, measured, strict=True)
        ],
        areas,
        {
            area: [score_of(c.cells, own) if c.score_for(area) else None for c in columns]
            for area, rows in areas.items()
            if (own := [row.name for row in rows if row.name in scored])
        },
        [
            (profile, [assess(usage_of(profile), *one, corpus.cases) for one in measured])
            for profile in profiles
        ],
        confirmed | confirmed_cases(one.current for one in reviews),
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
    shown = shown_standings(reviewed, elsewhere, corpus.cases)
    own_cells = cells(reviewed, elsewhere, corpus.cases)
    results = {result.id: result for result in run.results}
    undecided = too_old_to_judge(reviewed, shown, corpus)
    functions = scored & snapshots.functions().keys()
    names = scored - functions if measured_device_names(run) else frozenset()
    found, on_device = (
        score_of(own_cells, own) if own and not why_unscored(run) else None
        for own in (functions, names)
    )
    return Column(
        label, run, baseline, found, results, shown, own_cells, elsewhere, reviewed.outdated,
        len(undecided & functions), on_device, len(undecided & names),
    )  # fmt: skip
