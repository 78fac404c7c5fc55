"""Renders probes. Each piece of one has a `#line` label, so that an error names its piece."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from conformance.api import snapshots
from conformance.api.model import RTC_HEADER, Function
from conformance.corpus.effects import LAST_ERROR_FUNCTIONS
from conformance.corpus.model import Case, Helper
from conformance.probes.alterations import alterations, value_tests
from conformance.probes.announce import announced
from conformance.probes.comparisons import helper_with_values, with_values
from conformance.probes.planting import with_wrong_result
from conformance.support.data_files import PACKAGE
from conformance.support.templates import environment

_TEMPLATES = environment(PACKAGE / "probes" / "templates")


def unit(
    cases: Sequence[Case],
    helpers: Mapping[str, Helper],
    can_clear_errors: bool,
    can_peek: bool = False,
    altered: Sequence[Function] = (),
    plants: bool = False,
) -> str:
    """`altered` has the shim's own signatures of the functions whose arguments may be altered.

    With `plants`, each case's own function gives its kernels a wrong result.
    """
    if plants:
        cases = [replace(case, globals=with_wrong_result(case)) for case in cases]
    api = snapshots.functions()
    headers = sorted({header for case in cases for header in case.headers})
    return _render(
        "unit.cpp.j2",
        cases=cases,
        helpers={name: helpers[name] for case in cases for name in case.helpers},
        headers=headers,
        plants=plants,
        uses_rtc=RTC_HEADER in headers,
        can_clear_errors=can_clear_errors,
        can_peek=can_peek,
        last_error_functions=LAST_ERROR_FUNCTIONS,
        wrappers=[(f.name, f, alterations(api[f.name]), value_tests(api[f.name])) for f in altered],
        announced=partial(announced, altered={function.name for function in altered}),
    )


def declarations(functions: Iterable[str], constants: Iterable[str], has_rtc: bool) -> str:
    return _render("declared.cpp.j2", functions=functions, constants=constants, has_rtc=has_rtc)


def macros(names: Iterable[str]) -> str:
    return _render("macros.cpp.j2", names=names)


def links(calls: Iterable[tuple[Function, str]], has_rtc: bool) -> str:
    """Each function with the form of reference to make."""
    return _render("links.cpp.j2", calls=calls, has_rtc=has_rtc)


def link_reproducer(function: Function, command: str) -> str:
    version = snapshots.newest().version
    return _render("link_repro.cpp.j2", function=function, command=command, version=version)


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(
        values, with_values=with_values, helper_with_values=helper_with_values
    )
