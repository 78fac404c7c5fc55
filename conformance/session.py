"""Opens a shim for a run: its programs, its device, and the heading of its run file."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.build.builder import Builder
from conformance.build.bundle import Bundle
from conformance.build.model import Programs
from conformance.cache import Cache
from conformance.corpus.load import load_corpus, suite_of
from conformance.corpus.model import Corpus
from conformance.errors import UserError
from conformance.options import Options
from conformance.run.setup import set_up
from conformance.run.station import Machine, Station
from conformance.toolchain.definition import read_definition, shipped_names
from conformance.toolchain.discover import discover

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Session:
    corpus: Corpus
    programs: Programs
    station: Station


@contextlib.contextmanager
def open_session(
    options: Options,
    progress: Progress = lambda _: None,
    controller: tuple[Machine, Path] | None = None,
) -> Iterator[Session]:
    """An xdist worker passes what its `controller` found, and so repeats no check."""
    cache = Cache()
    with cache.in_use(), cache.scratch() as folder:
        corpus = load_corpus(options.case_folders, cache)
        if controller:
            machine, shared = controller
            programs = _programs(options, corpus, cache, progress)
            folder = shared if shared.is_dir() else folder
            yield Session(corpus, programs, Station(programs.target, machine, options, folder))
        elif options.shim or options.bundle:
            yield _checked(options, corpus, cache, folder, progress)
        else:
            yield _the_working_one(options, corpus, cache, folder, progress)


def open_builder(options: Options, corpus: Corpus, cache: Cache, progress: Progress) -> Builder:
    toolchain = discover(options.shim, options.shim_root, options.architectures, cache)
    return Builder(toolchain, corpus, cache, options.jobs, progress)


def real_shims() -> list[str]:
    """Those that stand for an installation of their own."""
    definitions = [read_definition(name)[0] for name in shipped_names()]
    return [d.name for d in definitions if not d.model and not d.extends]


def _programs(options: Options, corpus: Corpus, cache: Cache, progress: Progress) -> Programs:
    if options.bundle is None:
        return open_builder(options, corpus, cache, progress)
    bundle = Bundle(options.bundle, suite_of(corpus))
    built_for = bundle.target.shim.name
    if options.shim and options.shim != built_for != read_definition(options.shim)[0].name:
        raise UserError(f"{options.bundle} was built for {built_for}", "drop --shim")
    return bundle


def _checked(
    options: Options, corpus: Corpus, cache: Cache, folder: Path, progress: Progress
) -> Session:
    programs = _programs(options, corpus, cache, progress)
    machine = set_up(programs, corpus, options, folder)
    return Session(corpus, programs, Station(programs.target, machine, options, folder))


def _the_working_one(
    options: Options, corpus: Corpus, cache: Cache, folder: Path, progress: Progress
) -> Session:
    working, passed_over = {}, []
    for name in real_shims():
        try:
            chosen = dataclasses.replace(options, shim=name)
            working[name] = _checked(chosen, corpus, cache, folder, progress)
        except UserError as error:
            passed_over.append(f"  {name}: {error.line}")
    if len(working) == 1:
        return next(iter(working.values()))
    if working:
        raise UserError("several shims work here", f"choose with --shim={'|'.join(working)}")
    if options.fallback:
        for reason in passed_over:
            progress(f"passed over {reason.strip()}")
        chosen = dataclasses.replace(options, shim=options.fallback)
        return _checked(chosen, corpus, cache, folder, progress)
    raise UserError(
        "no real shim works on this machine",
        "mend one of these, or try the harness on its model with --shim=builtin",
        "\n".join(passed_over),
    )
