import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from conformance import files, selection
from conformance.api.device.model import is_device_area
from conformance.cache import Cache
from conformance.check import output
from conformance.check.assess import Outlook, assess
from conformance.check.combine import combined
from conformance.check.profile import check_names, format_profile, read_profile, usage_of
from conformance.check.scan import scan
from conformance.check.usage import Usage
from conformance.cli._shared import CaseFolders
from conformance.corpus.load import load_corpus
from conformance.errors import UserError, suggestion
from conformance.history.review import review
from conformance.results.gate import FAILED, PASSED
from conformance.results.load import load_runs, published_runs
from conformance.results.model import Run
from conformance.results.triage import not_the_shims, our_baselines


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


_WRITERS = {
    Format.TEXT: output.as_text,
    Format.MARKDOWN: output.as_markdown,
    Format.JSON: output.as_json,
}


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Source, compile_commands.json or an ELF file."),
    ] = None,
    against: Annotated[
        list[Path] | None, typer.Option(metavar="RUN...", help="Default: the published runs.")
    ] = None,
    workload: Annotated[str, typer.Option(metavar="NAME|FILE", help="Use a profile.")] = "",
    save_profile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what was found as a profile.")
    ] = None,
    format: Annotated[Format, typer.Option()] = Format.TEXT,
    cases: CaseFolders = None,
    shim: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this shim's runs, or the run file of this name."),
    ] = None,
    invalid_calls: Annotated[
        bool, typer.Option("--invalid-calls", help="Count wrong answers to invalid calls as risks.")
    ] = False,
) -> None:
    """Say whether a project will run on each shim. Exits 1 if it is blocked on any."""
    more_runs = _listed_after_against(sys.argv, paths or [])
    paths = [path for path in paths or [] if path not in more_runs]
    if not (paths or workload):
        raise UserError("check needs one thing to check", "give paths, --workload, or both")
    runs = _chosen([*(against or []), *more_runs] or published_runs(), shim or [])
    corpus = load_corpus(cases or [], Cache())
    everything = selection.everything(corpus)
    usage = _usage(paths, workload, everything)
    if save_profile:
        files.check_apart(save_profile, [*paths, *(against or []), *more_runs, Path(workload)])
        source = " ".join(map(str, [*paths, workload])).strip()
        files.write_atomically(save_profile, format_profile(usage, save_profile.stem, source))
    evidence = [review(run, corpus).as_evidence for run in runs]
    answers = [
        (run, assess(usage, run, not_the_shims(run, baseline), corpus.cases, invalid_calls))
        for run, baseline in zip(evidence, our_baselines(runs), strict=True)
        if usage.has_hip
    ]
    print(_WRITERS[format](usage, answers))
    raise typer.Exit(FAILED if any(a.outlook is Outlook.BLOCKED for _, a in answers) else PASSED)


def _usage(paths: list[Path], workload: str, everything: list[selection.Selected]) -> Usage:
    language = frozenset(one.function for one in everything if is_device_area(one.area))
    if not workload:
        return scan(paths, language)
    profile = read_profile(workload)
    check_names(profile, everything, workload)
    return combined(scan(paths, language), usage_of(profile)) if paths else usage_of(profile)


def _chosen(paths: list[Path], names: list[str]) -> list[Run]:
    runs = [({run.shim.name, path.stem}, run) for path in paths for run in load_runs([path])]
    known = {name for own, _ in runs for name in own}
    for name in (name for name in names if name not in known):
        raise UserError(f"no run is of a shim called {name!r:.60}", suggestion(name, known))
    return [run for own, run in runs if not names or own.intersection(names)]


def _listed_after_against(arguments: list[str], paths: list[Path]) -> list[Path]:
    """Typer gives an option one value, so it takes the rest of `--against A B C` for paths."""
    runs, is_listing = [], False
    for word in arguments:
        if word.startswith("-"):
            is_listing = word.partition("=")[0] == "--against"
        elif is_listing and Path(word) in paths and _looks_like_a_run(Path(word)):
            runs.append(Path(word))
    return runs


def _looks_like_a_run(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".xml") and path.name != "compile_commands.json"
