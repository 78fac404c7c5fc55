"""Lists the device API from the syntax tree that clang prints as JSON."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.api.device.model import Name, Overload
from conformance.api.device.rules import fits, rules

Node = dict[str, Any]

_SCOPES = ("", "cooperative_groups")
_TYPES = {"TypedefDecl", "TypeAliasDecl", "CXXRecordDecl"}
_ADORNMENT = re.compile(r"\b(?:__restrict|_Nonnull|struct|volatile)\b ?| ?&$|^const (?!.*\*)")
_PLAIN_TYPE = re.compile(
    r"(?:const |unsigned |signed |long |short |char|int|long|short|float|double)+"
)


class Declared(Struct, frozen=True):
    name: str
    scope: str
    file: str
    overload: Overload


def declarations(tree: Node) -> list[Declared]:
    return list(_Walk().declarations(tree, ""))


def names_of(found: Sequence[Declared], documented: Collection[str]) -> tuple[Name, ...]:
    """Of two overloads that differ only in `const`, the first is kept."""
    by_name = defaultdict(list)
    for one in found:
        by_name[one.name].append(one)
    names = []
    for name, own in by_name.items():
        overloads = {one.overload.case_name: one.overload for one in reversed(own)}
        ordered = tuple(overloads[key] for key in sorted(overloads))
        is_documented = name in documented or fits(name, rules().described)
        names.append(Name(name, _area(own[0]), ordered, own[0].scope, is_documented))
    return tuple(sorted(names, key=lambda name: (name.area, name.name)))


def _area(declared: Declared) -> str:
    subject = f"{declared.name} {declared.file}"
    return next(area for pattern, area in rules().areas.items() if re.search(pattern, subject))


class _Walk:
    """clang names a node's file only where it differs from the last one that it printed."""

    def __init__(self) -> None:
        self._file = ""

    def declarations(self, node: Node, scope: str) -> Iterator[Declared]:
        self._follow(node.get("loc", {}))
        file, kind, name = PurePosixPath(self._file).name, node.get("kind"), node.get("name", "")
        if kind in ("TranslationUnitDecl", "LinkageSpecDecl", "NamespaceDecl"):
            self._follow(node.get("range", {}))
            inner = f"{scope}::{name}".removeprefix("::") if kind == "NamespaceDecl" else scope
            for child in node.get("inner", ()):
                yield from self.declarations(child, inner)
            return
        self._follow([value for key, value in node.items() if key != "loc"])
        if scope in _SCOPES and fits(file, rules().files) and not fits(name, rules().internal):
            header = next((one for one, own in rules().headers.items() if fits(file, own)), "")
            for overload in _overloads(node):
                yield Declared(name, scope, file, replace(overload, header=header))

    def _follow(self, value: Any) -> None:
        if isinstance(value, dict):
            self._file = value.get("file", self._file)
            value = [inner for key, inner in value.items() if key != "includedFrom"]
        for inner in value:
            if isinstance(inner, dict | list):
                self._follow(inner)


def _overloads(node: Node) -> Iterator[Overload]:
    kind, name = node.get("kind"), node.get("name", "")
    if kind in _TYPES and fits(name, rules().types):
        yield Overload()
    elif kind == "FunctionDecl":
        yield from _callable(node, {})
    elif kind == "FunctionTemplateDecl":
        function = _children(node, "FunctionDecl")[0]
        for rule in (rule for rule in rules().template if fits(name, rule.names)):
            for types in itertools.product(*rule.arguments.values()):
                yield from _callable(function, dict(zip(rule.arguments, types, strict=True)))


def _callable(function: Node, arguments: dict[str, str]) -> Iterator[Overload]:
    def filled(type_: str) -> str:
        type_ = re.sub(r"\w+", lambda word: arguments.get(word[0], word[0]), type_)
        return _ADORNMENT.sub("", type_).strip()

    parameters = tuple(filled(_type_of(one)) for one in _children(function, "ParmVarDecl"))
    is_public = not any(fits(one, rules().internal_types) for one in parameters)
    if is_public and _children(function, "CUDADeviceAttr"):
        returns = function["type"]["qualType"].partition("(")[0].strip()
        yield Overload(parameters, filled(returns))


def _type_of(parameter: Node) -> str:
    """The names that the headers give to plain numbers differ between versions and shims."""
    written, bare = parameter["type"]["qualType"], parameter["type"].get("desugaredQualType", "")
    return str(bare if _PLAIN_TYPE.fullmatch(bare) else written)


def _children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", ()) if child.get("kind") == kind]
