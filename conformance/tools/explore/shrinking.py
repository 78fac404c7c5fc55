"""Makes a program that shows a fault as short and as plain as it can be."""

from collections.abc import Callable, Iterator

from conformance.support import clock
from conformance.tools.explore import drawing
from conformance.tools.explore.operations import Operation, of_kind
from conformance.tools.explore.plan import Plan, look_at, planned
from conformance.tools.explore.program import NULL_STREAM, Call, Program
from conformance.tools.explore.repertoire import Repertoire
from conformance.tools.explore.wishes import granted

_MOST_SECONDS = 120
_TRIALS_OF_WISHES = 25
"""Fewer wishes mean other waits too, which no deletion of calls gives. But they are coarse."""
_SMALLEST_BUFFER = 256


class Shrinker:
    def __init__(self, plan: Plan, repertoire: Repertoire, fails: Callable[[Plan], bool]) -> None:
        self.best, self._repertoire, self._fails = plan, repertoire, fails
        self._tried = {plan.program}
        self._deadline = clock.running_seconds() + _MOST_SECONDS

    def by_wishes(self, seed: str, wishes: drawing.Wishes) -> None:
        def fails(fewer: drawing.Wishes) -> bool:
            if len(self._tried) > _TRIALS_OF_WISHES or self._is_late:
                raise drawing.Enough
            plan = granted(fewer, self._repertoire)
            is_shorter = len(plan.program) < len(self.best.program)
            return plan.program == self.best.program or (is_shorter and self._accepts(plan))

        drawing.shrink(seed, wishes, fails)

    def by_calls(self) -> None:
        """Every call that stays keeps its serial."""
        before = None
        while before != self.best.program:
            before = self.best.program
            self._delete()
            self._simplify()

    @property
    def _is_late(self) -> bool:
        return clock.running_seconds() > self._deadline

    def _delete(self) -> None:
        """What needs a deleted call goes with it."""
        size = max(1, len(self.best.program) // 2)
        while size:
            end = len(self.best.program)
            while end > 0:
                calls = self.best.program
                self._try((*calls[: max(0, end - size)], *calls[end:]))
                end = min(end - size, len(self.best.program))
            size //= 2

    def _simplify(self) -> None:
        self._try(tuple(call._replace(thread=0) for call in self.best.program))
        self._try(tuple(call._replace(device=0) for call in self.best.program))
        for fewer in (_bypassed, _merged):
            while any(map(self._try, fewer(self.best.program))):
                pass
        for serial in [call.serial for call in self.best.program]:
            while any(map(self._try, _with_plainer(self.best.program, serial))):
                pass

    def _try(self, calls: Program) -> bool:
        return self._accepts(planned(calls, self._repertoire))

    def _accepts(self, plan: Plan) -> bool:
        if plan.program in self._tried or not plan.program or self._is_late:
            return False
        self._tried.add(plan.program)
        if is_failing := self._fails(plan):
            self.best = plan
        return is_failing


def _bypassed(program: Program) -> Iterator[Program]:
    """Without a node. Those that came after it come after what it did, and so keep their order."""
    for gone in (call for call in program if call.operation.kind == "add-node"):
        edges = [call for call in program if call is gone or call.node == gone.serial]
        before = [node for call in edges for node in call.after]
        yield tuple(_rerouted(call, gone.serial, before) for call in program if call not in edges)


def _rerouted(call: Call, gone: int, before: list[int]) -> Call:
    nodes = (one for node in call.after for one in (before if node == gone else [node]))
    return call._replace(after=tuple(dict.fromkeys(nodes)))


def _merged(program: Program) -> Iterator[Program]:
    """With an earlier handle of its sort in place of another, or the null stream."""
    for sort in ("stream", "buffer", "graph", "executable", "module", "pool"):
        made = [call.serial for call in program if call.operation.creates == sort]
        for at, gone in enumerate(made):
            for kept in [NULL_STREAM] * (sort == "stream") + made[:at]:
                yield tuple(call.renamed({gone: kept}) for call in program if call.serial != gone)


def _with_plainer(program: Program, serial: int) -> Iterator[Program]:
    for at, call in enumerate(program):
        for plainer in _plainer(call) if call.serial == serial else ():
            if plainer != call:
                rest = (_following(later, plainer) for later in program[at + 1 :])
                yield (*program[:at], plainer, *rest)


def _plainer(call: Call) -> Iterator[Call]:
    operation = call.operation
    others = of_kind(operation.kind)
    for other in others[: min(others.index(operation), 3)]:
        yield _recast(call, other)
    for node in call.after:
        yield call._replace(after=tuple(one for one in call.after if one != node))
    yield call._replace(thread=0)
    yield call._replace(stream=NULL_STREAM)
    yield call._replace(to_offset=0, source_offset=0)
    if operation.kind == "allocate":
        yield call._replace(width=_SMALLEST_BUFFER)
    elif operation.to and operation.kind != "look":
        yield call._replace(depth=1)
        yield call._replace(width=min(call.width, 16))
        yield call._replace(value=0) if operation.does == "copy" else call


def _recast(call: Call, operation: Operation) -> Call:
    """As a call of another operation, without what that one does not take."""
    return call._replace(
        name=operation.name,
        stream=call.stream if operation.takes_stream else NULL_STREAM,
        handle=call.handle if "handle" in operation.takes else 0,
        other=call.other if "other" in operation.takes else 0,
        to=call.to if operation.to else 0,
        source=call.source if operation.source else 0,
        source_offset=call.source_offset if operation.source else 0,
        to_offset=call.to_offset if operation.to else 0,
        value=call.value % 256,
        height=1,
        depth=1,
        to_pitch=0,
        source_pitch=0,
    )


def _following(call: Call, changed: Call) -> Call:
    """A look depends on its buffer's kind and size."""
    is_look_at_it = call.operation.kind == "look" and call.to == changed.serial
    return (
        look_at(changed)._replace(serial=call.serial, thread=call.thread) if is_look_at_it else call
    )
