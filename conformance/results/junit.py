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
from conformance.results.gate import why_inconclusive
from conformance.results.labels import labels, made_unique
from conformance.results.model import RUN_FORMAT, Result, Run
from conformance.results.runfile import run_from_document
from conformance.verdicts import Verdict

MOST_OUTPUT = 4000
MOST_MESSAGE = 400
_RUN_PROPERTY = "hip-conformance.run"
_RESULT_PROPERTY = "hip-conformance.result"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_OURS_ONLY = "give a run file, or JUnit XML that hip-conformance wrote"


def format_junit(runs: Sequence[Run], baseline: Baseline) -> bytes:
    """One test suite for each run."""
    # Jenkins splits a class name at its last dot, so the parts hold none.
    names = made_unique([_legal(label).replace(".", "_") for label in labels(runs)], "-")
    document = junitparser.JUnitXml("hip-conformance")
    for name, run in zip(names, runs, strict=True):
        document.append(_suite(name, run, baseline))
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


def _suite(name: str, run: Run, baseline: Baseline) -> junitparser.TestSuite:
    suite = junitparser.TestSuite(name)
    heading = msgspec.structs.asdict(run) | {"results": len(run.results)}
    suite.add_property(_RUN_PROPERTY, _ascii_json(heading))
    cases = [_case(name, result, baseline) for result in run.results]
    if why := why_inconclusive(run):
        # Without this, a reader would show half a run as all green.
        cases.append(junitparser.TestCase("run-is-conclusive", f"{name}.hip-conformance"))
        cases[-1].result = [junitparser.Error(f"nothing can be concluded: {why}", "error")]
    for case in cases:
        suite.append(case)
    return suite


def _case(suite_name: str, result: Result, baseline: Baseline) -> junitparser.TestCase:
    result = msgspec.structs.replace(result, output=result.output[-MOST_OUTPUT:])
    function = _legal(result.function)
    case = junitparser.TestCase(_legal(result.id), f"{suite_name}.{function.replace('.', '_')}")
    properties = junitparser.Properties()
    properties.add_property(junitparser.Property("verdict", result.verdict.value))
    properties.add_property(junitparser.Property("function", function))
    properties.add_property(junitparser.Property(_RESULT_PROPERTY, _ascii_json(result)))
    case.append(properties)
    if result.verdict is not Verdict.PASS:
        case.append(_outcome(result, baseline))
    return case


def _outcome(result: Result, baseline: Baseline) -> Any:
    cause = ": ".join(filter(None, [result.verdict.value, result.summary]))
    entry = baseline.entry(result)
    kind: Any = junitparser.Skipped
    type_ = result.verdict.value
    if result.verdict is Verdict.ERROR:
        kind = junitparser.Error
    elif result.is_fault and baseline.knows(result):
        cause, type_ = f"known {cause} ({baseline.reason(result)})", "pytest.xfail"
    elif result.is_fault:
        kind = junitparser.Failure
        cause += f" (the baseline has {entry.pin})" if entry else ""
    elif not result.owed:
        cause = f"not owed, {cause}"
    message = _legal(" ".join(cause.split())[:MOST_MESSAGE])
    outcome = kind(message, type_)
    if kind is not junitparser.Skipped:
        facts = {"claim": result.claim, "source": result.source, "output": result.output}
        lines = [f"{name}: {text[-MOST_OUTPUT:]}" for name, text in facts.items() if text]
        outcome.text = _legal("\n".join([message, *lines]))
    return outcome


def _read_suite(suite: junitparser.TestSuite, path: Path) -> Run:
    place = f"{path}: test suite {suite.name!r:.80}"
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
