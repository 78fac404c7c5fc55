"""Expands a `[[case]]` into the members of its family, with Jinja."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from conformance.corpus import conditions, numbers
from conformance.corpus.axes import SUBJECT, Row, Tables, axes
from conformance.support import files
from conformance.support.data_files import TABLES
from conformance.support.errors import UserError, suggestion

_TEMPLATES = TABLES / "templates"
MOST_FAMILY_MEMBERS = 10_000

_JINJA = SandboxedEnvironment(
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: str(value).lower() if isinstance(value, bool) else value,
)
_WHOLE_PARAMETER = re.compile(r"\{\{\s*[\w.]+\s*\}\}")
_LONE_EXPRESSION = re.compile(r"\{\{((?:(?!\}\}).)+)\}\}")
_TEXT_KEYS = {"name", "function", "claim", "source", "code", "globals"}


def members(
    table: dict[str, Any], function: str, tables: Tables, place: str
) -> Iterator[dict[str, Any]]:
    """`function` is the subject unless the case or one of its rows has its own."""
    template_name = table.get("template")
    template = _template_file(template_name, place)
    table = _on_its_template(table, template, place)
    if "each" not in table:
        yield {"function": function} | table
        return
    named = {**template.get("table", {}), **tables}
    crossed = itertools.product(*axes(table.pop("each"), named, place))
    for count, rows in enumerate(crossed, start=1):
        if count > MOST_FAMILY_MEMBERS:
            raise UserError(f"{place}: more than {MOST_FAMILY_MEMBERS} members", "split it")
        parameters = _parameters(rows, template.get("let", {}))
        subject = parameters.get(SUBJECT, parameters.get("function", function))
        try:
            member = _member({"function": subject} | table, parameters, template_name)
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise UserError(
                f"{place}: {error}", "correct the template, or add the parameter to 'each'"
            ) from None
        if member is None:
            continue
        drawn = {k: v for row in rows for k, v in row.get(conditions.DRAWN, {}).items()}
        if drawn and isinstance(own := member.get("conditions", {}), dict):
            member["conditions"] = own | drawn
        variants = [str(row["name"]) for row in rows if "name" in row]
        if isinstance(member.get("name"), str):
            member["name"] = "/".join([member["name"], *variants])
        yield member


def _template_file(name: object, place: str) -> dict[str, Any]:
    if name is None:
        return {}
    known = [path.stem for path in _TEMPLATES.glob("*.toml")]
    if name not in known:
        raise UserError(f"{place}: unknown template {name!r:.60}", suggestion(str(name), known))
    return files.parse_toml(_TEMPLATES / f"{name}.toml")


def _on_its_template(table: dict[str, Any], template: dict[str, Any], place: str) -> dict[str, Any]:
    """The case's own keys win. Its `let` comes first, so that the template's can build on it."""
    own = {key: value for key, value in table.items() if key != "template"}
    own_let = files.convert(own.get("let", {}), dict[str, Any], place)
    if not template:
        return own
    supplied = {key: value for key, value in template.items() if key != "table"}
    rest = {key: value for key, value in template["let"].items() if key not in own_let}
    return {"each": [{}]} | supplied | own | {"let": own_let | rest}


def _parameters(rows: tuple[Row, ...], of_the_template: Collection[str]) -> dict[str, Any]:
    """A named table's row is one parameter, but it sets those of the template too."""
    given = {key: value for row in rows for key, value in row.items()}
    named = (value for value in given.values() if isinstance(value, dict))
    return {key: row[key] for row in named for key in row if key in of_the_template} | given


def _member(
    table: dict[str, Any], given: dict[str, Any], template_name: str | None
) -> dict[str, Any] | None:
    """None if `only_if` leaves it out."""
    parameters = {"function": _fill(table["function"], given, keep_type=False)} | given
    for name, value in table.get("let", {}).items():
        if name not in parameters:
            parameters[name] = _worked_out(value, parameters)
    if not _worked_out(table.get("only_if", True), parameters):
        return None
    if template_name == numbers.TEMPLATE:
        parameters |= numbers.placeholders(parameters)
    member = {
        key: _fill(value, parameters, keep_type=key not in _TEXT_KEYS)
        for key, value in table.items()
        if key not in ("let", "only_if")
    }
    if member.get("basis") == "unspecified" != table["basis"]:
        member.pop("expect", None)
    return member


def _fill(value: Any, parameters: dict[str, Any], keep_type: bool) -> Any:
    if isinstance(value, dict):
        return {key: _fill(item, parameters, keep_type) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, parameters, keep_type) for item in value]
    if not isinstance(value, str) or ("{{" not in value and "{%" not in value):
        return value
    if keep_type and _WHOLE_PARAMETER.fullmatch(value):
        return _worked_out(value, parameters)
    return _template(value)(parameters)


def _worked_out(value: Any, parameters: dict[str, Any]) -> Any:
    """A lone expression keeps its type, whatever it is made of."""
    lone = _LONE_EXPRESSION.fullmatch(value) if isinstance(value, str) else None
    if lone is None:
        return _fill(value, parameters, keep_type=True)
    found = _expression(lone[1])(parameters)
    return str(found) if isinstance(found, jinja2.Undefined) else found  # Which raises.


@lru_cache(maxsize=256)
def _expression(text: str) -> Callable[[dict[str, Any]], Any]:
    return _JINJA.compile_expression(text, undefined_to_none=False)


@lru_cache(maxsize=256)
def _template(text: str) -> Callable[[dict[str, Any]], str]:
    return _JINJA.from_string(text).render
