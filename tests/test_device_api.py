"""The snapshots of the device API, and what the published runs say of its names."""

import pytest

from conformance.api.device import snapshots
from conformance.api.device.model import is_device_area
from conformance.corpus.departures import shipped_departures
from conformance.results.load import load_run
from conformance.results.references import reference_runs
from conformance.results.review import review
from conformance.results.score import confirmed_cases
from conformance.support.data_files import PUBLISHED_RUNS
from tests.harness import published


def overloads(name):
    return {one.parameters: one for one in snapshots.names()[name].overloads}


def test_800_names_have_a_case_for_each_overload(corpus):
    names = snapshots.names().values()
    assert len(names) >= 800
    wanted = {f"{name.name}/{one.case_name}" for name in names for one in name.overloads}
    assert wanted <= corpus.cases.keys()


def test_650_names_have_an_effect_case_that_a_reference_passes(corpus):
    runs = [review(load_run(path), corpus).current for path in reference_runs()]
    passed = (corpus.cases[one] for one in confirmed_cases(runs) if one in corpus.cases)
    assert len({case.function for case in passed if case.effects} & snapshots.names().keys()) >= 650


def test_an_overload_knows_its_header_and_its_macro():
    assert overloads("__hadd")["int", "int"].header == ""
    assert overloads("__hadd")["__half", "__half"].header == "hip/hip_fp16.h"
    assert overloads("__fadd_rz")["float", "float"].macro == "OCML_BASIC_ROUNDED_OPERATIONS"


def test_internals_are_left_out_and_the_rest_is_marked():
    names = snapshots.names()
    assert not [name for name in names if name.startswith(("__ocml", "__ockl", "__builtin"))]
    assert names["sinf"].documented and not names["__mbcnt_lo"].documented
    assert snapshots.is_amds_alone("__mbcnt_lo") and not snapshots.is_amds_alone("sinf")


def test_nothing_that_cuda_has_is_called_amds_alone():
    run = load_run(PUBLISHED_RUNS / "cuda-7.13-h100.json")
    running = {result.id for result in run.results if result.verdict == "pass"}
    assert not [
        f"{name.name}/{one.case_name}"
        for name in snapshots.names().values()
        for one in name.overloads
        if snapshots.why_amds_alone(name.name, one) and f"{name.name}/{one.case_name}" in running
    ]


def test_each_departure_names_cases_of_the_device_api(corpus):
    departures = shipped_departures()
    groups = (*departures.documented, *departures.stand_in, *departures.unspecified)
    named = [one for group in groups for one in group.cases]
    assert len(named) == len(set(named))
    assert not [one for one in named if not is_device_area(corpus.cases[one].area)]


@pytest.mark.parametrize(
    ("case_id", "verdict"),
    [
        ("assert/writes-to-standard-error", "fail"),
        ("hip_bf16.h/links-from-two-files", "build-error"),
        ("__clz/matches-the-host", "fail"),
        ("relocatable-device-code/reaches-a-function/static-library", "fail"),
        ("__shared__/is-one-block-through-callees", "build-error"),
        ("__float2int_rn/rounds-as-named", "unlinked"),
        ("__shfl/leaves-its-segment/int", "fail"),
    ],
)
def test_a_fault_that_users_of_chipstar_met_has_a_case(corpus, case_id, verdict):
    run = published("chipstar-pocl", corpus)
    assert [result.verdict for result in run.results if result.id == case_id] == [verdict]


def test_coverage_names_the_device_names_that_have_no_effect_case(harness):
    said = harness.command("coverage", "--verbose").stdout
    assert "untested: texCubemap: only its presence is asked" in said
    assert "untested: sinf:" not in said
