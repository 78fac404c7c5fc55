"""What the published runs of a shim's later releases say of a case."""

from conformance.api.model import parse_version
from conformance.corpus.model import Corpus
from conformance.records.model import Result, Run
from conformance.records.verdicts import UNTRIED
from conformance.results.load import load_run, published_runs
from conformance.results.review import review


def later_results(run: Run, case_id: str, corpus: Corpus) -> dict[str, Result]:
    """By the name of the run. A shim is known by its library, whichever shim file found it."""
    found = {}
    for path in published_runs() if run.shim.library else ():
        other = load_run(path)
        is_later = parse_version(other.shim.hip_version) > parse_version(run.shim.hip_version)
        if other.shim.library == run.shim.library and is_later:
            results = {result.id: result for result in review(other, corpus).current.results}
            if case_id in results and results[case_id].verdict not in UNTRIED:
                found[path.stem] = results[case_id]
    return found
