from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from conformance import processes
from conformance.build.bundle import check_destination, write_bundle
from conformance.cache import Cache
from conformance.cli._shared import (
    Architectures,
    CaseFolders,
    Jobs,
    Optimise,
    Shim,
    ShimRoot,
    ShimVersion,
)
from conformance.corpus.load import load_corpus, suite_of
from conformance.explore.interpreter import UNIT as EXPLORER
from conformance.explore.interpreter import interpreter_for
from conformance.options import CORES, Options
from conformance.outputs.progress import Progress
from conformance.session import open_builder
from conformance.verdicts import Verdict


def command(
    shim: Shim,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to make.")],
    shim_root: ShimRoot = None,
    offload_arch: Architectures = None,
    cases: CaseFolders = None,
    jobs: Jobs = CORES,
    shim_version: ShimVersion = "",
    optimise: Optimise = None,
    verbose: Annotated[bool, typer.Option("-v", help="Name each unit that is compiled.")] = False,
) -> None:
    """Build every probe into a bundle, with no GPU, for a machine with no compiler."""
    check_destination(out)
    options = Options(
        shim=shim,
        shim_root=shim_root,
        architectures=tuple(offload_arch or ()),
        jobs=jobs,
        optimise=optimise,
    )
    cache, pool, progress = Cache(), ThreadPoolExecutor(options.jobs), Progress(int(verbose))
    with cache.in_use():
        corpus = load_corpus(cases or [], cache)
        builder = open_builder(options, corpus, cache, progress)
        try:
            built = progress.over(pool.map(builder.unit, builder.units), builder.units, "units")
            units = dict(zip(builder.units, built, strict=True))
        finally:
            with processes.all_stopped():
                pool.shutdown(cancel_futures=True)
        units[EXPLORER] = builder.build([interpreter_for(builder.target, corpus)])
        target = replace(builder.target, shim=replace(builder.target.shim, version=shim_version))
        write_bundle(out, suite_of(corpus), target, units, list(builder.toolchain.carried))
    settled = {i: s for u in units.values() for i, s in u.settled.items() if i in corpus.cases}
    for case_id, found in settled.items():
        if found.verdict is Verdict.BUILD_ERROR:
            print(f"{case_id}: build-error: {found.reason}")
    counts = Counter(found.verdict for found in settled.values())
    rest = "".join(f", {count} {verdict}" for verdict, count in counts.most_common())
    print(f"wrote {out}: {len(corpus.cases) - len(settled)} cases to run{rest}")
