"""Rewrites comparisons so that the probe remembers their values. Their results stay the same."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.corpus import cpp

_RELATIONS = {
    "==": ("equal_to", ""),
    "!=": ("not_equal_to", "anything but "),
    "<": ("less", "less than "),
    ">": ("greater", "more than "),
    "<=": ("less_equal", "at most "),
    ">=": ("greater_equal", "at least "),
}
# Only spaces tell these from a template's brackets and from references.
_RELATION = re.compile(r"==|!=|(?<=\s)[<>]=?(?=\s)")
_CONNECTIVE = re.compile(r"(?<=\s)(?:&&|\|\|)(?=\s)")
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)<[\w\s:,*&]*>")
_BINDS_LOOSER = re.compile(r"[?,|^]|[\w)]\s*&|(?<![=!<>])=(?!=)|<<=|>>=|\b(?:and|or|throw)\b")
_IN_BRACKETS = re.compile(r"\s*\([_\s]*\)\s*")
_NULL = ("0", "NULL")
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
    outline = _outline(text)
    if not _is_a_chain_of_terms(outline):
        return text
    cuts = [0, *(at for found in _CONNECTIVE.finditer(outline) for at in found.span()), len(text)]
    pieces = [(text[a:b], outline[a:b]) for a, b in pairwise(cuts)]
    return "".join(
        piece if index % 2 else _term(piece, shape, is_alone=len(pieces) == 1)
        for index, (piece, shape) in enumerate(pieces)
    )


def _is_a_chain_of_terms(outline: str) -> bool:
    return not _BINDS_LOOSER.search(_CONNECTIVE.sub("##", outline))


def _term(text: str, outline: str, is_alone: bool) -> str:
    quoted = json.dumps(" ".join(text.split()), ensure_ascii=False)
    relations = list(_RELATION.finditer(outline))
    if len(relations) == 1:
        got, expected = text[: relations[0].start()], text[relations[0].end() :]
        name, words = _RELATIONS[relations[0][0]]
        if got.strip() not in _NULL:
            if expected.strip() in _NULL and "equal_to" in name:
                expected = expected.replace(expected.strip(), "probe::Zero{}")
            return f' probe::compared<std::{name}<>>({quoted}, "{words}",{got},{expected}) '
    if check := _guarded_check(text, outline):
        text = _rewritten(text, [check])
    return text if is_alone else f" probe::term({quoted}, static_cast<bool>({text})) "


def _guarded_check(text: str, outline: str) -> Span | None:
    """In `(guard || check)` both are false at a failure, but only the check says what is wrong."""
    if not _IN_BRACKETS.fullmatch(outline):
        return None
    start, end = text.index("(") + 1, text.rindex(")")
    inner = _outline(text[start:end])
    if "||" not in inner or not _is_a_chain_of_terms(inner):
        return None
    return start + inner.rindex("||") + len("||"), end


def _outline(text: str) -> str:
    """The text at its full length, with all but its outermost operators blanked out."""
    outline, depth = [" "] * len(text), 0
    for token in cpp.tokens(text):
        depth -= token[0] in (")", "]", "}")
        is_operator = len(token[0]) == 1 and depth == 0
        keeps = is_operator or (token["name"] and depth == 0)
        outline[token.start() : token.end()] = token[0] if keeps else "_" * len(token[0])
        depth += token[0] in ("(", "[", "{")
    shape, count = "".join(outline), 1
    while count:
        shape, count = _TEMPLATE_ARGUMENTS.subn(lambda found: "_" * len(found[0]), shape)
    return shape
