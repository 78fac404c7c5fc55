"""Say whether a project will run on each shim. Exits 1 if it is blocked on any."""

from argparse import Namespace
from pathlib import Path

from conformance.api.device.model import is_device_area
from conformance.corpus.load import load_corpus, suite_of
from conformance.corpus.model import Corpus
from conformance.profiles.assess import Outlook, assess
from conformance.profiles.profile import check_names, format_profile, read_profile, usage_of
from conformance.profiles.usage import Usage
from conformance.records.model import Run
from conformance.results.attribution import not_the_shims, our_baselines
from conformance.results.load import load_runs, published_runs
from conformance.results.review import review
from conformance.run import selection
from conformance.run.flags import Flags, of_a_run, switch, value, values, within
from conformance.run.options import CORES
from conformance.support import files
from conformance.support.cache import Cache
from conformance.support.errors import FAILED, PASSED, UserError, suggestion
from conformance.support.progress import Progress
from conformance.tools.check import output
from conformance.tools.check.combine import combined
from conformance.tools.check.database import Compilation
from conformance.tools.check.scan import scan_with_compilations

_WRITERS = {"text": output.as_text, "markdown": output.as_markdown, "json": output.as_json}
_MAKE_A_DATABASE = "give compile_commands.json, as CMAKE_EXPORT_COMPILE_COMMANDS or bear writes it"

FLAGS: Flags = {
    "paths": value("PATH", "source, compile_commands.json or an ELF file", Path, [], nargs="*"),
    "--against": values("RUN", "default: the published runs", Path, nargs="+"),
    "--workload": value("NAME|FILE", "use a profile"),
    "--save-profile": value("FILE", "write what was found as a profile", Path),
    "--format": {"choices": _WRITERS, "default": "text"},
    "--shim": values("NAME", "only this shim's runs, or the run file of this name"),
    "--invalid-calls": switch("count wrong answers to invalid calls as risks"),
    "--build": switch("also compile the files of compile_commands.json with the installed shim"),
    **of_a_run("--cases", "--shim-root", "--offload-arch"),
    "--jobs": value("N", "compilers at once", within(int, 1), CORES),
}


def command(given: Namespace) -> int:
    # In `--against A B src`, the first is a run, and so are those that look like one.
    against = [
        p for first, *rest in given.against for p in (first, *filter(_looks_like_a_run, rest))
    ]
    paths = [*given.paths, *(p for listed in given.against for p in listed if p not in against)]
    if not (paths or given.workload):
        raise UserError("check needs one thing to check", "give paths, --workload, or both")
    runs = _chosen(against or published_runs(), given.shim, may_lack=given.build)
    corpus = load_corpus(given.case_folders, Cache())
    everything = selection.everything(corpus)
    language = frozenset(one.function for one in everything if is_device_area(one.area))
    usage, compilations = scan_with_compilations(paths, language)
    if given.build:
        runs = _built(compilations, usage, runs, corpus, given)
    if given.workload:
        profile = read_profile(given.workload)
        check_names(profile, [one.id for one in everything], given.workload)
        usage = combined(usage, usage_of(profile)) if paths else usage_of(profile)
    if given.save_profile:
        files.check_apart(given.save_profile, [*paths, *against, Path(given.workload)])
        source = " ".join(map(str, [*paths, given.workload])).strip()
        files.write_atomically(
            given.save_profile, format_profile(usage, given.save_profile.stem, source)
        )
    evidence = [review(run, corpus).as_evidence for run in runs]
    answers = [
        (run, assess(usage, run, not_the_shims(run, baseline), corpus.cases, given.invalid_calls))
        for run, baseline in zip(evidence, our_baselines(runs), strict=True)
        if usage.has_hip
    ]
    print(_WRITERS[given.format](usage, answers))
    return FAILED if any(a.outlook is Outlook.BLOCKED for _, a in answers) else PASSED


def _built(
    compilations: list[Compilation], usage: Usage, runs: list[Run], corpus: Corpus, given: Namespace
) -> list[Run]:
    """Adds to `usage`, and gives the runs that are of the installed shim's version of HIP."""
    # Imported here, because a check without --build needs no toolchain.
    from conformance.build.builder import Builder
    from conformance.toolchain.discover import discover
    from conformance.tools.check.build.project import build

    if len(shims := {run.shim.name for run in runs} or set(given.shim)) != 1:
        raise UserError("--build compiles with one shim", "choose it with --shim")
    if usage.has_hip and not compilations:
        raise UserError("--build found no file of C++ or HIP to compile", _MAKE_A_DATABASE)
    cache, progress, jobs = Cache(), Progress(), given.jobs
    with cache.in_use():
        toolchain = discover(shims.pop(), given.shim_root, given.architectures, cache)
        builder = Builder(toolchain, corpus, cache, jobs, progress)
        build(compilations, usage, builder, jobs, progress)
    shim = builder.target.shim
    alike = [run for run in runs if run.shim.hip_version == shim.hip_version]
    return alike or [Run(shim=shim, suite=suite_of(corpus), results=())]


def _chosen(paths: list[Path], names: list[str], may_lack: bool) -> list[Run]:
    runs = [({run.shim.name, path.stem}, run) for path in paths for run in load_runs([path])]
    known = {name for own, _ in runs for name in own}
    for name in (name for name in names if name not in known and not may_lack):
        raise UserError(f"no run is of a shim called {name!r:.60}", suggestion(name, known))
    return [run for own, run in runs if not names or own.intersection(names)]


def _looks_like_a_run(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".xml") and path.name != "compile_commands.json"
