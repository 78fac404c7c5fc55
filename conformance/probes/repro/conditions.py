"""A case's expectations as C++, so that its reproducer can judge itself."""

import json
import math
from dataclasses import dataclass

from conformance.api.model import parse_version
from conformance.corpus import expectations
from conformance.corpus.model import Bounds, Case, Expectation
from conformance.records.model import Value, show


@dataclass(frozen=True)
class Expected:
    condition: str
    """On a value called `got`."""
    words: str
    """As a string literal."""


def expected_of(case: Case) -> dict[str, Expected]:
    return {name: _expected(case, name) for name in case.expect}


def _expected(case: Case, name: str) -> Expected:
    conditions, words = [_condition(case.expect[name])], [expectations.describe(case.expect[name])]
    for changed_in, earlier in ((v, old[name]) for v, old in case.before.items() if name in old):
        major, minor, *_ = (*parse_version(changed_in), 0)
        conditions.append(f"(kHipVersion < {100 * major + minor} && ({_condition(earlier)}))")
        words.append(f"before HIP {changed_in} also {expectations.describe(earlier)}")
    return Expected(" || ".join(conditions), _literal(", or ".join(words)))


def _condition(expectation: Expectation) -> str:
    if isinstance(expectation, tuple):
        return " || ".join(map(_condition, expectation))
    if not isinstance(expectation, Bounds):
        return f"got == {_value(expectation)}"
    limits = {">=": expectation.min, "<=": expectation.max, "!=": expectation.other_than}
    return " && ".join(f"got {sign} {_value(v)}" for sign, v in limits.items() if v is not None)


def _value(value: Value) -> str:
    if isinstance(value, str):
        return value if expectations.STATUS_NAME.fullmatch(value) else _literal(value)
    if isinstance(value, float) and not math.isfinite(value):
        return show(value).replace("inf", "INFINITY").replace("nan", "NAN")
    # A plain literal has no type for the ends of the range of 64 bits.
    return f"{value}.0L" if type(value) is int and abs(value) >= 1 << 63 else show(value)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
