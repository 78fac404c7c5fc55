"""Names that tell runs apart, made from what the runs hold."""

from collections import Counter
from collections.abc import Callable, Sequence

from conformance.records.model import Run

_DISTINCTIONS: tuple[Callable[[Run], str], ...] = (
    lambda run: run.shim.version or (run.shim.hip_version and f"for HIP {run.shim.hip_version}"),
    lambda run: "no device" if run.no_device else run.shim.device,
    lambda run: run.shim.backend,
    lambda run: f"device {run.shim.device_index}",
    lambda run: f"shard {run.shard[0]}" if run.shard else "",
    lambda run: run.date[:10],
)


def labels(runs: Sequence[Run]) -> list[str]:
    """The shim's name, and as little more as makes each label unique, with its caveats."""
    found = [run.shim.name for run in runs]
    for distinction in _DISTINCTIONS:
        details = [distinction(run) for run in runs]
        kinds = Counter(label for label, _ in set(zip(found, details, strict=True)))
        found = [
            f"{label} {detail}".strip() if kinds[label] > 1 else label
            for label, detail in zip(found, details, strict=True)
        ]
    marked = [
        f"{label} ({', '.join(caveats(run))})" if caveats(run) else label
        for label, run in zip(found, runs, strict=True)
    ]
    return made_unique(marked, separator=" ")


def caveats(run: Run) -> list[str]:
    """What a reader must be told wherever the run is named."""
    applies = {
        "emulated": run.shim.emulated,
        "nothing executed": run.no_execution,
        "substituted build": bool(run.shim.substituted),
    }
    return [caveat for caveat, is_so in applies.items() if is_so]


def made_unique(names: Sequence[str], separator: str) -> list[str]:
    """Numbers the repeats."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in taken:
            number += 1
            candidate = f"{name}{separator}{number}"
        taken[candidate] = None
    return list(taken)


def described(run: Run) -> str:
    """What was measured, on one line."""
    shim = run.shim
    name = f"{shim.name} {shim.version}".strip()
    parts = [
        f"{name} (a model: evidence for nothing)" if shim.model else name,
        shim.hip_version and f"HIP {shim.hip_version}",
        "" if shim.model else shim.backend,
        "no device" if run.no_device else shim.device,
        *caveats(run),
    ]
    return ", ".join(filter(None, parts))
