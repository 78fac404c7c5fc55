"""Writes a finding as a case, which `repro` can then make into a program."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping

from conformance.corpus.model import Bounds, Expectation, Written
from conformance.tools.explore import placeholders
from conformance.tools.explore.findings import Finding, telling
from conformance.tools.explore.plan import Plan
from conformance.tools.explore.program import Step
from conformance.tools.explore.sorts import SORTS
from conformance.tools.explore.support import support_for

_SOURCE = "The rules of `explore`, which ROCm and HIP over CUDA keep; not yet run on either"


def as_written(finding: Finding) -> Written:
    plan = finding.plan
    expect: dict[str, Expectation] = {}
    code = "\n".join(_lines(finding, expect)) + "\n"
    needs_two = any(("devices", "two") in step.conditions for step in plan.steps)
    calls = dict.fromkeys(filter(None, (call.operation.function for call in plan.program)))
    refuses = any(call.operation.mistake for call in plan.program)
    outcome = "is refused only where it is invalid" if refuses else "succeeds"
    return Written(
        name=f"explored/{finding.signature}",
        function=finding.function,
        claim=f"A program of {', '.join(calls) or 'no calls'} {outcome}, and leaves the right data",
        basis="consensus",
        source=_SOURCE,
        needs="two-devices" if needs_two else "device",
        conditions=dict(sorted(telling(finding.suspect))),
        alone=finding.symptom.is_at_exit,
        globals=support_for(code) + "\n",
        code=code,
        expect=dict(expect),
    )


def _lines(finding: Finding, expect: dict[str, Expectation]) -> Iterator[str]:
    """Each observation's right value goes into `expect`."""
    plan = finding.plan
    names, declarations = _variables(plan)
    yield from declarations
    devices = {0: 0}
    busy = ""
    for step in plan.steps:
        call = step.call
        code = placeholders.written(step, names)
        if call.operation.kind == "look":
            code = "\n".join(_look(finding, step, code, expect))
        elif call.operation.mistake:
            name = f"refusal{sum(key.startswith('refusal') for key in expect) + 1}"
            code, expect[name] = f"OBSERVE({name}, {code});", Bounds(other_than="hipSuccess")
        if devices.get(call.thread) != call.device:
            code, devices[call.thread] = f"use_device({call.device});\n{code}", call.device
        how = "start" if call.serial in plan.overlapping else "perform"
        worker, body = f"worker{call.thread}", code.replace("\n", " ")
        yield f"{worker}.{how}([&] {{ {body} }});" if call.thread else code
        if busy:
            yield f"{busy}.finish();"
        busy = worker if how == "start" else ""
    if devices[0]:
        yield "use_device(0);"
    if not expect:
        expect["finished"] = True
        yield "OBSERVE(finished, true);"


def _variables(plan: Plan) -> tuple[Mapping[int, str], list[str]]:
    names, counts = {}, Counter[str]()
    declarations = [f"Worker worker{n};" for n in sorted({c.thread for c in plan.program} - {0})]
    for call in plan.program:
        if word := call.operation.creates:
            counts[word] += 1
            names[call.serial] = f"{word}{counts[word]}"
            declarations.append(f"{SORTS[word].type} {names[call.serial]} = {{}};")
    return names, declarations


def _look(finding: Finding, step: Step, code: str, expect: dict[str, Expectation]) -> Iterator[str]:
    right = finding.plan.expected[step.call.serial]
    name = f"look{list(finding.plan.expected).index(step.call.serial) + 1}"
    at = finding.first_wrong_byte if step.call.serial == finding.symptom.look else None
    if at is not None:
        yield f"const Bytes {name} = {code};"
        yield f"OBSERVE({name}_byte, {name}[{at}]);"
        expect[f"{name}_byte"], code = right[at], name
    yield f"OBSERVE({name}_checksum, checksum({code}));"
    expect[f"{name}_checksum"] = zlib.crc32(right)
