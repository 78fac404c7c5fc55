"""Joins the shards of one run."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from conformance.records.model import Run
from conformance.results.sameness import differing_fact, differing_option, differing_variable
from conformance.support.errors import UserError

_MOST_NAMED = 40
_OF_ONE_RUN = "merge the shards of one run; `report` compares different runs"
_MUST_AGREE: dict[str, Callable[[Run], object]] = {
    "suites": lambda run: run.suite,
    "selections": lambda run: (run.selection, run.no_device, run.no_execution),
    "shard counts": lambda run: run.shard and run.shard[1],
}


def merge(runs: Sequence[tuple[str, Run]]) -> Run:
    """Each run comes with the name of its file. The order of the files changes nothing."""
    first_name, first = next((named for named in runs if named[1].settings), runs[0])
    shards: dict[int, tuple[str, Run]] = {}
    for name, run in runs:
        # Shards may land on different nodes, with other device counts and numbers.
        if fact := differing_fact(run, first, but=("device_index", "device_count")):
            raise UserError(
                f"{first_name} and {name} are of different shims or devices: their {fact} differs",
                _OF_ONE_RUN,
            )
        for what, key in _MUST_AGREE.items():
            if key(run) != key(first):
                raise UserError(f"{first_name} and {name} are of different {what}", _OF_ONE_RUN)
        if what := differing_option(run, first) or differing_variable(run, first):
            raise UserError(
                f"{first_name} and {name} were run with different {what}",
                "run every shard with the same options and environment",
            )
        index = run.shard[0] if run.shard else 1
        if index in shards:
            raise UserError(f"{shards[index][0]} and {name} are both shard {index}", "give it once")
        shards[index] = (name, run)
    _check_all_there(set(shards), first.shard[1] if first.shard else 1)
    parts = [run for _, (_, run) in sorted(shards.items())]
    results = {result.id: result for run in parts for result in run.results}
    if len(results) != sum(len(run.results) for run in parts):
        raise UserError("a case is in more than one shard", "record the shards again")
    return replace(
        parts[0],
        date=min(run.date for run in parts),
        complete=all(run.complete for run in parts),
        shard=None,
        environment={
            name: value
            for name, value in parts[0].environment.items()
            if all(run.environment.get(name) == value for run in parts)
        },
        results=tuple(results[case_id] for case_id in sorted(results)),
    )


def _check_all_there(found: set[int], count: int) -> None:
    if stray := [index for index in found if not 1 <= index <= count]:
        raise UserError(f"there is no shard {stray[0]} of {count}", "record that shard again")
    candidates = range(1, min(count, len(found) + _MOST_NAMED) + 1)
    if missing := [f"{index}/{count}" for index in candidates if index not in found]:
        more = ", ..." if count - len(found) > len(missing) else ""
        raise UserError(f"missing shards: {', '.join(missing)}{more}", "run them, and merge again")
