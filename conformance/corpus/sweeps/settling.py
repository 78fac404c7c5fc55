"""Works out from the references' results which generated cases are scored."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from conformance.api.roles import PER_THREAD
from conformance.corpus.model import Case
from conformance.corpus.sweeps.answers import EXEMPT, REFUSED, STATUS, SUCCESSES, Answers
from conformance.corpus.sweeps.mistakes import may_be_accepted
from conformance.corpus.sweeps.rules import RULES, separable_observations
from conformance.records.model import Result
from conformance.records.verdicts import NOT_RUN, Verdict

_HEADING = """\
# Written by `hip-conformance settle`. For each function, `control` names the case whose valid call
# the generated cases start from. A key that starts with "rules/" exempts it from that rule, or from
# the observations that it names. Each other key is a bad argument to which both references answer
# alike.
format = 1
"""


def settled(
    generated: Iterable[Case],
    earlier: Answers,
    on_rocm: Mapping[str, Result],
    on_cuda: Mapping[str, Result],
) -> Answers:
    """An exemption stays, since it leaves no case that could show it again."""
    functions: dict[str, dict[str, str]] = defaultdict(dict)
    for case in generated:
        own = functions[case.function]
        own["control"] = case.made_from
        # HIP over CUDA lacks the per-thread forms. The answers of its plain calls stand in.
        plain = case.function.removesuffix(PER_THREAD)
        results = [on_rocm[case.id], on_cuda.get(f"{plain}/{case.name}", on_cuda[case.id])]
        if case.control:
            question = case.name.rpartition("/")[2]
            answer = agreed(question, results)
            # A result keeps its worst attempt, which may have stalled before the bad call.
            if not answer and all(result.passes_or_stalls for result in results):
                answer = earlier.of(case.function, question)
        else:
            question = case.name
            known = earlier.of(case.function, question), earlier.of(plain, question)
            answer = exemption(_telling(case, results), *known)
            if {on_rocm[case.id].verdict, on_cuda[case.id].verdict} <= NOT_RUN:
                answer = EXEMPT
        if answer:
            own[question] = answer
    for function, own in earlier.functions.items():
        functions[function] |= {key: answer for key, answer in own.items() if answer == EXEMPT}
    return Answers(1, {function: _in_order(own) for function, own in functions.items() if own})


def exemption(results: Sequence[Result], *known: str) -> str:
    """The observations of a rule that a reference gets wrong, or `EXEMPT` if that is not all."""
    expected, names = separable_observations(), set(" ".join(known).split())
    for result in (result for result in results if not result.passes_or_stalls):
        if result.verdict is not Verdict.FAIL or result.observation not in expected:
            return EXEMPT
        names |= {name for name, got in result.observed.items() if got != expected.get(name, got)}
    return EXEMPT if EXEMPT in names else " ".join(sorted(names))


def _telling(case: Case, results: list[Result]) -> list[Result]:
    """A document may stand in for a reference that cannot run the case, but not for both."""
    ran = [result for result in results if result.verdict not in NOT_RUN]
    is_backed = case.basis == "documented" or "stand-in" in case.source
    return ran if ran and is_backed else results


def agreed(mistake: str, results: Sequence[Result]) -> str:
    """What the references' results have in common. Empty if that is nothing to score."""
    given = {_status(result) for result in results}
    accepted = given & set(SUCCESSES.values())
    if "" in given or (accepted and not (given == accepted and may_be_accepted(mistake))):
        return ""
    return given.pop() if len(given) == 1 else REFUSED


def format_answers(answers: Answers) -> str:
    tables = [
        f"\n[functions.{function}]\n" + "".join(_line(*item) for item in own.items())
        for function, own in sorted(answers.functions.items())
    ]
    return _HEADING + "".join(tables)


def _line(question: str, answer: str) -> str:
    return f"{json.dumps(question) if '/' in question else question} = {json.dumps(answer)}\n"


def _in_order(own: Mapping[str, str]) -> dict[str, str]:
    """The bad arguments stay in the order of the signature."""
    return dict(sorted(own.items(), key=lambda item: item[0] * item[0].startswith(f"{RULES}/")))


def _status(result: Result) -> str:
    """Empty unless the bad call returned, and nothing else in the case went wrong."""
    status = result.observed.get(STATUS, "")
    is_all_that_happened = (
        result.passes_or_stalls
        or (result.verdict is Verdict.FAIL and result.observation == STATUS)
        or (result.verdict is Verdict.OBSERVED and result.got == f"{STATUS} = {status}")
    )
    return str(status) if is_all_that_happened else ""
