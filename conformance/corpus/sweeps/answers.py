"""What the references answered to each bad argument, which decides what is scored."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct

from conformance.api.roles import PER_THREAD
from conformance.corpus.model import Case
from conformance.corpus.sweeps.mistakes import may_be_accepted
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.support import files
from conformance.support.data_files import TABLES

ANSWERS_FILE = TABLES / "sweeps.toml"
STATUS = "status"
"""The name of a sweep's only observation."""
REFUSED = "refused"
"""The answer where the references refuse with different codes."""
SUCCESSES = {"hipError_t": "hipSuccess", "hiprtcResult": "HIPRTC_SUCCESS"}

_HEADING = """\
# Written by `hip-conformance settle`. For each function, `control` names the case whose valid call
# the sweeps start from. Each other key is a bad argument to which both references answer alike.
format = 1
"""


class Answers(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    functions: dict[str, dict[str, str]] = {}

    @property
    def controls(self) -> dict[str, str]:
        return {function: own.get("control", "") for function, own in self.functions.items()}

    def of(self, function: str, mistake: str) -> str:
        return self.functions.get(function, {}).get(mistake, "")


@cache
def shipped_answers() -> Answers:
    return files.read_toml(ANSWERS_FILE, Answers, 1)


def settled(
    generated: Iterable[Case], on_rocm: Mapping[str, Result], on_cuda: Mapping[str, Result]
) -> Answers:
    functions: dict[str, dict[str, str]] = defaultdict(dict)
    for case in generated:
        functions[case.function]["control"] = case.control
        mistake = case.name.rpartition("/")[2]
        # HIP over CUDA lacks the per-thread forms. The answers of its plain calls stand in.
        plain = f"{case.function.removesuffix(PER_THREAD)}/{case.name}"
        if answer := agreed(mistake, [on_rocm[case.id], on_cuda.get(plain, on_cuda[case.id])]):
            functions[case.function][mistake] = answer
    return Answers(1, dict(functions))


def agreed(mistake: str, results: Sequence[Result]) -> str:
    """What the references' results have in common. Empty if that is nothing to score."""
    given = {_status(result) for result in results}
    accepted = given & set(SUCCESSES.values())
    if "" in given or (accepted and not (given == accepted and may_be_accepted(mistake))):
        return ""
    return given.pop() if len(given) == 1 else REFUSED


def format_answers(answers: Answers) -> str:
    tables = [
        f"\n[functions.{function}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in own.items())
        for function, own in sorted(answers.functions.items())
    ]
    return _HEADING + "".join(tables)


def _status(result: Result) -> str:
    """Empty unless the bad call returned, and nothing else in the case went wrong."""
    status = result.observed.get(STATUS, "")
    is_all_that_happened = (
        result.passes_or_stalls
        or (result.verdict is Verdict.FAIL and result.observation == STATUS)
        or (result.verdict is Verdict.OBSERVED and result.got == f"{STATUS} = {status}")
    )
    return str(status) if is_all_that_happened else ""
