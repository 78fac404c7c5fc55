"""Wishes for work on buffers, and for the memory behind them."""

import contextlib

from conformance.tools.explore.draft import Draft
from conformance.tools.explore.handles import need
from conformance.tools.explore.plan import look_at, release_of
from conformance.tools.explore.program import Call
from conformance.tools.explore.shapes import shaped
from conformance.tools.explore.timeline import Invalid

_WORK = ("fill", "copy", "copy", "kernel", "host-function")
_FEW_BUFFERS = 2
_TRIES = 4
_BYTES_TO_KEEP = (0, 0, 4096, 1 << 30)


def work(kind: str, draft: Draft, stream: int) -> None:
    perhaps_delay(draft, stream)
    for _ in range(_TRIES):
        with contextlib.suppress(Invalid):
            one_call(kind, draft, stream)
            return


def any_work(draft: Draft, stream: int) -> None:
    work(draft.dice.choice(_WORK), draft, stream)


def perhaps_delay(draft: Draft, stream: int) -> None:
    if draft.dice.random() < 0.45:
        with contextlib.suppress(Invalid):
            draft.add(draft.call("delay", stream=stream))


def one_call(kind: str, draft: Draft, stream: int) -> None:
    call = draft.call(kind)
    need(call.operation.takes_stream or not draft.model.capture)
    draft.add(with_buffers(draft, draft.supplied(call, stream), stream))


def with_buffers(draft: Draft, call: Call, stream: int) -> Call:
    """`stream` is for an allocation in a stream's order."""
    operation = call.operation
    if not operation.to:
        return call
    to = _buffer(draft, operation.to, stream, 0, operation.crosses)
    unlike = to if operation.does == "copy" else 0
    source = operation.source and _buffer(
        draft, operation.source, stream, unlike, operation.crosses
    )
    return reshaped(draft, call._replace(to=to, source=source or 0))


def reshaped(draft: Draft, call: Call) -> Call:
    """With another place in the same buffers, and another value."""
    sizes = (
        draft.model.handles.maker(n, "buffer").width for n in (call.to, call.source or call.to)
    )
    return shaped(call, next(sizes), next(sizes), draft.dice)


def look(draft: Draft, _: int) -> None:
    buffer = draft.one_of(draft.model.handles.all("buffer"))
    draft.add(look_at(buffer)._replace(thread=draft.thread))


def release(draft: Draft, stream: int) -> None:
    _release(draft, draft.one_of(draft.model.handles.all("buffer")), stream)


def use_a_pool(draft: Draft, stream: int) -> None:
    """Tunes or destroys a pool while work on its memory, or a release of it, is still queued."""
    pool = draft.any_handle("pool", draft.device)
    for _ in range(draft.dice.randint(1, 3)):
        perhaps_delay(draft, stream)
        call = draft.allocation(lambda one: "handle" in one.takes)
        call = call._replace(handle=pool, stream=stream)
        call = call._replace(serial=draft.add(call))
        any_work(draft, stream)
        if draft.dice.random() < 0.5:
            _release(draft, call, stream)
        if draft.dice.random() < 0.6:
            width = draft.dice.choice(_BYTES_TO_KEEP)
            draft.add(draft.call("tune-pool", handle=pool, width=width))
    if draft.dice.random() < 0.4:
        draft.add(draft.call("destroy-pool", handle=pool))


def _release(draft: Draft, buffer: Call, stream: int) -> None:
    draft.add(draft.supplied(release_of(buffer)._replace(thread=draft.thread), stream))


def _buffer(draft: Draft, kinds: tuple[str, ...], stream: int, unlike: int, crosses: bool) -> int:
    """Few buffers, so that calls often meet."""
    fitting = [
        made.serial
        for made in draft.model.handles.all("buffer")
        if made.operation.makes in kinds and made.serial != unlike
        if made.device == draft.device or made.operation.makes == "host" or crosses
    ]
    if draft.dice.random() < (len(fitting) / _FEW_BUFFERS) * 0.9:
        return draft.dice.choice(fitting)
    return draft.new_buffer(kinds, stream)
