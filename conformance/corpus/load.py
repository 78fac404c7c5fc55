"""Gathers the shipped cases and the user's into one corpus."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from conformance import __version__, files
from conformance.api import snapshots
from conformance.cache import Cache, digest, file_digest
from conformance.corpus import capabilities, cpp, fingerprints
from conformance.corpus.derive import derive
from conformance.corpus.model import SETUP, Case, Corpus
from conformance.corpus.sweeps.answers import ANSWERS_FILE, shipped_answers
from conformance.corpus.sweeps.generate import sweeps
from conformance.data_files import CASES, PACKAGE, SNAPSHOTS
from conformance.errors import UserError
from conformance.results.listing import Listing, ids_digest
from conformance.results.model import Suite, presence_id

_NOT_CASES = {"api", "helpers", "profiles", SETUP}
_SETUP_FILE = CASES / SETUP / f"{SETUP}.toml"


def load_corpus(user_folders: Sequence[Path] = (), cache: Cache | None = None) -> Corpus:
    """With a cache, an unchanged corpus is not parsed again."""
    case_files = _case_files(CASES, prefix="")
    for folder in user_folders:
        found = _case_files(folder, prefix="user-")
        if not found:
            raise UserError(f"{folder}: no case files there", "name a folder of .toml case files")
        case_files |= found
    helper_files = [p for root in (CASES, *user_folders) for p in sorted(root.glob("helpers/*.h"))]
    if cache is None:
        return _parse(case_files, helper_files)
    readers = [*sorted((PACKAGE / "corpus").rglob("*.py")), *fingerprints.JUDGE_FILES]
    inputs = [*case_files, *helper_files, *readers, *_shared_inputs()]
    key = digest("corpus", list(case_files.values()), [(p.name, file_digest(p)) for p in inputs])
    return cache.value(key, Corpus, lambda: _parse(case_files, helper_files))


def suite_of(corpus: Corpus) -> Suite:
    return Suite(__version__, corpus.digest, corpus.judge, ids_digest(listing(corpus)))


def listing(corpus: Corpus) -> Listing:
    """Every id that a whole run has, with the fingerprints of what runs and what is expected."""
    presence = {presence_id(f): (fingerprints.of_presence(f), "") for f in snapshots.functions()}
    return presence | {c.id: (c.fingerprint, c.expectations) for c in corpus.cases.values()}


def _case_files(root: Path, prefix: str) -> dict[Path, tuple[str, str]]:
    """Each file, with the `area/name.toml` that it goes by, and its path from its folder on."""
    found = {}
    for path in sorted(root.rglob("*.toml")):
        parts = path.relative_to(root).parts
        if parts[0] not in _NOT_CASES and not path.name.startswith("."):
            area = parts[-2] if len(parts) > 1 else "cases"
            found[path] = f"{prefix}{area}/{path.name}", "/".join([root.resolve().name, *parts])
    return found


def _probe_sources() -> list[Path]:
    return sorted((PACKAGE / "probes" / "sources").iterdir())


def _shared_inputs() -> list[Path]:
    """What shapes every probe."""
    apis = SNAPSHOTS.glob("*.json")
    setup = (CASES / SETUP).glob("*.toml")
    return sorted([*_probe_sources(), *apis, SNAPSHOTS / "amd-only.toml", *setup])


def _parse(case_files: dict[Path, tuple[str, str]], helper_files: list[Path]) -> Corpus:
    # Imported here, because a warm run has no need of Jinja.
    from conformance.corpus.read import read_cases

    helpers: dict[str, str] = {}
    for path in helper_files:
        if path.stem in helpers:
            raise UserError(f"{path}: there is a helper of that name already", "rename it")
        helpers[path.stem] = files.read_text(path, files.MOST_TOML_BYTES)
    helper_names = {name: cpp.names(code) for name, code in helpers.items()}
    helper_prints = {name: fingerprints.of_code(code) for name, code in helpers.items()}
    read = {
        path: read_cases(path, PurePosixPath(goes_by), helper_names, named)
        for path, (goes_by, named) in case_files.items()
    }
    shipped = {path: own for path, own in read.items() if path.is_relative_to(CASES)}
    generated = sweeps(chain(*shipped.values()), shipped_answers(), helper_names)
    cases: dict[str, Case] = {}
    for path, own in (shipped | {ANSWERS_FILE: list(generated)} | read).items():
        for case in own:
            if case.id in cases:
                raise UserError(
                    f"{path}:{case.place.line}: the id {case.id} is also in"
                    f" {cases[case.id].place.of()}",
                    "give the case, or each member of its family, a name of its own",
                )
            cases[case.id] = replace(
                case,
                fingerprint=fingerprints.of_what_runs(case, helper_prints),
                expectations=fingerprints.of_expectations(case),
            )
    shown_as = PurePosixPath(SETUP, SETUP)
    asked = [
        derive(c.question, shown_as, False, helper_names) for c in capabilities.every().values()
    ]
    setup = {case.id: case for case in [*read_cases(_SETUP_FILE, shown_as, helper_names), *asked]}
    judge = fingerprints.of_the_judge()
    tests = [(c.id, c.unit, c.fingerprint, c.expectations, c.basic) for c in cases.values()]
    asked_prints = [(c.id, fingerprints.of_what_runs(c, helper_prints)) for c in setup.values()]
    runtime = [fingerprints.of_code(path.read_text("utf-8")) for path in _probe_sources()]
    whole = digest(sorted(tests), asked_prints, runtime, list(snapshots.functions()), judge)
    return Corpus(cases, helpers, whole[:16], setup, judge)
