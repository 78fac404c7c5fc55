"""JUnit XML that GitLab, Jenkins and GitHub show well, and from which whole runs are read back."""

# junitparser is only partly annotated.
# mypy: disable-error-code="no-untyped-call"

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import junitparser
import msgspec

from conformance.records.labels import labels, made_unique
from conformance.records.model import RUN_FORMAT, Result, Run
from conformance.records.verdicts import Verdict
from conformance.results.gate import Gate, why_inconclusive
from conformance.results.runfile import as_read
from conformance.support import files
from conformance.support.errors import UserError

MOST_OUTPUT = 4000
MOST_MESSAGE = 400
_ROOM_FOR_THE_ROOT = 1024
_MOST_ELEMENTS, _MOST_ATTRIBUTES = 2_000_000, 4_000_000
_COUNTS = ("tests", "failures", "errors", "skipped")
_RUN_PROPERTY = "hip-conformance.run"
_RESULT_PROPERTY = "hip-conformance.result"
_PROBLEM_PROPERTY = "hip-conformance.problem"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_OURS_ONLY = "give a run file, or JUnit XML that hip-conformance wrote"


def format_junit(run: Run, gate: Gate) -> bytes:
    return _document([_suite(*named, gate) for named in _named([run])])


def format_junit_in_parts(runs: Sequence[Run], most_bytes: int) -> Iterator[bytearray]:
    """As few documents as can each be read back. A run is never split.

    Only one run's tree exists at a time, since it takes many times the memory of its text.
    """
    text, totals = bytearray(), Counter[str]()
    for name, run in _named(runs):
        suite = _suite(name, run, Gate())
        suite.update_statistics()
        own = ElementTree.tostring(suite._elem, "utf-8")
        if text and len(text) + len(own) + _ROOM_FOR_THE_ROOT > most_bytes:
            yield _under_a_root(text, totals)
            text, totals = bytearray(), Counter[str]()
        text += own
        totals.update({count: getattr(suite, count) for count in _COUNTS})
    yield _under_a_root(text, totals)


def _under_a_root(suites: bytearray, totals: Counter[str]) -> bytearray:
    counts = "".join(f' {count}="{totals[count]}"' for count in _COUNTS)
    root = f'<testsuites name="hip-conformance"{counts} time="0">'
    suites[:0] = f'<?xml version="1.0" encoding="utf-8"?>\n{root}'.encode()
    suites += b"</testsuites>"
    return suites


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
    files.require_few(text, "<", _MOST_ELEMENTS, "tags", path)
    files.require_few(text, "=", _MOST_ATTRIBUTES, "attributes", path)
    files.require_few(text, ",[{", files.MOST_JSON_VALUES, "values", path)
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


def _suite(name: str, run: Run, gate: Gate) -> junitparser.TestSuite:
    suite = junitparser.TestSuite(name)
    heading = msgspec.structs.asdict(run) | {"results": len(run.results)}
    suite.add_property(_RUN_PROPERTY, _ascii_json(heading))
    cases = [_case(name, r, _outcome(r, gate, run.no_device)) for r in run.results]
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


def _outcome(result: Result, gate: Gate, no_device: bool) -> Any:
    if result.verdict is Verdict.PASS:
        return None
    change = gate.change(result, no_device)
    cause, type_ = gate.described(result, change), result.verdict.value
    kind: Any = junitparser.Skipped
    if result.verdict is Verdict.ERROR:
        kind = junitparser.Error
    elif gate.fails_on(change):
        kind = junitparser.Failure
    elif result.is_fault:
        type_ = "pytest.xfail"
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
    return as_read(files.convert(heading | {"results": results}, Run, path), path)


def _stored(element: Any, name: str, place: str) -> Any:
    for found in element.child(junitparser.Properties) or ():
        if found.name == name:
            return files.parse_json(found.value or "", object, place)
    return None


def _ascii_json(value: object) -> str:
    """XML cannot hold every character, but it holds JSON's escapes."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def _legal(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)
