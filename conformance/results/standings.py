"""What a function's cell shows, once age and triage are taken into account."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from conformance.corpus.model import Case, Corpus
from conformance.records.model import Run
from conformance.records.verdicts import FAULTS, Verdict
from conformance.results.attribution import Elsewhere
from conformance.results.review import Reviewed
from conformance.results.score import Standing, standings

Shown = Standing | Verdict | Elsewhere


def shown_standings(
    reviewed: Reviewed, elsewhere: Mapping[str, Elsewhere], cases: Mapping[str, Case]
) -> dict[str, Shown]:
    """A current fault of the shim comes first. Anything that is left out keeps its function from
    conforming, so that a run gains neither from its age nor from its triage."""
    current = reviewed.current
    spared = _blocked_in_an_optional_feature(current, cases)
    charged = tuple(r for r in current.results if r.id not in elsewhere)
    own = standings(replace(current, results=charged), spared)
    shown: dict[str, Shown] = dict(own)
    for case in (cases[i] for i in reviewed.unmeasured if i in cases):
        if own.get(case.function) is Standing.CONFORMS and case.basis != "unspecified":
            shown[case.function] = Standing.PARTIAL
    for result in reviewed.run.results:
        mark = Standing.OUTDATED if result.id in reviewed.outdated else elsewhere.get(result.id)
        subject = "" if result.basis == "unspecified" or result.id in spared else result.function
        for function in filter(None, [subject, result.charged_blocker]):
            if mark and own.get(function) not in (*FAULTS, Standing.BLOCKS):
                shown[function] = mark
    return shown


def _blocked_in_an_optional_feature(run: Run, cases: Mapping[str, Case]) -> set[str]:
    """A device without pools skips the copy of pool memory, and `hipMemcpy` may still conform.
    Broken pools must not cost it more than that. A function that needs pools is not spared."""
    requires = {r.id: set(cases[r.id].requires) for r in run.results if r.id in cases}
    works_with = defaultdict(list)
    for result in run.results:
        if result.verdict is Verdict.PASS and result.effect and result.id in requires:
            works_with[result.function].append(requires[result.id])
    blocked = (r for r in run.results if r.verdict is Verdict.BLOCKED and r.id in requires)
    return {r.id for r in blocked if any(requires[r.id] - had for had in works_with[r.function])}


def too_old_to_judge(reviewed: Reviewed, shown: Mapping[str, Shown], corpus: Corpus) -> set[str]:
    """The functions with no current fault that lack a current result for some scored case."""
    functions = {case.function for case in reviewed.lacking(corpus) if case.basis != "unspecified"}
    return {name for name in functions if shown.get(name) not in (*FAULTS, Standing.BLOCKS)}
