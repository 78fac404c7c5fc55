"""Build every probe into a bundle, with no GPU, for a machine with no compiler."""

from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from conformance.build.bundle import check_destination, write_bundle
from conformance.corpus.load import load_corpus, suite_of
from conformance.records.verdicts import Verdict
from conformance.run.flags import Flags, of_a_run, options_of, switch, value
from conformance.run.session import open_builder
from conformance.support import processes
from conformance.support.cache import Cache
from conformance.support.progress import Progress
from conformance.tools.explore.interpreter import UNIT as EXPLORER
from conformance.tools.explore.interpreter import interpreter_for

FLAGS: Flags = {
    "--shim": value("NAME|FILE", "the shim", required=True),
    "--out": value("DIR", "the folder to make", Path, required=True),
    **of_a_run("--shim-root", "--shim-version", "--offload-arch", "--optimise"),
    **of_a_run("--cases", "--jobs"),
    "-v": switch("name each unit that is compiled"),
}


def command(given: Namespace) -> None:
    check_destination(given.out)
    options = options_of(given)
    cache, pool, progress = Cache(), ThreadPoolExecutor(options.jobs), Progress(int(given.v))
    with cache.in_use():
        corpus = load_corpus(given.case_folders, cache)
        builder = open_builder(options, corpus, cache, progress)
        try:
            built = progress.over(pool.map(builder.unit, builder.units), builder.units, "units")
            units = dict(zip(builder.units, built, strict=True))
        finally:
            with processes.all_stopped():
                pool.shutdown(cancel_futures=True)
        units[EXPLORER] = builder.build([interpreter_for(builder.target, corpus)])
        target = replace(
            builder.target, shim=replace(builder.target.shim, version=given.shim_version)
        )
        write_bundle(given.out, suite_of(corpus), target, units, list(builder.toolchain.carried))
    settled = {i: s for u in units.values() for i, s in u.settled.items() if i in corpus.cases}
    for case_id, found in settled.items():
        if found.verdict is Verdict.BUILD_ERROR:
            print(f"{case_id}: build-error: {found.reason}")
    counts = Counter(found.verdict for found in settled.values())
    rest = "".join(f", {count} {verdict}" for verdict, count in counts.most_common())
    print(f"wrote {given.out}: {len(corpus.cases) - len(settled)} cases to run{rest}")
