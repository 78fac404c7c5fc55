"""Reads one case file, and expands its families with Jinja."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from msgspec import Struct
from msgspec.structs import replace

from conformance import files
from conformance.corpus import capabilities, conditions, cpp
from conformance.corpus.derive import derive
from conformance.corpus.model import CASE_FORMAT, Bounds, Case, Written
from conformance.corpus.places import case_texts
from conformance.errors import UserError, suggestion

MOST_FAMILY_MEMBERS = 10_000

_JINJA = SandboxedEnvironment(
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: str(value).lower() if isinstance(value, bool) else value,
)
_WHOLE_PARAMETER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_TEXT_KEYS = {"name", "function", "claim", "source", "code", "globals"}


class _CaseFile(Struct, forbid_unknown_fields=True):
    case: list[dict[str, Any]]
    format: int = CASE_FORMAT
    own_unit: bool = False


def read_cases(
    path: Path, shown_as: PurePosixPath, helpers: Mapping[str, frozenset[str]], named: str = ""
) -> list[Case]:
    """Failures give `named` as the file. It holds no more of the path than a run may publish."""
    document = files.read_toml(path, _CaseFile, CASE_FORMAT)
    text = files.read_text(path, files.MOST_TOML_BYTES)
    texts = case_texts(named or str(shown_as), text, len(document.case))
    cases = []
    for number, (table, own) in enumerate(zip(document.case, texts, strict=True), start=1):
        place = f"{path}:{own.first_line}: case {table.get('name', number)!r:.80}"
        for member in _members({"function": path.stem} | table, place):
            case = derive(
                files.convert(member, Written, place), shown_as, document.own_unit, helpers
            )
            _check(case, place)
            cases.append(replace(case, place=own.place(case.observes, case.calls)))
    return cases


def _members(table: dict[str, Any], place: str) -> Iterator[dict[str, Any]]:
    if "each" not in table:
        yield table
        return
    axes = _axes(table.pop("each"), place)
    for count, rows in enumerate(itertools.product(*axes), start=1):
        if count > MOST_FAMILY_MEMBERS:
            raise UserError(f"{place}: more than {MOST_FAMILY_MEMBERS} members", "split it")
        parameters = {key: value for row in rows for key, value in row.items()}
        try:
            member = {
                key: _fill(value, parameters, keep_type=key not in _TEXT_KEYS)
                for key, value in table.items()
            }
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise UserError(
                f"{place}: {error}", "correct the template, or add the parameter to 'each'"
            ) from None
        drawn = {k: v for row in rows for k, v in row.get(conditions.DRAWN, {}).items()}
        if drawn and isinstance(member.setdefault("conditions", {}), dict):
            member["conditions"] |= drawn
        variants = [str(row["name"]) for row in rows if "name" in row]
        if isinstance(member.get("name"), str):
            member["name"] = "/".join([member["name"], *variants])
        yield member


def _axes(each: Any, place: str) -> list[list[dict[str, Any]]]:
    """`each` is one list of tables, or several whose every combination is a member.

    The name of a condition stands for its table.
    """
    is_product = isinstance(each, list) and each and isinstance(each[0], list | str)
    given = files.convert(each if is_product else [each], list[list[dict[str, Any]] | str], place)
    axes = [conditions.axis(one, place) if isinstance(one, str) else one for one in given]
    if not all(axes):
        raise UserError(f"{place}: 'each' has an empty list", "add a member, or remove it")
    return axes


def _fill(value: Any, parameters: dict[str, Any], keep_type: bool) -> Any:
    if isinstance(value, dict):
        return {key: _fill(item, parameters, keep_type) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, parameters, keep_type) for item in value]
    if not isinstance(value, str) or ("{{" not in value and "{%" not in value):
        return value
    whole = _WHOLE_PARAMETER.fullmatch(value)
    if keep_type and whole and whole[1] in parameters:
        return parameters[whole[1]]
    return _template(value)(parameters)


@lru_cache(maxsize=64)
def _template(text: str) -> Callable[[dict[str, Any]], str]:
    return _JINJA.from_string(text).render


def _check(case: Case, place: str) -> None:
    """Faults that would give a false verdict. The linter has the rest."""
    if not (cpp.is_balanced(case.code) and cpp.is_balanced(case.globals)):
        raise UserError(f"{place}: its brackets do not balance", "close every ( [ and {")
    if case.name == "links":
        raise UserError(f"{place}: the name 'links' is taken by the presence probe", "rename it")
    conditions.check(case.conditions, place)
    for name in (name for name in case.requires if name not in capabilities.every()):
        raise UserError(f"{place}: requires {name!r:.60}", suggestion(name, capabilities.every()))
    if case.standalone:
        return
    if not case.expect and case.basis != "unspecified":
        raise UserError(f"{place}: expects nothing", "add 'expect', or make it unspecified")
    if Bounds() in case.expect.values():
        raise UserError(f"{place}: an empty expectation", "give it 'min', 'max' or 'not'")
    for name in case.expect:
        if name not in case.observes:
            fix = suggestion(name, case.observes) if case.observes else f"add OBSERVE({name}, ...)"
            raise UserError(f"{place}: expects '{name}' but never observes it", fix)
    for name in {name for old in case.before.values() for name in old} - set(case.expect):
        raise UserError(f"{place}: 'before' names '{name}'", suggestion(name, case.expect))
