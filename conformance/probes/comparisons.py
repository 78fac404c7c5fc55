"""Puts a `probe::Term` before each comparison, so that the probe remembers its values.

C++ finds the operands by its own precedence. This only finds where each term starts.
"""

import json
import re
from collections.abc import Iterator

from conformance.corpus import cpp

_CONNECTIVE = re.compile(r"(&&(?!\s*[>,])|\|\|)")
_BINDS_LOOSER = re.compile(r"[?|^]|[\w)\]]\s*&(?!\s*[>,])|(?<![=!<>])=(?!=)|<<=|>>=|\bthrow\b")
_MAY_COMPARE = re.compile(r"[<>]|[=!]=")
_STARTS_WITH_NULL = re.compile(r"\s*(0|NULL)\s*[=!]=")
"""Once captured, these could no longer be compared with a pointer."""
_IN_BRACKETS = re.compile(r"\s*\([_\s]*\)\s*")
_RUNS_ELSEWHERE = {"__device__", "__global__", "constexpr"}

Span = tuple[int, int]


def with_values(code: str) -> str:
    """For the expression of each OBSERVE."""
    spans = []
    for name, opening, closing in cpp.calls(code):
        if name[0] == "OBSERVE" and "," in code[opening.end() : closing.start()]:
            spans.append((code.index(",", opening.end()) + 1, closing.start()))
    return _rewritten(code, spans)


def helper_with_values(code: str) -> str:
    """Also for what each function of the host returns, where that is a bool."""
    code = with_values(code)
    return _rewritten(code, list(_returned_bools(code)))


def _rewritten(code: str, spans: list[Span]) -> str:
    """Where one span holds another, the inner one is taken."""
    limit = len(code)
    for start, end in sorted(spans, reverse=True):
        if end <= limit:
            code, limit = code[:start] + _expression(code[start:end]) + code[end:], start
    return code


def _returned_bools(code: str) -> Iterator[Span]:
    tokens = cpp.tokens(code)
    words = [token[0] for token in tokens]
    for at in (at for at in range(len(words) - 2) if (words[at], words[at + 2]) == ("bool", "(")):
        body = next((i for i in range(at, len(words)) if words[i] in ("{", ";")), len(words) - 1)
        begins = max((i for i in range(at) if words[i] in ("{", "}", ";")), default=0)
        if words[body] == "{" and _RUNS_ELSEWHERE.isdisjoint(words[begins:at]):
            for inner in range(body, _closing(words, body + 1, "}")):
                if words[inner] == "return":
                    yield tokens[inner].end(), tokens[_closing(words, inner, ";")].start()


def _closing(words: list[str], start: int, mark: str) -> int:
    """Where that mark next stands outside all brackets."""
    depth = 0
    for at in range(start, len(words)):
        if depth == 0 and words[at] == mark:
            return at
        depth += (words[at] in ("(", "[", "{")) - (words[at] in (")", "]", "}"))
    return len(words) - 1


def _expression(text: str) -> str:
    pieces = _chain(text)
    if len(pieces) > 1:
        return "".join(piece if at % 2 else _term(piece) for at, piece in enumerate(pieces))
    if pieces and _MAY_COMPARE.search(_outline(text)):
        return f" probe::plain({_term(text)})"
    return _with_its_check(text)


def _chain(text: str) -> list[str]:
    """Its terms, with the && or || between them. Empty if it is no such chain."""
    pieces, start = [], 0
    for shape in _CONNECTIVE.split(_outline(text)):
        if not _CONNECTIVE.fullmatch(shape) and _BINDS_LOOSER.search(shape):
            return []
        pieces.append(text[start : (start := start + len(shape))])
    return pieces


def _term(text: str) -> str:
    quoted = json.dumps(" ".join(text.split()), ensure_ascii=False)
    captured = f"({text})" if _STARTS_WITH_NULL.match(text) else _with_its_check(text)
    return f" probe::Term{{{quoted}}} <= {captured}"


def _with_its_check(text: str) -> str:
    """In `(guard || check)` both are false at a failure, but only the check says what is wrong."""
    if not _IN_BRACKETS.fullmatch(_outline(text)):
        return text
    start, end = text.index("(") + 1, text.rindex(")")
    inner = _chain(text[start:end])
    if "||" not in inner:
        return text
    check = inner[len(inner) - inner[::-1].index("||") :]
    return _rewritten(text, [(end - len("".join(check)), end)])


def _outline(text: str) -> str:
    """The text at its full length, with all but its outermost names and operators blanked out."""
    outline, depth = [" "] * len(text), 0
    for token in cpp.tokens(text):
        depth -= token[0] in (")", "]", "}")
        keeps = depth == 0 and (len(token[0]) == 1 or token["name"])
        outline[token.start() : token.end()] = token[0] if keeps else "_" * len(token[0])
        depth += token[0] in ("(", "[", "{")
    return "".join(outline)
