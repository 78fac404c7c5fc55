"""A kernel as a tree of the grammar's productions: draws one, and writes it as C++."""

import itertools
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec import Struct

from conformance.corpus import cpp
from conformance.support import files

_HOLE = re.compile(r"@(?!locals|sum)([a-z]+)")
_NESTING = ("condition", "expr", "statement", "uniform")


class Production(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    defines: str = ""
    name: str = ""
    """A plain production has none, and is never the suspect of a fault."""

    @property
    def holes(self) -> list[str]:
        return _HOLE.findall(f"{self.defines} {self.code}")


class _Local(Struct, frozen=True, forbid_unknown_fields=True):
    declaration: str
    value: str = ""


class _Grammar(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    kernel: Production
    locals: dict[str, _Local]
    productions: dict[str, list[Production]]


@cache
def grammar() -> _Grammar:
    return files.read_toml(Path(__file__).with_name("grammar.toml"), _Grammar, 1)


@dataclass(frozen=True)
class Node:
    kind: str
    production: Production
    children: tuple["Node", ...] = ()

    def __iter__(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child

    @property
    def size(self) -> int:
        return sum(node != simplest(node.kind) for node in self if node.kind != "kernel")

    @property
    def features(self) -> list[str]:
        """The productions in it that are not plain."""
        return sorted({node.production.name for node in self} - {""})


def simplest(kind: str) -> Node:
    return Node(kind, grammar().productions[kind][0])


def plainly_around(part: Node, kind: str) -> Node | None:
    """The simplest node of a kind that holds this part, if a plain one can."""
    for production in grammar().productions[kind] if part.kind in _NESTING else ():
        if not production.name and part.kind in production.holes and part.kind != kind:
            at = production.holes.index(part.kind)
            children = [simplest(hole) for hole in production.holes]
            return Node(kind, production, (*children[:at], part, *children[at + 1 :]))
    return None


def drawn(chance: random.Random, size: int, banned: Collection[str] = ()) -> Node:
    """A kernel with about `size` productions that hold others."""

    def node(kind: str, production: Production, budget: int) -> Node:
        nesting = [hole for hole in production.holes if hole in _NESTING]
        # Statements get more, since that is where control flow comes from.
        weights = [
            chance.random() * (1 if hole in ("expr", "condition") else 3) for hole in nesting
        ]
        shares = (round(budget * weight / sum(weights)) for weight in weights)
        children = (chosen(h, next(shares) if h in _NESTING else 0) for h in production.holes)
        return Node(kind, production, tuple(children))

    def chosen(kind: str, budget: int) -> Node:
        allowed = [one for one in grammar().productions[kind] if one.name not in banned]
        fitting = [one for one in allowed if _fits(kind, one, budget)]
        return node(kind, chance.choice(fitting), max(budget - 1, 0))

    return node("kernel", grammar().kernel, size)


def _fits(kind: str, production: Production, budget: int) -> bool:
    """With no budget left, a statement is one that holds no other. A large one needs statements."""
    holes = set(production.holes).intersection(_NESTING)
    if budget == 0:
        return holes == {"expr"} if kind == "statement" else not holes
    needs_statements = budget > 6 and kind in ("statement", "uniform")
    return bool(holes & {"statement", "uniform"} if needs_statements else holes)


def source_of(kernel: Node) -> str:
    definitions: list[str] = []
    numbers = itertools.count(1)

    def written(node: Node) -> str:
        production, children = node.production, map(written, node.children)
        number = str(next(numbers)) if "$" in production.code else ""
        defines, code = (
            _with_locals(_HOLE.sub(lambda _: next(children), text.replace("$", number)))
            for text in (production.defines, production.code)
        )
        definitions.append(defines)
        return code

    definitions.append(written(kernel))
    return _indented("\n".join(definitions))


def _with_locals(function: str) -> str:
    if "@locals" not in function:
        return function
    names, used = set(cpp.names(function)), list[_Local]()
    for name, local in reversed(grammar().locals.items()):
        if name in names:
            used.insert(0, local)
            names |= cpp.names(local.declaration)
    total = " + ".join(["x", "3 * y", *(f"5u * ({one.value})" for one in used if one.value)])
    declarations = "\n".join(local.declaration for local in used)
    return function.replace("@locals", declarations).replace("@sum", total)


def _indented(code: str) -> str:
    lines, depth = [], 0
    for line in filter(None, (" ".join(line.split()) for line in code.splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
