"""Reads one case file."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.corpus import capabilities, conditions, cpp
from conformance.corpus.builds import in_every_build
from conformance.corpus.derive import derive
from conformance.corpus.families import members
from conformance.corpus.model import CASE_FORMAT, Bounds, Case, Written
from conformance.corpus.places import case_texts
from conformance.support import files
from conformance.support.errors import UserError, suggestion


class _CaseFile(Struct, forbid_unknown_fields=True):
    case: list[dict[str, Any]]
    format: int = CASE_FORMAT
    own_unit: bool = False
    every_build: bool = False
    table: dict[str, list[dict[str, Any]]] = {}


def read_cases(
    path: Path, shown_as: PurePosixPath, helpers: Mapping[str, frozenset[str]], named: str = ""
) -> list[Case]:
    """Failures give `named` as the file. It holds no more of the path than a run may publish."""
    document = files.read_toml(path, _CaseFile, CASE_FORMAT)
    text = files.read_text(path, files.MOST_TOML_BYTES)
    texts = case_texts(named or str(shown_as), text, len(document.case))
    cases: list[Case] = []
    for number, (table, own) in enumerate(zip(document.case, texts, strict=True), start=1):
        place = f"{path}:{own.first_line}: case {table.get('name', number)!r:.80}"
        for member in members(table, path.stem, document.table, place):
            case = derive(
                files.convert(member, Written, place), shown_as, document.own_unit, helpers
            )
            _check(case, place)
            case = replace(case, place=own.place(case))
            cases += in_every_build(case) if document.every_build and case.has_kernels else [case]
    return cases


def _check(case: Case, place: str) -> None:
    """Faults that would give a false verdict. The linter has the rest."""
    if not (cpp.is_balanced(case.code) and cpp.is_balanced(case.globals)):
        raise UserError(f"{place}: its brackets do not balance", "close every ( [ and {")
    if case.name == "links":
        raise UserError(f"{place}: the name 'links' is taken by the presence probe", "rename it")
    if case.linked_as != "objects" and not case.parts:
        raise UserError(f"{place}: 'linked_as' has nothing to link", "add 'parts', or remove it")
    if case.standalone and (case.builds_alone or case.defines):
        raise UserError(
            f"{place}: a standalone case is one whole file",
            "remove 'parts', 'relocatable', 'file_scope' and 'defines'",
        )
    conditions.check(case.conditions, place)
    for name in (name for name in case.requires if name not in capabilities.every()):
        raise UserError(f"{place}: requires {name!r:.60}", suggestion(name, capabilities.every()))
    if case.standalone:
        return
    if not case.expect and case.basis != "unspecified":
        raise UserError(f"{place}: expects nothing", "add 'expect', or make it unspecified")
    if Bounds() in case.expect.values():
        raise UserError(f"{place}: an empty expectation", "give it 'min', 'max' or 'not'")
    for name in (*case.expect, *case.reports):
        if name not in case.observes:
            fix = suggestion(name, case.observes) if case.observes else f"add OBSERVE({name}, ...)"
            raise UserError(f"{place}: expects '{name}' but never observes it", fix)
    for name in {name for old in case.before.values() for name in old} - set(case.expect):
        raise UserError(f"{place}: 'before' names '{name}'", suggestion(name, case.expect))
