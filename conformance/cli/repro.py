from typing import Annotated

import typer

from conformance.cache import Cache
from conformance.cli._shared import Architectures, CaseFolders, Optimise, Shim, ShimRoot
from conformance.corpus.load import load_corpus
from conformance.probes.reproduce import reproducer
from conformance.toolchain.discover import discover


def command(
    case_id: Annotated[str, typer.Argument(metavar="ID")],
    shim: Shim = "",
    shim_root: ShimRoot = None,
    offload_arch: Architectures = None,
    cases: CaseFolders = None,
    optimise: Optimise = None,
) -> None:
    """Print a case as a standalone program. With --shim, its commands are that shim's."""
    cache = Cache()
    toolchain = discover(shim, shim_root, offload_arch or (), cache, optimise) if shim else None
    print(reproducer(case_id, load_corpus(cases or [], cache), toolchain), end="")
