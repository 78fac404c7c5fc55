"""The two published runs that decide what is right: ROCm, and HIP over CUDA."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from conformance.corpus.model import Case, Corpus
from conformance.records.model import Result, Run
from conformance.records.verdicts import NOT_RUN, Verdict
from conformance.results.attribution import baseline_of, not_the_shims
from conformance.results.load import load_run
from conformance.results.review import review
from conformance.support import files
from conformance.support.data_files import PUBLISHED_RUNS, TABLES


class Answer(StrEnum):
    PASSES = "passes"
    CANNOT_RUN = "cannot run it"
    DIFFERS = "differs"
    UNMEASURED = "has no current result"


class References(Struct, forbid_unknown_fields=True):
    format: int
    runs: tuple[str, str]
    note: str
    """What a reader must know of them."""


def references() -> References:
    return files.read_toml(TABLES / "references.toml", References, 1)


def reference_runs() -> list[Path]:
    return [PUBLISHED_RUNS / f"{name}.json" for name in references().runs]


def current_references(corpus: Corpus) -> dict[str, Run]:
    return {path.stem: review(load_run(path), corpus).current for path in reference_runs()}


def reference_answers(runs: Mapping[str, Run]) -> list[dict[str, Answer]]:
    found = []
    for name, run in runs.items():
        elsewhere = not_the_shims(run, baseline_of(name))
        found.append({one.id: _answer(one, one.id in elsewhere) for one in run.results})
    return found


def unproven(
    cases: Iterable[Case], references: Sequence[Mapping[str, Answer]]
) -> dict[str, list[Answer]]:
    """The `consensus` cases that the references do not bear out, with what each one says."""
    found = {}
    for case in (case for case in cases if case.basis == "consensus"):
        said = [reference.get(case.id, Answer.UNMEASURED) for reference in references]
        is_stood_in_for = {*said} == {
            Answer.PASSES,
            Answer.CANNOT_RUN,
        } and "stand-in" in case.source
        if {*said} != {Answer.PASSES} and not is_stood_in_for:
            found[case.id] = said
    return found


def stood_in_for(cases: Iterable[Case], answers: Sequence[Mapping[str, Answer]]) -> int:
    """How many `consensus` cases only one of the references has passed."""
    said = ([one.get(case.id) for one in answers] for case in cases if case.basis == "consensus")
    return sum(own.count(Answer.PASSES) == 1 for own in said)


def _answer(result: Result, is_not_the_shims: bool) -> Answer:
    """A fault of a reference's emulator says nothing."""
    if result.verdict is Verdict.PASS or (result.passes_or_stalls and is_not_the_shims):
        return Answer.PASSES
    return Answer.CANNOT_RUN if result.verdict in NOT_RUN or is_not_the_shims else Answer.DIFFERS
