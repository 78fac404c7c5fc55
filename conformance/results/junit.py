"""JUnit XML that GitLab, Jenkins and GitHub show well, and from which whole runs are read back."""

# junitparser is only partly annotated.
# mypy: disable-error-code="no-untyped-call"

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import junitparser
import msgspec

from conformance import files
from conformance.errors import UserError
from conformance.results.baseline import Baseline
from conformance.results.gate import is_exposed, is_lost, why_inconclusive
from conformance.results.labels import labels, made_unique
from conformance.results.model import RUN_FORMAT, Result, Run
from conformance.results.runfile import run_from_document
from conformance.verdicts import Verdict

MOST_OUTPUT = 4000
MOST_MESSAGE = 400
_ROOM_FOR_THE_ROOT = 1024
_RUN_PROPERTY = "hip-conformance.run"
_RESULT_PROPERTY = "hip-conformance.result"
_PROBLEM_PROPERTY = "hip-conformance.problem"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_OURS_ONLY = "give a run file, or JUnit XML that hip-conformance wrote"


def format_junit(runs: Sequence[Run], baseline: Baseline, strict: bool = False) -> bytes:
    """One test suite for each run."""
    return _document([_suite(name, run, baseline, strict) for name, run in _named(runs)])


def format_junit_in_parts(runs: Sequence[Run], baseline: Baseline, most_bytes: int) -> list[bytes]:
    """As few documents as can each be read back. A run is never split."""
    parts: list[list[junitparser.TestSuite]] = []
    room = 0
    for name, run in _named(runs):
        suite = _suite(name, run, baseline, strict=False)
        if (size := len(suite.tostring()) + _ROOM_FOR_THE_ROOT) > room:
            parts.append([])
            room = most_bytes
        parts[-1].append(suite)
        room -= size
    return [_document(suites) for suites in parts]


def _named(runs: Sequence[Run]) -> list[tuple[str, Run]]:
    # Jenkins splits a class name at its last dot, so the parts hold none.
    names = made_unique([_legal(label).replace(".", "_") for label in labels(runs)], "-")
    return list(zip(names, runs, strict=True))


def format_junit_without_run(problem: str) -> bytes:
    """One error, which stands where the results would."""
    suite = junitparser.TestSuite("hip-conformance")
    suite.add_property(_PROBLEM_PROPERTY, _ascii_json(problem[:MOST_OUTPUT]))
    suite.append(_inconclusive("hip-conformance", problem))
    return _document([suite])


def _document(suites: Sequence[junitparser.TestSuite]) -> bytes:
    document = junitparser.JUnitXml("hip-conformance")
    for suite in suites:
        document.append(suite)
    document.update_statistics()
    stream = io.BytesIO()
    document.write(stream)
    return stream.getvalue()


def parse_junit(text: str, path: Path) -> list[Run]:
    # Entities can be declared nowhere else, so without a DOCTYPE none is ever expanded.
    if (start := text.find("<!DOCTYPE")) >= 0:
        line = text.count("\n", 0, start) + 1
        raise UserError(f"{path}: line {line} has a DOCTYPE, which is never read", _OURS_ONLY)
    # The text is decoded already, whatever encoding it declares.
    body = re.sub(r"\A\s*<\?xml[^>]*\?>", "", text)
    try:
        document = junitparser.JUnitXml.fromstring(body.encode())
        runs = [_read_suite(suite, path) for suite in document]
    except SyntaxError as error:
        raise UserError(f"{path}: {error}", "restore the file, or write it again") from None
    except junitparser.JUnitXmlError:
        raise UserError(f"{path}: XML, but not JUnit", _OURS_ONLY) from None
    except RecursionError:
        raise UserError(f"{path}: test suites are nested too deep", _OURS_ONLY) from None
    if not runs:
        raise UserError(f"{path}: holds no test suite", _OURS_ONLY)
    return runs


def _suite(name: str, run: Run, baseline: Baseline, strict: bool) -> junitparser.TestSuite:
    suite = junitparser.TestSuite(name)
    heading = msgspec.structs.asdict(run) | {"results": len(run.results)}
    suite.add_property(_RUN_PROPERTY, _ascii_json(heading))
    cases = [_case(name, r, _outcome(r, baseline, strict, run.no_device)) for r in run.results]
    if why := why_inconclusive(run):
        # Without this, a reader would show half a run as all green.
        cases.append(_inconclusive(name, why))
    for case in cases:
        suite.append(case)
    return suite


def _inconclusive(suite_name: str, why: str) -> junitparser.TestCase:
    error = junitparser.Error(_message(f"nothing can be concluded: {why}"), "error")
    error.text = _legal(why[:MOST_OUTPUT])
    case = junitparser.TestCase("run-is-conclusive", f"{suite_name}.hip-conformance")
    case.result = [error]
    return case


def _case(suite_name: str, result: Result, outcome: Any) -> junitparser.TestCase:
    result = msgspec.structs.replace(result, output=result.output[-MOST_OUTPUT:])
    function = _legal(result.function)
    case = junitparser.TestCase(_legal(result.id), f"{suite_name}.{function.replace('.', '_')}")
    properties = junitparser.Properties()
    properties.add_property(junitparser.Property("verdict", result.verdict.value))
    properties.add_property(junitparser.Property("function", function))
    properties.add_property(junitparser.Property(_RESULT_PROPERTY, _ascii_json(result)))
    case.append(properties)
    if outcome is not None:
        case.append(outcome)
    return case


def _outcome(result: Result, baseline: Baseline, strict: bool, no_device: bool) -> Any:
    if result.verdict is Verdict.PASS:
        return None
    cause = ": ".join(filter(None, [result.verdict.value, result.summary]))
    entry = baseline.entry(result)
    kind: Any = junitparser.Skipped
    type_ = result.verdict.value
    if result.verdict is Verdict.ERROR:
        kind = junitparser.Error
    elif result.is_fault and baseline.knows(result):
        cause, type_ = f"known {cause} ({baseline.reason(result)})", "pytest.xfail"
    elif is_exposed(result, baseline):
        cause = f"newly exposed {cause}"
        kind, type_ = (junitparser.Failure, type_) if strict else (kind, "pytest.xfail")
    elif is_lost(result, baseline, no_device):
        cause = f"lost coverage, {cause}"
        kind = junitparser.Failure if strict else kind
    elif result.is_fault:
        kind = junitparser.Failure
        cause += f" (the baseline has {entry.pin})" if entry else ""
    elif not result.owed:
        cause = f"not owed, {cause}"
    message = _message(cause)
    outcome = kind(message, type_)
    if kind is not junitparser.Skipped:
        facts = {
            "at": result.location,
            "claim": result.claim,
            "source": result.source,
            "output": result.output,
        }
        lines = [f"{name}: {text[-MOST_OUTPUT:]}" for name, text in facts.items() if text]
        outcome.text = _legal("\n".join([message, *lines]))
    return outcome


def _message(cause: str) -> str:
    return _legal(" ".join(cause.split())[:MOST_MESSAGE])


def _read_suite(suite: junitparser.TestSuite, path: Path) -> Run:
    place = f"{path}: test suite {suite.name!r:.80}"
    if problem := _stored(suite, _PROBLEM_PROPERTY, place):
        raise UserError(f"{path} holds no run: {problem!r:.200}", "record the run again")
    heading = _stored(suite, _RUN_PROPERTY, place)
    if not isinstance(heading, dict):
        raise UserError(f"{place} was not written by hip-conformance", _OURS_ONLY)
    files.check_format(heading, path, RUN_FORMAT)
    stored = (_stored(case, _RESULT_PROPERTY, f"{place}, {case.name!r:.120}") for case in suite)
    results = [result for result in stored if result is not None]
    if len(results) != heading.get("results"):
        raise UserError(
            f"{place} holds {len(results)} of its {heading.get('results')!r:.20} results",
            "give the file as hip-conformance wrote it",
        )
    return run_from_document(heading | {"results": results}, path)


def _stored(element: Any, name: str, place: str) -> Any:
    for found in element.child(junitparser.Properties) or ():
        if found.name == name:
            return files.parse_json(found.value or "", Path(place))
    return None


def _ascii_json(value: object) -> str:
    """XML cannot hold every character, but it holds JSON's escapes."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def _legal(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)
