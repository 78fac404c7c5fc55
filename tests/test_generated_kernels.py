"""`explore --kernels`."""

import random

import pytest

from conformance.support.cache import Cache
from conformance.tools.kernels.grammar import drawn, grammar, source_of
from conformance.tools.kernels.oracle import checksums
from conformance.tools.kernels.reduction import reduced
from tests.harness import threaded_shim


def kernels(count, banned=()):
    chance = random.Random(1)
    return [drawn(chance, size, banned) for size in (8, 16, 30, 50) * (count // 4)]


@pytest.mark.slow
def test_every_production_is_drawn_and_none_has_undefined_behaviour(shared_cache):
    sample = kernels(80)
    used = {node.production for kernel in sample for node in kernel}
    assert all(used.issuperset(own) for own in grammar().productions.values())
    sources = list(map(source_of, sample))
    checked = ["-O1", "-fsanitize=undefined", "-fno-sanitize-recover", "-Werror=init-self"]
    plain = checksums(sources, Cache())
    assert checksums(sources, Cache(), checked) == plain and len(set(plain)) > 70


def test_a_banned_production_is_left_out():
    assert any("goto" in kernel.features for kernel in kernels(40))
    assert not any("goto" in kernel.features for kernel in kernels(40, banned={"goto"}))


def test_a_kernel_is_reduced_to_what_its_fault_needs_in_few_builds():
    kernel = max((k for k in kernels(40) if "goto" in k.features), key=lambda k: k.size)
    tried = []

    def still_fail(candidates):
        tried.extend(candidates)
        return ["goto" in one.features for one in candidates]

    assert len(kernel.features) > 10
    assert reduced(kernel, still_fail, 1, lambda: True).features == ["goto"]
    assert len(tried) < 40


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["", "counts-one-more"])
def test_a_fault_is_found_reduced_and_written_as_a_case_and_a_program(harness, fault):
    shim, env = threaded_shim(harness), {"KERNEL_FAULT": fault}
    options = ["--kernels", f"--shim={shim}", "--seed=1", "--programs=8", "--optimise=0"]
    finished = harness.command("explore", *options, env=env)
    assert finished.status == bool(fault), finished.text
    if not fault:
        assert "0 findings in 8 kernels" in finished.stdout
        return
    (program,) = (harness.folder / "explored").glob("*.cpp")
    assert "A kernel with bit-count gives" in program.read_text()
    chosen = ["--cases=explored/cases", "--case=generated-kernels", "--optimise=0"]
    assert set(harness.suite(*chosen, shim=shim, env=env).verdicts.values()) == {"fail"}
    assert set(harness.suite(*chosen, shim=shim).verdicts.values()) == {"pass"}


def test_a_shim_without_kernels_is_refused(harness):
    assert harness.command("explore", "--kernels", "--shim=builtin").refused("runs no kernels")
