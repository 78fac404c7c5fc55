"""Follows the `#if` branches of one file, to say under which conditions a place is compiled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from conformance.profiles import guards
from conformance.profiles.usage import Guards

_COMMENT = re.compile(r"//.*|/\*.*?(?:\*/|\Z)|\\\n", re.DOTALL)
_TESTED = re.compile(r"\bdefined\s*\(\s*(\w+)\s*\)|\bdefined\s+(\w+)|\b([A-Za-z_]\w*)")


@dataclass(frozen=True)
class _Chain:
    start: int
    around: Guards
    passed_over: Guards
    """The conditions of the earlier branches."""
    condition: str


class Branches:
    def __init__(self, defined: Mapping[str, str] | None = None) -> None:
        """`defined` has the macros of the compiler's command line."""
        self.guards: Guards = ()
        self._open: list[_Chain] = []
        self._defined: dict[str, tuple[str, Guards]] = {
            name: (value, ()) for name, value in (defined or {}).items()
        }

    @property
    def are_live(self) -> bool:
        return guards.NEVER not in self.guards

    def fork(self) -> "Branches":
        """For reading ahead. It shares the macros, which it would only define again."""
        other = Branches()
        other.guards, other._open, other._defined = self.guards, [*self._open], self._defined
        return other

    def define(self, name: str, value: str) -> None:
        self._defined[name] = _COMMENT.sub(" ", value).strip(), self.guards

    def undefine(self, name: str) -> None:
        self._defined.pop(name, None)

    def open(self, directive: str, text: str, start: int) -> None:
        self._enter(_Chain(start, self.guards, (), self._condition(directive, text)))

    def turn(self, directive: str, text: str) -> None:
        """At `#elif` or `#else`."""
        if self._open:
            chain = self._open.pop()
            self.guards = chain.around
            condition = self._condition(directive.removeprefix("el"), text)
            passed_over = (*chain.passed_over, chain.condition)
            self._enter(replace(chain, passed_over=passed_over, condition=condition))

    def close(self) -> tuple[int, Guards] | None:
        """If each branch was for a platform: where the chain began, and when none is taken."""
        if not self._open:
            return None
        chain = self._open.pop()
        self.guards = chain.around
        tried = (*chain.passed_over, chain.condition)
        if len(tried) < 2 or not all(map(guards.is_about_platforms, tried)):
            return None
        return chain.start, _joined(chain.around, *map(guards.negated, tried))

    def _enter(self, chain: _Chain) -> None:
        self._open.append(chain)
        earlier = map(guards.negated, chain.passed_over)
        self.guards = _joined(chain.around, *earlier, chain.condition)

    def _condition(self, directive: str, text: str) -> str:
        text = " ".join(_COMMENT.sub(" ", text).split())
        forms = {"if": text, "ifdef": f"defined({text})", "ifndef": f"!defined({text})"}
        return _TESTED.sub(self._filled_in, forms.get(directive, guards.ALWAYS))

    def _filled_in(self, found: re.Match[str]) -> str:
        """What the file itself has defined, in this branch or around it, is settled."""
        name = found[1] or found[2] or found[3]
        value, where = self._defined.get(name, (None, ()))
        if value is None or self.guards[: len(where)] != where:
            return found[0] if found[3] else f"defined({name})"
        if not found[3]:
            return guards.ALWAYS
        return value if value.isdigit() else name


def _joined(around: Guards, *conditions: str) -> Guards:
    truths = ((one, guards.truth(one, {})) for one in conditions)
    open_ones = (one if truth is None else guards.NEVER for one, truth in truths if not truth)
    return (*around, *open_ones)
