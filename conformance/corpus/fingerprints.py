"""Short hashes of what decides a case's behaviour. Prose is no part of them."""

import ast
import io
import tokenize
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from conformance.corpus import cpp
from conformance.corpus.model import Case
from conformance.corpus.revisions import PROBE
from conformance.support.cache import digest
from conformance.support.data_files import PACKAGE

_PROBES = PACKAGE / "probes"
PROBE_FILES = [
    *sorted((_PROBES / "sources").iterdir()),
    *(_PROBES / name for name in ("announce.py", "comparisons.py", "templates/unit.cpp.j2")),
]
JUDGE_FILES = [*sorted((PACKAGE / "judge").glob("*.py")), PACKAGE / "corpus" / "expectations.py"]
_LENGTH = 12


def of_own_source(case: Case) -> str:
    code = [*map(of_code, (case.globals, case.code, *case.parts)), case.cmake.split()]
    built = [case.headers, case.defines, case.architectures, case.standalone, case.linked_as]
    run = [case.since, case.needs, case.alone, case.seconds, case.visible, sorted(case.env.items())]
    # Only where they are set, since the stored results of users' cases are bound to this hash.
    ways = filter(None, [case.file_scope, case.options, case.build, case.validates])
    return short(code, built, case.relocatable, run, case.basis == "unspecified", *ways)


def with_what_it_uses(case: Case, own: str, pieces: Mapping[str, str]) -> str:
    """`pieces` has a hash or a revision for the probe and for each helper."""
    return short(own, pieces[PROBE], sorted(pieces[name] for name in case.helpers))


def of_expectations(case: Case) -> str:
    before = sorted((version, sorted(old.items())) for version, old in case.before.items())
    return short(sorted(case.expect.items()), before)


def of_code(code: str) -> str:
    """Spaces count only where they keep two operators apart, as in `a - -b`."""
    tokens = cpp.tokens(code)
    words = [token[0] for token in tokens[:1]]
    for before, token in pairwise(tokens):
        is_joined = before.end() == token.start() and before[0] in "+-&|" and token[0] == before[0]
        words.append(f"joined {token[0]}" if is_joined else token[0])
    return short(words)


def of_files(paths: Iterable[Path]) -> str:
    """For Python and C++."""
    texts = ((path.suffix, path.read_text("utf-8")) for path in paths)
    return short([_without_prose(text) if kind == ".py" else of_code(text) for kind, text in texts])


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


def short(*parts: object) -> str:
    return digest(*parts)[:_LENGTH]
