"""Measures the figures of docs/measurements.md. `python -m benchmarks --help` lists the parts."""

import os
import shlex
import statistics
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from benchmarks.compiling import seconds_by_unit
from benchmarks.copies import write_copies
from benchmarks.measure import Measured, caches_in, measure, seconds_of
from benchmarks.page import page_of, seconds_to_open_and_search
from benchmarks.peer import run_peer
from benchmarks.plain import plain_way
from benchmarks.planted import first_finding, planted_faults, planting_library
from benchmarks.quick import cases_by_reason, choose
from benchmarks.usage import users_by_name
from conformance.api import snapshots
from conformance.corpus.load import load_corpus
from conformance.results.load import load_run, published_runs
from conformance.results.review import review
from conformance.results.runfile import read_run
from conformance.run.flags import Flags, declare, of_a_run, value
from conformance.run.options import CORES, Options
from conformance.run.session import open_builder, open_session
from conformance.support.cache import Cache


def shim(shim: str, shim_root: Path | None, shard: str, sample: int, keep: Path | None) -> None:
    """The full corpus and --quick, cold and warm, against the plain way."""
    chosen = [*_choosing(shim, shim_root), *_only(shard)]
    with tempfile.TemporaryDirectory() as name:
        folder = (keep or Path(name, "main")).absolute()
        folder.mkdir()
        cold = measure("run", *chosen, "--results=cold.json", folder=folder)
        measure("baseline", "cold.json", folder=folder)
        gated = [*chosen, "--baseline=baseline.toml"]
        warm = measure("run", *gated, "--results=warm.json", folder=folder)
        quick_warm = measure("run", *gated, "--quick", "--results=quick.json", folder=folder)
        quick_cold = measure("run", *chosen, "--quick", folder=Path(name, "quick"))
        ran = [r.id for r in read_run(folder / "cold.json").results if r.observed or r.trace]
        os.environ.update(caches_in(Path(name, "plain")))
        plain = plain_way(Options(shim=shim, shim_root=shim_root), ran, sample)
    print(f"{shim}, {CORES} cores, {len(ran)} cases that run")
    print(
        f"plain way: {plain.seconds:.0f} s (compile {plain.compile_seconds:.0f} s,"
        f" run {plain.run_seconds:.0f} s), from a sample of {plain.sample}"
    )
    _report("cold", cold, f"{plain.seconds / cold.seconds:.1f} times faster")
    _report("warm, with its baseline", warm, f"{plain.seconds / warm.seconds:.1f} times faster")
    _report("--quick, cold", quick_cold, f"{quick_cold.seconds / cold.seconds:.0%} of a full run")
    _report("--quick, warm", quick_warm, f"{quick_warm.seconds / warm.seconds:.0%} of a full run")


def peer(shim: str, shim_root: Path | None, programs: list[Path]) -> None:
    """IREE's hip-cts, against this suite's cases of the functions that its tests name."""
    with open_session(Options(shim=shim, shim_root=shim_root)) as session:
        theirs = run_peer([path.absolute() for path in programs], session, snapshots.functions())
    functions = {test.function for test in theirs.tests}
    run = ["run", *_choosing(shim, shim_root), "--results=run.json"]
    run += [f"--case={function}" for function in functions]
    with tempfile.TemporaryDirectory() as name:
        cold, warm = (measure(*run, folder=Path(name)) for _ in range(2))
        results = read_run(Path(name, "run.json")).results
    faulty = {r.function for r in results if r.is_fault and not r.blocked_by}
    print(f"{len(functions)} functions")
    print(f"hip-cts, built already: {len(theirs.tests)} tests in {theirs.seconds:.1f} s")
    _report(f"this suite, {len(results)} results, cold", cold)
    _report("the same, warm", warm)
    print(f"functions with a fault: {len(theirs.faulty_functions)} there, {len(faulty)} here")
    print("only there:", *sorted(theirs.faulty_functions - faulty))


def units(shim: str, shim_root: Path | None, top: int) -> None:
    """The units that take the largest shares of a cold build."""
    corpus, options = load_corpus(cache=Cache()), Options(shim=shim, shim_root=shim_root)
    with tempfile.TemporaryDirectory() as name:
        builder = open_builder(options, corpus, Cache(Path(name)), lambda _: None)
        seconds = seconds_by_unit(builder, options.jobs)
    total = sum(seconds.values())
    print(f"{len(seconds)} units: {total:.0f} s, spread over {options.jobs} jobs")
    for unit in sorted(seconds, key=seconds.__getitem__, reverse=True)[:top]:
        print(f"{unit}: {seconds[unit]:.0f} s ({seconds[unit] / total:.1%})")


def bundle(folder: Path, shard: str) -> None:
    """A bundle as usual, against --isolate. A shard narrows only the latter."""
    answers = []
    with tempfile.TemporaryDirectory() as name:
        starts = Path(name, "starts")
        counting = shlex.join(["sh", "-c", 'echo >> "$0"; exec "$@"', str(starts)])
        run = ["run", f"--bundle={folder.absolute()}", "--results=run.json"]
        for way in ([], ["--isolate", *_only(shard)]):
            starts.write_text("")
            found = measure(*run, f"--launcher={counting}", *way, folder=Path(name))
            _report(" ".join(way) or "as usual", found, f"{starts.stat().st_size} processes")
            results = read_run(Path(name, "run.json")).results
            answers.append({result.id: result.outcome for result in results})
    usual, isolated = answers
    differing = [case_id for case_id, outcome in isolated.items() if outcome != usual[case_id]]
    print(f"{len(differing)} of {len(isolated)} results differ")
    for case_id in differing:
        print(f"{case_id}: {usual[case_id]}, but alone {isolated[case_id]}")


def harness() -> None:
    """The harness's own cost on the builtin shim, with the corpus and with ten times as much."""
    run = ["run", "--shim=builtin", "--results=run.json", "--junitxml=junit.xml"]
    with tempfile.TemporaryDirectory() as name:
        once, tenfold = Path(name, "once"), Path(name, "tenfold")
        write_copies(load_corpus(), Path(name, "cases"), times=10)
        more = f"--cases={name}/cases"
        for state in ("cold", "warm"):
            small, large = measure(*run, folder=once), measure(*run, more, folder=tenfold)
            ratios = f"{large.seconds / small.seconds:.1f} times the time"
            ratios += f", {large.megabytes / small.megabytes:.1f} times the memory"
            _report(f"the corpus, {state}", small)
            _report(f"ten times the corpus, {state}", large, ratios)
        few, many = (len(read_run(folder / "run.json").results) for folder in (once, tenfold))
        print(f"{few} results against {many}")


def one_case() -> None:
    """One case of the builtin shim by -k, against an empty test."""
    with tempfile.TemporaryDirectory() as name:
        once = Path(name)
        (once / "test_empty.py").write_text("def test_nothing():\n    pass\n")
        one = ["--pyargs", "conformance", "--shim=builtin", "-k", "hipMalloc/oversized-request"]
        empty, single = (
            statistics.median(measure(*a, folder=once, module="pytest").seconds for _ in range(7))
            for a in (["test_empty.py"], one)
        )
    print(f"one case: {single:.2f} s, {single / empty:.1f} times an empty pytest ({empty:.2f} s)")


def trace(program: list[str], repeat: int) -> None:
    """A program alone and under `trace`, in turns. Put -- before it."""
    with tempfile.TemporaryDirectory() as name:
        tracer = [sys.executable, "-m", "conformance", "trace", f"--out={name}/p.toml", "--"]
        seconds_of([*tracer, *program])  # It fills our cache and the driver's.
        pairs = [(seconds_of(program), seconds_of([*tracer, *program])) for _ in range(repeat)]
    alone, traced = map(statistics.median, zip(*pairs, strict=True))
    print(f"alone: {alone:.2f} s; traced: {traced:.2f} s ({traced / alone - 1:+.1%})")


def planted(seed: int, seconds: int) -> None:
    """How soon `explore` finds each fault that is planted over the builtin model."""
    with tempfile.TemporaryDirectory() as name:
        library = planting_library(Path(name))
        for fault in planted_faults():
            taken, line = first_finding(fault, library, seed, seconds)
            print(f"{fault}: {taken:.0f} s: {line or 'not found'}", flush=True)


def page(runs: int) -> None:
    """The page in headless Chromium: to its first rows, and to those of a first search."""
    with tempfile.TemporaryDirectory() as name:
        path = page_of(runs, Path(name))
        opening, searching = seconds_to_open_and_search(path)
        size = path.stat().st_size / 1e6
    print(f"{runs} runs, {size:.1f} MB: opens in {opening:.2f} s, searches in {searching:.2f} s")


def _choosing(shim: str, root: Path | None) -> list[str]:
    return [f"--shim={shim}", *([f"--shim-root={root.absolute()}"] if root else [])]


def _only(shard: str) -> list[str]:
    return [f"--shard={shard}"] if shard else []


def _report(what: str, found: Measured, remark: str = "") -> None:
    compiled = "" if found.has_compiled else ", nothing compiled"
    facts = f"{found.seconds:.1f} s, {found.megabytes:.0f} MB{compiled}"
    print(f"{what}: {facts}", *([f"({remark})"] if remark else []), flush=True)


def _number(usual: int) -> dict[str, object]:
    return value("N", "default: %(default)s", int, usual)


_SHIM = {"--shim": value("NAME|FILE", "the shim", required=True), **of_a_run("--shim-root")}
_KEEP = {"--keep": value("DIR", "a new folder for the runs and caches", Path)}


def usage(programs: list[Path], source: str) -> None:
    """The contents of data/usage.tsv."""
    print(f"# How many of {len(programs)} programs use each name. They are {source}.")
    for name, count in sorted(users_by_name(programs).items()):
        print(f"{name}\t{count}")


def quick(without: str, seconds: int) -> None:
    """The contents of data/quick.txt. Says how much it shows of each published run."""
    corpus = load_corpus(cache=Cache())
    runs = {path.stem: review(load_run(path), corpus).current for path in published_runs()}
    chosen = choose(corpus, {name: run for name, run in runs.items() if name != without}, seconds)
    print(f'# The cases of --quick, from: make benchmark ARGS="quick --without {without}"')
    print(*chosen, sep="\n")
    left_out = corpus.cases.keys() - set(chosen)
    for name, run in runs.items():
        shows = [not ids <= left_out for ids in cases_by_reason(name, run).values()]
        print(f"{name}: {sum(shows)} of {len(shows)} causes", file=sys.stderr)


_BENCHMARKS: dict[Callable[..., None], Flags] = {
    shim: {**_SHIM, **of_a_run("--shard"), "--sample": _number(40), **_KEEP},
    peer: {**_SHIM, "programs": value("PROGRAM", "a test program of hip-cts", Path, nargs="+")},
    units: {**_SHIM, "--top": _number(5)},
    bundle: {"folder": value("DIR", "the bundle", Path), **of_a_run("--shard")},
    harness: {},
    one_case: {},
    trace: {"program": value("WORD", "its command", nargs="+"), "--repeat": _number(5)},
    planted: {"--seed": _number(1), "--seconds": _number(60)},
    page: {"--runs": _number(12)},
    quick: {
        "--without": value("RUN", "a published run to hold out", required=True),
        "--seconds": _number(900),
    },
    usage: {
        "programs": value("DIR", "a folder for each", Path, nargs="+"),
        "--source": value("TEXT", "where they are from", required=True),
    },
}

parser = ArgumentParser("python -m benchmarks")
choices = parser.add_subparsers(required=True)
for benchmark, flags in _BENCHMARKS.items():
    own = choices.add_parser(benchmark.__name__.replace("_", "-"), help=benchmark.__doc__)
    declare(own.add_argument, flags)
    own.set_defaults(benchmark=benchmark)
given = vars(parser.parse_args())
given.pop("benchmark")(**given)
