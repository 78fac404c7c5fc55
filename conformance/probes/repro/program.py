"""Renders a case as a program that judges itself, and carries only what it uses."""

from collections.abc import Mapping, Sequence

from conformance.corpus import cpp
from conformance.corpus.model import Case, Helper
from conformance.probes.comparisons import helper_with_values, with_values
from conformance.probes.repro.conditions import expected_of
from conformance.probes.repro.pruning import pruned
from conformance.support.data_files import PACKAGE
from conformance.support.templates import environment

_LEAST_SECONDS = 60
"""Far more than a run allows, since a driver's cache of kernels may be cold."""
_OF_THE_SHORT_FORM = {"Term", "plain", "peer_arguments", "peer_gone"}


def program(case: Case, helpers: Mapping[str, Helper], commands: Sequence[str]) -> str:
    own = f"{with_values(case.globals)}\n{with_values(case.code)}"
    used = pruned([helper_with_values(helpers[name].code) for name in case.helpers], own)
    code = "\n".join([own, *used])
    names, expected = cpp.names(code), expected_of(case)
    template = environment(PACKAGE / "probes" / "templates").get_template("repro.cpp.j2")
    return template.render(
        case=case,
        commands=commands,
        includes=dict.fromkeys(helpers[name].includes for name in case.helpers),
        helpers=[text for text in used if text],
        names=names,
        values=_values_header(code),
        expected=expected,
        has_text=any(
            name not in expected or '"' in expected[name].condition for name in case.observes
        ),
        # A second process makes some of the observations, and judges them itself.
        awaited=[] if "peer_arguments" in names else list(case.expect),
        seconds=int(max(_LEAST_SECONDS, 2 * (case.seconds or 0))),
        with_values=with_values,
    )


def _values_header(code: str) -> str:
    """The part of `probe_values.h` that the code needs, if the short form will not do."""
    words = [token[0] for token in cpp.tokens(code)]
    called = {words[at + 3] for at, word in enumerate(words[:-3]) if word == "probe"}
    if called <= _OF_THE_SHORT_FORM:
        return ""
    header = (PACKAGE / "probes" / "sources" / "probe_values.h").read_text("utf-8")
    body = header.partition("namespace probe {")[2].rpartition("}  // namespace probe")[0]
    return pruned([body], f"{code} agreed Difference")[0]
