"""Whether a project meets the conditions under which a case went wrong."""

from collections.abc import Mapping
from functools import cached_property

from conformance.corpus import conditions, cpp
from conformance.corpus.conditions import BUILD, FLAGS, TYPE
from conformance.profiles import names
from conformance.profiles.usage import Usage

# A trace notes these only where they hold, and for the whole process.
_SITUATIONS = ("capture", "thread", "devices")
_ON_EACH_SIDE = {
    "device": {"device", "managed"},
    "host": {"host", "pinned", "registered", "managed"},
}


class Meeting:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage

    def open_questions(
        self, wanted: Mapping[str, str], known: Mapping[str, str]
    ) -> list[str] | None:
        """In words, each of the `wanted` conditions that a call may or may not meet, given what is
        `known` of it. None if it cannot meet them all."""
        answers = {name: self._meets(name, value, known) for name, value in wanted.items()}
        if False in answers.values():
            return None
        return [
            conditions.in_words(n, wanted[n]) for n, answer in answers.items() if answer is None
        ]

    def _meets(self, name: str, value: str, known: Mapping[str, str]) -> bool | None:
        if name == FLAGS:
            return self._passes_flag(value.split(), known)
        if name == BUILD:
            return False if self._usage.is_optimised else None
        if name in _SITUATIONS and self._usage.is_traced:
            return None if name in known else False
        if name == "memory" and name not in known and "direction" in known:
            sides = [self._meets(side, value, known) for side in ("source", "destination")]
            return True if True in sides else None if None in sides else False
        if name in known:
            return known[name] == value
        if not self._may_have(name, value):
            return False
        if name in ("source", "destination") and "direction" in known:
            side = known["direction"].split("-to-")[name == "destination"]
            kinds = {kind for kind in _ON_EACH_SIDE[side] if self._may_have(name, kind)}
            return True if kinds == {value} else None if value in kinds else False
        return None

    def _passes_flag(self, flags: list[str], known: Mapping[str, str]) -> bool | None:
        """A case of several flags does not say which of them it failed with."""
        if FLAGS in known:
            passed = set(flags) & set(known[FLAGS].split())
            return False if not passed else True if len(flags) == 1 else None
        is_named = not self._usage.shows_constants or any(f in self._usage.uses for f in flags)
        return None if is_named else False

    def _may_have(self, name: str, value: str) -> bool:
        signs = conditions.signs_of(name, value)
        return not signs or any(map(self._may_show, signs))

    def _may_show(self, sign: str) -> bool:
        usage = self._usage
        if not sign.startswith("hip"):
            return not usage.shows_constructs or sign == f"{TYPE} int" or sign in usage.uses
        if sign in names.constants() and not usage.shows_constants:
            return True
        return bool(cpp.matching(self._hip_names, (sign,)))

    @cached_property
    def _hip_names(self) -> list[str]:
        return [name for name in self._usage.uses if name.startswith("hip")]
