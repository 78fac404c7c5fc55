"""Opens a shim for a run: its programs, its device, and the heading of its run file."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.build.builder import Builder
from conformance.build.bundle import Bundle
from conformance.build.model import Programs
from conformance.corpus.load import load_corpus, suite_of
from conformance.corpus.model import Corpus
from conformance.run.execution.setup import set_up
from conformance.run.execution.station import Machine, Station
from conformance.run.options import Options
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.support.text import one_line
from conformance.toolchain.definition import read_definition, shipped_names
from conformance.toolchain.discover import discover
from conformance.toolchain.host import require_linux
from conformance.toolchain.model import Toolchain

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
    corpus: Corpus | None = None,
) -> Iterator[Session]:
    """An xdist worker passes what its `controller` found, and so repeats no check."""
    require_linux()
    cache = Cache()
    with cache.in_use(), cache.scratch() as folder:
        corpus = corpus or load_corpus(options.case_folders, cache)
        if controller:
            machine, shared = controller
            programs = _programs(options, corpus, cache, progress)
            folder = shared if shared.is_dir() else folder
            yield Session(corpus, programs, Station(programs.target, machine, options, folder))
        else:
            choose = _checked if options.shim or options.bundle else _the_working_one
            session = choose(options, corpus, cache, folder, progress)
            if isinstance(session.programs, Builder):
                _print_notes(session.programs.toolchain, options)
            yield session


def open_builder(options: Options, corpus: Corpus, cache: Cache, progress: Progress) -> Builder:
    builder = _builder(options, corpus, cache, progress)
    _print_notes(builder.toolchain, options)
    return builder


def real_shims() -> list[str]:
    """Those that stand for an installation of their own."""
    definitions = [read_definition(name)[0] for name in shipped_names()]
    return [d.name for d in definitions if not d.model and not d.extends]


def _builder(options: Options, corpus: Corpus, cache: Cache, progress: Progress) -> Builder:
    toolchain = discover(
        options.shim, options.shim_root, options.architectures, cache, options.optimise
    )
    return Builder(toolchain, corpus, cache, options.jobs, progress)


def _print_notes(toolchain: Toolchain, options: Options) -> None:
    """Only for the shim that is used. Unlike progress, these show in a quiet run too."""
    notes = list(toolchain.notes)
    if toolchain.has_default_architectures and not options.no_device:
        notes.append(
            f"no GPU was detected here, so it builds for {', '.join(toolchain.architectures)}."
            " For another, give --offload-arch"
        )
    for note in notes:
        print(one_line(f"note: {toolchain.definition.name}: {note}"), file=sys.stderr)


def _programs(options: Options, corpus: Corpus, cache: Cache, progress: Progress) -> Programs:
    if options.bundle is None:
        return _builder(options, corpus, cache, progress)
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
        why = f"No real shim works on this machine, so the suite runs on {options.fallback}."
        print(why, *passed_over, sep="\n", file=sys.stderr)
        chosen = dataclasses.replace(options, shim=options.fallback)
        return _checked(chosen, corpus, cache, folder, progress)
    raise UserError(
        "no real shim works on this machine",
        "mend one of these, or try the harness on its model with --shim=builtin",
        "\n".join(passed_over),
    )
