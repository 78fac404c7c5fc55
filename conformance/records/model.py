"""The records of a run file. Stored by users, so a field is only ever added, with a default."""

from typing import Literal

from msgspec import Struct, field

from conformance.records.verdicts import FAULTS, Verdict

RUN_FORMAT = 1

Basis = Literal["documented", "consensus", "declared", "unspecified"]
Value = bool | int | float | str
Macros = dict[str, str | None]
"""None for one that was asked for, and is not defined."""

EXECUTION = "execution"
PRESENCE_REVISION = "1"
"""Whether a function is declared and links does not depend on any case."""


NO_END = "no end in time"
"""What an attempt got if it timed out, in its own function or in one that blocked it."""


class Attempt(Struct, frozen=True, omit_defaults=True):
    """The outcome of one attempt, in words that stay the same from run to run."""

    verdict: Verdict
    got: str = ""
    observation: str = ""
    blocked_by: str = ""


Kind = Literal["observe", "refused", "unlaunched", "skip", "crash", "timeout", "error"]


class Difference(Struct, frozen=True):
    """The comparison that made an observation false."""

    expression: str
    got: str
    expected: str


class Event(Struct, frozen=True, omit_defaults=True):
    """One thing that an attempt showed."""

    kind: Kind
    value: Value
    """What was observed, the status that was refused, or in words what happened."""
    function: str = ""
    """The call in flight, or for an observation the last one that returned."""
    name: str = ""
    is_status: str = ""
    """`status` or `rtc-status`, if the value is one."""
    called: tuple[str, ...] = ()
    """Every function that was entered before."""
    difference: Difference | None = None
    aliases: tuple[str, ...] = ()
    """Every name that the shim has for the status."""


class Result(Struct, frozen=True, omit_defaults=True):
    """One case on one shim. It repeats what the case says, so that a run file stands alone."""

    id: str
    function: str
    verdict: Verdict
    area: str = ""

    call: str = ""
    """The call or expression at which the case went wrong."""
    got: str = ""
    """What happened there."""
    steady: str = ""
    """The observation's own value, where `got` shows values that may change from run to run."""
    expected: str = ""
    observation: str = ""
    """The name of the observation that did not match."""
    location: str = ""
    """The case's file, and the line at which it went wrong."""
    reason: str = ""
    """Why a case was skipped, blocked, not built or not run."""
    blocked_by: str = ""
    lacks: str = ""
    """The capability for want of which it was skipped, or `execution`."""
    missing_name: str = ""
    """The constant or type, not in the shim's headers, for want of which it was skipped."""
    owed: bool = True
    """False when the fault is the lack of something that this shim need not have."""
    excused_by_version: bool = False
    """A shim that claimed the newest HIP would not get off with this verdict."""
    observed: dict[str, Value] = {}
    """The last value of each observation."""
    trace: tuple[Event, ...] = ()
    """All that the attempt showed, where `observed` does not say enough to judge it again."""
    attempts: tuple[Attempt, ...] = ()
    """Kept when they disagree."""
    reruns: tuple[Attempt, ...] = ()
    """Further attempts, if it is flaky or differs from the baseline. They change no verdict."""
    output: str = ""
    """The end of what the shim or its compiler printed."""

    claim: str = ""
    basis: Basis = "documented"
    source: str = ""
    effect: bool = False
    """The case observes something other than a status."""
    edge: bool = False
    """The case is about an error path or an edge, not about ordinary use."""
    misuse: bool = False
    """The case's program is wrong, so no correct one meets its fault."""
    conditions: dict[str, str] = {}
    """Those under which the case uses its function, such as the kind of memory."""
    fingerprint: str = ""
    """The revision of the case that was run."""
    measured: str = ""
    """The hash of the very source that was run, by which a decision on revisions can be audited."""
    expectations: str = ""
    """The fingerprint of what was expected."""

    @property
    def steady_got(self) -> str:
        """What happened, in words that stay the same from run to run."""
        return self.steady or self.got

    @property
    def outcome(self) -> Attempt:
        return Attempt(self.verdict, self.steady_got, self.observation, self.blocked_by)

    @property
    def is_presence(self) -> bool:
        """This is a function's "declared? links?" probe, not a case of its behaviour."""
        return self.id == presence_id(self.function)

    @property
    def is_fault(self) -> bool:
        return self.verdict in FAULTS and self.owed

    @property
    def passes_or_stalls(self) -> bool:
        """Every attempt that ended was a pass, and one did end. An emulator stalls now and then."""
        ended = {one.verdict for one in self.attempts or [self.outcome] if one.got != NO_END}
        return ended == {Verdict.PASS}

    @property
    def charged_blocker(self) -> str:
        """Empty for an unspecified case, whose undefined input may be why another call failed."""
        return "" if self.basis == "unspecified" else self.blocked_by

    @property
    def summary(self) -> str:
        """What happened, on one line."""
        seen = f"got {self.got}" if self.got else ""
        if seen and self.expected:
            seen += f", expected {self.expected}"
        if seen and self.call:
            seen = f"{self.call}: {seen}"
        return " ".join("; ".join(filter(None, [self.reason, seen])).split())


class Shim(Struct, frozen=True, omit_defaults=True):
    """What was measured."""

    name: str
    version: str = ""
    """The shim's own release, where it differs from the HIP version that it claims."""
    hip_version: str = ""
    """From the header macros."""
    runtime_version: str = ""
    driver_version: str = ""
    backend: str = ""
    device: str = ""
    device_index: int = 0
    device_count: int = 0
    architectures: tuple[str, ...] = ()
    compiler: str = ""
    optimisation: str = ""
    """The -O flag with which the probes were built. Empty for the compiler's default."""
    library: str = ""
    library_hash: str = ""
    headers_hash: str = ""
    build_hash: str = ""
    """Of all else that shapes a probe: the compiler, its flags, and the files that it reads."""
    model: bool = False
    """Not a real HIP: evidence for nothing, and kept out of the published table."""
    emulated: bool = False
    cannot_show: str = ""
    """What a run on its emulated device says nothing about."""
    substituted: str = ""
    """What in this build of the shim is not its makers' own."""
    capabilities: dict[str, bool] = {}
    """What the device said that it has and lacks. One that it did not answer is left out."""
    macros: dict[str, Macros] = {}
    """Those that tell platforms apart, as the `host` and the `device` are compiled."""

    @property
    def lacking(self) -> frozenset[str]:
        return frozenset(name for name, has in self.capabilities.items() if not has)


class Suite(Struct, frozen=True, omit_defaults=True):
    version: str = ""
    digest: str = ""
    """Of every case's fingerprints, and of the judge."""
    judge: str = ""
    """Of the code that gives the verdicts."""
    ids: str = ""
    """Of the list of every id, by which a run shows that it has them all."""


class Settings(Struct, frozen=True):
    """The options that can change a verdict."""

    repeat: int
    case_timeout: float
    isolate: bool
    launcher_digest: str
    """Stands for the launcher's whole command, whose arguments may be private."""
    masks: tuple[str, ...] = ()
    """The variables that choose the device, which a scheduler sets for each job."""


class Run(Struct, frozen=True, kw_only=True):
    format: int = RUN_FORMAT
    shim: Shim
    suite: Suite = field(default_factory=Suite)
    date: str = ""
    """ISO 8601, UTC."""
    updated: str = ""
    """When `--update` last brought it up to date."""
    complete: bool = True
    """Every selected case has a result. An incomplete run passes no gate and gets no score."""
    no_device: bool = False
    no_execution: bool = False
    """The device answered calls but ran nothing, so only its answers were judged."""
    selection: str = ""
    """How the cases were narrowed, shards apart. Empty for the whole suite."""
    shard: tuple[int, int] | None = None
    """This one, from 1, and how many there are."""
    launcher: str = ""
    settings: Settings | None = None
    """Runs of release 0.1.0 have none."""
    environment: dict[str, str] = {}
    results: tuple[Result, ...]


def show(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def presence_id(function: str) -> str:
    return f"{function}/links"
