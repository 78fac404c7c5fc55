"""Works out from a case's code how far it rests on work that the device does."""

from collections.abc import Iterable, Mapping
from functools import cache

from msgspec import Struct

from conformance.api import snapshots
from conformance.corpus import cpp
from conformance.corpus.model import LAUNCH, SETUP, Case
from conformance.support import files
from conformance.support.data_files import TABLES

WORK_FILE = TABLES / "work.toml"


class _Rules(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    throughout: tuple[str, ...]
    gives: tuple[str, ...]
    only_describes: tuple[str, ...]
    asks: tuple[str, ...]
    members: dict[str, frozenset[str]]


def rests_on_work(case: Case, helpers: Mapping[str, frozenset[str]]) -> tuple[bool, list[str]]:
    """Whether the whole case does, and which of its observations do."""
    if case.standalone:
        return False, []
    rules, own = _rules(), cpp.names(case.whole_code)
    names = own.union(*(helpers[name] for name in case.helpers))
    if cpp.matching(names, rules.throughout):
        return True, list(case.observes)
    # A helper's own definition names its members, which is no use of them.
    uses = own.union(*(helpers[h] for h in case.helpers if h not in rules.members))
    seen = uses.union(*(helpers[h] for h, m in rules.members.items() if h in names and m & uses))
    if not _gives_work(seen):
        return False, []
    # Without expectations, an effect cannot be told from a status. And a part of the kernel
    # language has no answer of its own: it shows only in what a kernel computes.
    if case.basis == "unspecified" or case.function not in (*snapshots.functions(), LAUNCH, SETUP):
        return True, list(case.observes)
    return False, [
        name
        for name, expression in case.observes.items()
        if name in case.effects or cpp.matching(cpp.names(expression), rules.asks)
    ]


def _gives_work(names: Iterable[str]) -> bool:
    calls = [name for name in names if name in snapshots.functions() or name == LAUNCH]
    rules = _rules()
    return bool(cpp.matching(calls, rules.gives) - cpp.matching(calls, rules.only_describes))


@cache
def _rules() -> _Rules:
    return files.read_toml(WORK_FILE, _Rules, 1)
