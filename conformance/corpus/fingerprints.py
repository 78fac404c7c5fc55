"""What a result must share with a case to be a result of that case. Prose is no part of it."""

import ast
import io
import tokenize
from collections.abc import Mapping
from itertools import pairwise

from conformance.cache import digest
from conformance.corpus import cpp
from conformance.corpus.model import Case
from conformance.data_files import PACKAGE

REVISION = 1
"""Raise it when the same case would report something else: every stored result is then outdated."""

JUDGE_FILES = [
    PACKAGE / name
    for name in ("run/judge.py", "run/stored.py", "run/blame.py", "corpus/expectations.py")
]
_LENGTH = 12


def of_what_runs(case: Case, helpers: Mapping[str, str]) -> str:
    """`helpers` has the fingerprint of each helper's code."""
    code = [of_code(case.globals), of_code(case.code), [helpers[name] for name in case.helpers]]
    built: list[object] = [case.headers, case.architectures, case.standalone]
    built += [case.cmake.split(), case.since]
    run = [case.needs, case.runs_alone, case.seconds, case.visible, sorted(case.env.items())]
    if case.defines or case.builds_alone:  # Only then, so that earlier fingerprints stay.
        built += [case.defines, [*map(of_code, case.parts)], case.linked_as, case.relocatable]
    return _short(REVISION, code, built, run, case.basis == "unspecified")


def of_expectations(case: Case) -> str:
    before = sorted((version, sorted(old.items())) for version, old in case.before.items())
    return _short(sorted(case.expect.items()), before)


def of_presence(function: str) -> str:
    return _short(REVISION, function)


def of_code(code: str) -> str:
    """Spaces count only where they keep two operators apart, as in `a - -b`."""
    tokens = cpp.tokens(code)
    words = [token[0] for token in tokens[:1]]
    for before, token in pairwise(tokens):
        is_joined = before.end() == token.start() and before[0] in "+-&|" and token[0] == before[0]
        words.append(f"joined {token[0]}" if is_joined else token[0])
    return _short(words)


def of_the_judge() -> str:
    """A result of another judge is judged again, so this may change as often as the code does."""
    return _short([_without_prose(path.read_text("utf-8")) for path in JUDGE_FILES])


def _without_prose(source: str) -> list[str]:
    """By lines, since tokens and syntax trees differ between versions of Python."""
    lines = source.splitlines()
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            for number in range(node.lineno - 1, node.end_lineno or node.lineno):
                lines[number] = ""
    return [line.rstrip() for line in lines if line.strip()]


def _short(*parts: object) -> str:
    return digest(*parts)[:_LENGTH]
