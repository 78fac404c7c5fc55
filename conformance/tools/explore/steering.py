"""Works out what programs may do on a shim, from the shim and from what is known of it."""

from collections.abc import Sequence
from pathlib import Path

from conformance.corpus import capabilities
from conformance.records.verdicts import FAULTS, Verdict
from conformance.results.baseline import read_baseline
from conformance.results.load import load_run, own_or_published
from conformance.run.session import Session
from conformance.tools.explore.interpreter import linkable
from conformance.tools.explore.operations import operations, supplied
from conformance.tools.explore.repertoire import ANY_CALL, Ban, Repertoire, bans_for

_MOST_DEVICES = 2


def known_faults(path: Path) -> list[str]:
    """The cases of a run or a baseline that went wrong through their own function."""
    if path.suffix.lower() == ".toml":
        entries = read_baseline(path).entries.values()
        own = FAULTS - {Verdict.BLOCKED}
        return [entry.key for entry in entries if any(pin.verdict in own for pin in entry.pins)]
    results = load_run(own_or_published(path)).results
    return [r.id for r in results if r.is_fault and r.verdict is not Verdict.BLOCKED]


def repertoire_of(session: Session, faults: Sequence[str]) -> Repertoire:
    machine, cases = session.station.machine, session.corpus.cases
    usable = supplied(
        one
        for one in linkable(session.programs.target)
        if machine.shim.lacking.isdisjoint(capabilities.needed_by(one.needs))
        and one.needs.isdisjoint(machine.unresolved)
    )
    whole = [Ban(key.removesuffix("/*")) for key in faults if key.endswith("/*")]
    bans = {*whole, *(ban for key in faults if key in cases for ban in bans_for(cases[key]))}
    used = {ANY_CALL, *(n for one in operations().values() for n in (one.label, *one.functions))}
    return Repertoire(
        frozenset(one.name for one in usable),
        min(machine.shim.device_count, _MOST_DEVICES),
        frozenset(ban for ban in bans if ban.function in used),
    )
