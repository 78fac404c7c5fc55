"""Gathers the shipped cases and the user's into one corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from conformance import __version__
from conformance.api import snapshots
from conformance.api.device.rules import RULES_FILE
from conformance.corpus import capabilities, cpp, fingerprints
from conformance.corpus.builds import VALIDATOR, validity_cases
from conformance.corpus.departures import shipped_departures, with_departures
from conformance.corpus.derive import derive
from conformance.corpus.helpers import FOLDER, helper_files, shipped_helpers, with_own_helpers
from conformance.corpus.model import SETUP, USERS_PREFIX, Case, Corpus, Helper
from conformance.corpus.presence import presence_cases
from conformance.corpus.revisions import PROBE, REVISIONS_FILE, Piece, Revisions, read_revisions
from conformance.corpus.sweeps.answers import ANSWERS_FILE, shipped_answers
from conformance.corpus.sweeps.controls import controls
from conformance.corpus.sweeps.generate import sweeps
from conformance.records.listing import Listing, ids_digest
from conformance.records.model import PRESENCE_REVISION, Suite, presence_id
from conformance.support.cache import Cache, digest, file_digest
from conformance.support.data_files import CASES, DATA, PACKAGE, SNAPSHOTS, TABLES
from conformance.support.errors import UserError

_NO_AREAS = {FOLDER, TABLES.name}
_NO_AREAS_OF_USERS = {FOLDER, "api", "profiles", "releases", SETUP}
_SETUP_FILE = DATA / f"{SETUP}.toml"
_MOST_IN_A_UNIT = 250
"""A larger one would leave cores idle, and make each edit slow."""

_CaseFiles = dict[Path, tuple[str, str]]


def load_corpus(user_folders: Sequence[Path] = (), cache: Cache | None = None) -> Corpus:
    """With a cache, nothing unchanged is parsed again, nor the shipped cases for a user's edit."""
    own_cases: _CaseFiles = {}
    for folder in user_folders:
        found = _case_files(folder, prefix=USERS_PREFIX)
        if not found:
            raise UserError(f"{folder}: no case files there", "name a folder of .toml case files")
        own_cases |= found
    cases, helpers = _case_files(CASES, prefix=""), helper_files(CASES)
    readers = [
        *sorted((PACKAGE / "corpus").rglob("*.py")),
        *fingerprints.JUDGE_FILES,
        *fingerprints.PROBE_FILES,
    ]
    key = _key("corpus", cases, [*helpers, *readers, *_shared_inputs()])
    shipped = _cached(cache, key, lambda: _shipped(cases))
    if not own_cases:
        return shipped
    own_helpers = [path for folder in user_folders for path in helper_files(folder)]
    own_key = _key(key, own_cases, own_helpers)
    return _cached(cache, own_key, lambda: _extended(shipped, own_cases, own_helpers))


def suite_of(corpus: Corpus) -> Suite:
    return Suite(__version__, corpus.digest, corpus.judge, ids_digest(listing(corpus)))


def listing(corpus: Corpus) -> Listing:
    """Every id that a whole run has, with the fingerprints of what runs and what is expected."""
    presence = {presence_id(f): (PRESENCE_REVISION, "") for f in snapshots.functions()}
    return presence | {c.id: (c.fingerprint, c.expectations) for c in corpus.cases.values()}


def _key(parent: str, cases: _CaseFiles, others: list[Path]) -> str:
    contents = [(path.name, file_digest(path)) for path in (*cases, *others)]
    return digest(parent, list(cases.values()), contents)


def _cached(cache: Cache | None, key: str, parse: Callable[[], Corpus]) -> Corpus:
    return cache.value(key, Corpus, parse) if cache else parse()


def _case_files(root: Path, prefix: str) -> _CaseFiles:
    """Each file, with the `area/name.toml` that it goes by, and its path from its folder on."""
    found = {}
    for path in sorted(root.rglob("*.toml")):
        parts = path.relative_to(root).parts
        if parts[0] not in (
            _NO_AREAS_OF_USERS if prefix else _NO_AREAS
        ) and not path.name.startswith("."):
            area = parts[-2] if len(parts) > 1 else "cases"
            found[path] = f"{prefix}{area}/{path.name}", "/".join([root.resolve().name, *parts])
    return found


def _shared_inputs() -> list[Path]:
    """What shapes every probe."""
    apis = [*SNAPSHOTS.rglob("*.json"), RULES_FILE]
    tables = [*TABLES.rglob("*.toml"), _SETUP_FILE]
    return sorted([REVISIONS_FILE, *apis, SNAPSHOTS / "amd-only.toml", *tables])


def _shipped(case_files: _CaseFiles) -> Corpus:
    helpers = shipped_helpers(CASES)
    names = names_in(helpers)
    departures = shipped_departures()
    written = _read(case_files, names)
    read = {
        path: list(with_departures(own, departures)) for path, own in _in_smaller_units(written)
    }
    as_written = list(chain(*read.values()))
    read |= _generated(as_written, names)
    read[Path(VALIDATOR)] = list(validity_cases(as_written, names))
    read[RULES_FILE] = list(presence_cases(names))
    shown_as = PurePosixPath(SETUP, SETUP)
    checks = _read({_SETUP_FILE: (str(shown_as), "")}, names)[_SETUP_FILE]
    asked = [derive(c.question, shown_as, False, names) for c in capabilities.every().values()]
    setup = {case.id: case for case in [*checks, *asked]}
    return _corpus({}, read, helpers, setup, read_revisions())


def _generated(written: list[Case], names: dict[str, frozenset[str]]) -> dict[Path, list[Case]]:
    # Imported here, because a warm run has no need of Jinja.
    from conformance.corpus.sweeps import rules

    answers = shipped_answers()
    found = sorted(controls(written, answers.controls).items())
    ruled = {Path(name): list(rules.ruled(one, answers, names)) for name, one in found}
    return {
        ANSWERS_FILE: [case for _, one in found for case in sweeps(one, answers, names)],
        rules.RULES_FILE: [case for _, own in _in_smaller_units(ruled) for case in own],
    }


def _extended(shipped: Corpus, case_files: _CaseFiles, own_helpers: list[Path]) -> Corpus:
    helpers = with_own_helpers(shipped.helpers, own_helpers)
    read = _read(case_files, names_in(helpers))
    return _corpus(shipped.cases, read, helpers, shipped.setup, shipped.pieces)


def names_in(helpers: Mapping[str, Helper]) -> dict[str, frozenset[str]]:
    return {name: cpp.names(helper.code) for name, helper in helpers.items()}


def _in_smaller_units(read: Mapping[Path, list[Case]]) -> Iterator[tuple[Path, list[Case]]]:
    """Once a unit is full, the next file's cases start another."""
    parts: dict[str, list[int]] = defaultdict(lambda: [0])
    for path, cases in read.items():
        for unit, count in Counter(case.unit for case in cases).items():
            if 0 < parts[unit][-1] > _MOST_IN_A_UNIT - count:
                parts[unit].append(0)
            parts[unit][-1] += count
        later = {unit: f"{unit}-{len(own)}" for unit, own in parts.items() if len(own) > 1}
        yield path, [replace(case, unit=later.get(case.unit, case.unit)) for case in cases]


def _read(
    case_files: _CaseFiles, helper_names: dict[str, frozenset[str]]
) -> dict[Path, list[Case]]:
    # Imported here, because a warm run has no need of Jinja.
    from conformance.corpus.read import read_cases

    return {
        path: read_cases(path, PurePosixPath(goes_by), helper_names, named)
        for path, (goes_by, named) in case_files.items()
    }


def _corpus(
    earlier: Mapping[str, Case],
    read: Mapping[Path, list[Case]],
    helpers: dict[str, Helper],
    setup: dict[str, Case],
    recorded: dict[str, Piece],
) -> Corpus:
    hashes = {name: fingerprints.of_code(one.code) for name, one in helpers.items()}
    hashes[PROBE] = fingerprints.of_files(fingerprints.PROBE_FILES)
    revisions = Revisions(recorded)
    shared = {name: revisions.of(name, source_hash) for name, source_hash in hashes.items()}
    cases = dict(earlier)
    for path, own in read.items():
        for case in own:
            if case.id in cases:
                raise UserError(
                    f"{path}:{case.place.line}: the id {case.id} is also in"
                    f" {cases[case.id].place.of()}",
                    "give the case, or each member of its family, a name of its own",
                )
            source = fingerprints.of_own_source(case)
            source += "".join(cases[member].fingerprint for member in case.validates)
            code = [case.whole_code, *case.parts, *(helpers[name].code for name in case.helpers)]
            cases[case.id] = replace(
                case,
                size=sum(text.count("\n") for text in code),
                fingerprint=revisions.of(
                    case.id, fingerprints.with_what_it_uses(case, source, shared)
                ),
                source_hash=fingerprints.with_what_it_uses(case, source, hashes),
                expectations=fingerprints.of_expectations(case),
            )
    judge = fingerprints.of_files(fingerprints.JUDGE_FILES)
    tests = [(c.id, c.unit, c.source_hash, c.expectations, c.basic) for c in cases.values()]
    asked = [(c.id, fingerprints.of_own_source(c)) for c in setup.values()]
    whole = digest(sorted(tests), asked, hashes, list(snapshots.functions()), judge)
    return Corpus(cases, helpers, whole[:16], setup, judge, revisions.pieces)
