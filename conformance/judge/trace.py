"""What one attempt at a case showed, before anyone judges it."""

import signal
from dataclasses import dataclass, field

from conformance.probes.protocol import Record
from conformance.records.model import Difference, Event, Kind, Value

__all__ = ["FROM_OUTSIDE", "Event", "Kind", "Trace", "in_words", "signal_name"]

_MOST_EVENTS = 1000
FROM_OUTSIDE = {signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGXCPU}


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    begun: bool = False
    ended: bool = False
    abandoned: bool = False
    """The probe ended itself, because a thread or a callback had to stop the case."""
    output: str = ""
    _called: dict[str, None] = field(default_factory=dict)
    _in_flight: list[str] = field(default_factory=list)
    _seen: set[Record] = field(default_factory=set)
    _peer_stage: str = ""
    """The last word from the case's second process."""

    @property
    def has_died(self) -> bool:
        return any(event.kind in ("crash", "timeout") for event in self.events)

    def add(self, record: Record) -> None:
        try:
            self._add(record)
        except ValueError:
            self.note("error", f"the probe wrote an unreadable record: {' '.join(record):.80}")

    def note(self, kind: Kind, what: str) -> None:
        """Records the end of the case, with the call that was in flight."""
        if self.ended:
            what += " at exit"
        elif not self.begun and kind != "error":
            what += " before main"
        in_flight = self._in_flight[-1] if self._in_flight else ""
        self.events.append(Event(kind, what, in_flight, called=tuple(self._called)))

    def _add(self, record: Record) -> None:
        match record:
            case ("begin",):
                self.begun = True
            case ("end",):
                self.ended = True
            case ("abandoned",):
                self.abandoned = True
            case ("call", function):
                self._called[function] = None
                self._in_flight.append(function)
            case ("return", function):
                if function in self._in_flight:
                    self._in_flight.reverse()
                    self._in_flight.remove(function)
                    self._in_flight.reverse()
            case ("observe", name, function, kind, text):
                self._report(("observe", name, text), "observe", function, name, kind, text)
            case ("differs", name, function, *parts) if len(parts) == 3:
                difference = Difference(*(str(_value("text", part)) for part in parts))
                identity = ("observe", name, "0")
                self._report(identity, "observe", function, name, "bool", "0", difference)
            case ("unlaunched", function, text):
                self._report(record, "unlaunched", function, "", "status", text)
            case ("refused", function, kind, text):
                self._report(record, "refused", function, "", kind, text)
            case ("skip", text):
                self._report(record, "skip", "", "", "text", text)
            case ("signal", number):
                self.note("crash", signal_name(int(number)))
            case ("peer", "hello" | "end" as stage):
                self._peer_stage = stage
            case ("peer", "gone", status):
                self._peer_gone(int(status))
            case ("unknown",):
                self.note("error", "the program does not hold this case")
            case _:
                raise ValueError

    def _peer_gone(self, status: int) -> None:
        """What the second process left unobserved is the shim's fault only if it died by itself."""
        stage, self._peer_stage = self._peer_stage, ""
        if stage == "end" or self.has_died:
            return
        if -status in FROM_OUTSIDE:
            self.note("error", f"the second process was ended from outside, by {in_words(status)}")
        elif stage:
            self.note("crash", in_words(status))
        else:
            self.events.append(Event("skip", "a second process cannot be started here"))

    def _report(
        self,
        identity: Record,
        event: Kind,
        function: str,
        name: str,
        kind: str,
        text: str,
        difference: Difference | None = None,
    ) -> None:
        if identity in self._seen:
            return
        if len(self._seen) < _MOST_EVENTS:
            self._seen.add(identity)
            status = kind if kind.endswith("status") else ""
            value = _value(kind, text)
            self.events.append(
                Event(event, value, function, name, status, tuple(self._called), difference)
            )
        elif self.events[-1].kind != "error":
            self.note("error", f"the case observes more than {_MOST_EVENTS} different values")


def signal_name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"


def in_words(status: int) -> str:
    """A negative status is a signal."""
    return signal_name(-status) if status < 0 else f"exit status {status}"


def _value(kind: str, text: str) -> Value:
    if kind == "text":
        return bytes.fromhex(text).decode(errors="replace")
    if kind == "real":
        return float(text)
    return bool(int(text)) if kind == "bool" else int(text)
