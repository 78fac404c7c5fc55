"""Which results a run is to give, in the order that it gives them."""

import zlib
from argparse import Namespace
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from conformance.api import snapshots
from conformance.corpus.model import Corpus
from conformance.records.model import presence_id
from conformance.records.verdicts import Verdict
from conformance.results.load import load_run, own_or_published
from conformance.run.options import parse_shard
from conformance.support.data_files import DATA
from conformance.support.errors import UserError, suggestion

PRESENCE_GROUP = "links"
QUICK_FILE = DATA / "quick.txt"


@dataclass(frozen=True)
class Selected:
    id: str
    function: str
    area: str
    group: str
    """Its unit. A group stays with one xdist worker, so that it is still run as a batch."""


def everything(corpus: Corpus) -> list[Selected]:
    presence = [
        Selected(presence_id(name), name, function.area, PRESENCE_GROUP)
        for name, function in snapshots.functions().items()
    ]
    cases = [Selected(c.id, c.function, c.area, c.unit) for c in corpus.cases.values()]
    return presence + sorted(cases, key=lambda selected: selected.group)


def select(given: Namespace, corpus: Corpus) -> list[Selected]:
    selected = everything(corpus)
    if given.workload:
        from conformance.profiles.profile import needed_by, read_profile  # Most runs need none.

        needed = needed_by(read_profile(given.workload), [one.id for one in selected])
        selected = [one for one in selected if one.id in needed]
    if given.failed_in:
        selected = failed_in(given.failed_in, selected, given.case)
    elif given.case:
        selected = named(selected, given.case)
    if given.shard:
        selected = shard_of(selected, parse_shard(given.shard))
    if given.quick:
        left_out = {i for i, case in corpus.cases.items() if case.is_shipped} - quick_cases()
        selected = [one for one in selected if one.id not in left_out]
    return selected


def quick_cases() -> set[str]:
    lines = QUICK_FILE.read_text("utf-8").splitlines()
    return {line for line in lines if not line.startswith("#")}


def described(given: Namespace) -> list[str]:
    """How `select` narrows the suite, shards apart."""
    named_files = {"--failed-in": given.failed_in, "--workload": given.workload}
    return [
        *["--quick"] * given.quick,
        *(f"--case={name}" for name in given.case),
        *(f"{flag}={Path(path).name}" for flag, path in named_files.items() if path),
    ]


def named(selected: list[Selected], names: Collection[str]) -> list[Selected]:
    """A name is a case id, a family of cases, a function or an area."""
    found: set[str] = set()
    for name in map(plain_name, names):
        matches = {s.id for s in selected if f"{s.id}/".startswith(f"{name}/")}
        matches = matches or {s.id for s in selected if s.area == name}
        if not matches:
            choices = {s.id if "/" in name else s.function for s in selected}
            raise UserError(f"there is no case or function {name!r}", suggestion(name, choices))
        found |= matches
    return [s for s in selected if s.id in found]


def plain_name(printed: str) -> str:
    """Without what pytest puts before an id, or a baseline behind a function."""
    return printed.rpartition("::")[2].removesuffix("/*")


def failed_in(path: Path, selected: list[Selected], names: Collection[str]) -> list[Selected]:
    """What went wrong in that run. A function among `names` brings the cases that it blocked."""
    run = load_run(own_or_published(path))
    wanted = {s.id for s in (named(selected, names) if names else selected)}
    functions = set(map(plain_name, names))
    wrong = (result for result in run.results if result.is_fault or result.verdict is Verdict.ERROR)
    ids = {result.id for result in wrong if result.id in wanted or result.blocked_by in functions}
    if chosen := [s for s in selected if s.id in ids]:
        return chosen
    among = f" among {', '.join(names)}" if names else ""
    raise UserError(f"nothing{among} went wrong in {path}", "drop --failed-in to run them anyway")


def shard_of(selected: list[Selected], shard: tuple[int, int]) -> list[Selected]:
    """Whole units go to one shard, so none is compiled twice. Presence is free, and fills all."""
    index, count = shard
    groups = sorted({s.group for s in selected} - {PRESENCE_GROUP})
    owners = {group: number % count for number, group in enumerate(groups)}
    return [
        s for s in selected if owners.get(s.group, zlib.crc32(s.id.encode()) % count) == index - 1
    ]
