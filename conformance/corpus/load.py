"""Gathers the shipped cases and the user's into one corpus."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from conformance import __version__, files
from conformance.cache import Cache, digest, file_digest
from conformance.corpus import capabilities, cpp
from conformance.corpus.derive import derive
from conformance.corpus.model import SETUP, Case, Corpus
from conformance.data_files import CASES, PACKAGE, SNAPSHOTS
from conformance.errors import UserError
from conformance.results.model import Suite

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
    readers = sorted((PACKAGE / "corpus").glob("*.py"))
    inputs = [*case_files, *helper_files, *readers, *_shared_inputs()]
    key = digest("corpus", list(case_files.values()), [(p.name, file_digest(p)) for p in inputs])
    return cache.value(key, Corpus, lambda: _parse(case_files, helper_files))


def suite_of(corpus: Corpus) -> Suite:
    return Suite(__version__, corpus.digest)


def _case_files(root: Path, prefix: str) -> dict[Path, PurePosixPath]:
    """Each file, with the `area/name.toml` that it goes by."""
    found = {}
    for path in sorted(root.rglob("*.toml")):
        parts = path.relative_to(root).parts
        if parts[0] not in _NOT_CASES and not path.name.startswith("."):
            area = parts[-2] if len(parts) > 1 else "cases"
            found[path] = PurePosixPath(prefix + area, path.name)
    return found


def _shared_inputs() -> list[Path]:
    """What shapes every probe."""
    probe_sources = (PACKAGE / "probes" / "sources").iterdir()
    snapshots = SNAPSHOTS.glob("*.json")
    setup = (CASES / SETUP).glob("*.toml")
    return sorted([*probe_sources, *snapshots, SNAPSHOTS / "amd-only.toml", *setup])


def _parse(case_files: dict[Path, PurePosixPath], helper_files: list[Path]) -> Corpus:
    # Imported here, because a warm run has no need of Jinja.
    from conformance.corpus.read import read_cases

    helpers: dict[str, str] = {}
    for path in helper_files:
        if path.stem in helpers:
            raise UserError(f"{path}: there is a helper of that name already", "rename it")
        helpers[path.stem] = files.read_text(path, files.MOST_TOML_BYTES)
    helper_names = {name: cpp.names(code) for name, code in helpers.items()}
    cases: dict[str, Case] = {}
    for path, shown_as in case_files.items():
        for case in read_cases(path, shown_as, helper_names):
            if case.id in cases:
                raise UserError(
                    f"{path}: the id {case.id} is also in {cases[case.id].file}",
                    "give the case, or each member of its family, a name of its own",
                )
            cases[case.id] = case
    shared = [file_digest(path) for path in _shared_inputs()]
    shown_as = PurePosixPath(SETUP, SETUP)
    asked = [
        derive(c.question, shown_as, False, helper_names) for c in capabilities.every().values()
    ]
    setup = {case.id: case for case in [*read_cases(_SETUP_FILE, shown_as, helper_names), *asked]}
    return Corpus(cases, helpers, digest(cases, helpers, shared)[:16], setup)
