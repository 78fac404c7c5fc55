"""Lists the API of a set of headers with pycparser."""

import copy
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from pycparser import c_ast, c_generator, c_parser

from conformance.api import comments, preprocess
from conformance.api.model import RTC_HEADER, RUNTIME_HEADER, Api, Function, Parameter, Type
from conformance.support.errors import UserError

_PUBLIC_FUNCTION = re.compile(r"hip(rtc)?[A-Z]")
_PUBLIC_MACRO = re.compile(r"hip[A-Z]|hiprtc|HIP_(?!INCLUDE|VERSION)|HIPRTC_")
_PLAIN_VALUE = re.compile(r'(?!.*__)[^"]+')  # Neither a compiler extension nor prose.
_FOREIGN_TYPE = re.compile(r"_*(cu|CU|nv|libraryProp)|(u?int\w*|size|ptrdiff)_t$|bool$|FILE$")
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "|": operator.or_,
    "&": operator.and_, "<<": operator.lshift, ">>": operator.rshift,
}  # fmt: skip
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv}


def parse_headers(
    compiler: str, flags: Sequence[str], include: Path, prelude: Sequence[str] = ()
) -> Api:
    """The API of the headers in `include`. `flags` name that folder and the platform."""
    headers = [name for name in (RUNTIME_HEADER, RTC_HEADER) if (include / name).is_file()]
    includes = [f"#include <{name}>" for name in headers or ["hip/hip_runtime.h"]]
    text = preprocess.preprocess(compiler, flags, [*prelude, *includes])
    macros = preprocess.macros(text)
    try:
        nodes = _parse(preprocess.declarations(text))
    except c_parser.ParseError as error:
        raise UserError(
            f"the headers in {include} are not C ({error})",
            "for C++-only headers, run the suite: its compiler finds what they declare",
        ) from None
    functions = comments.with_documented_facts(_functions(nodes, macros), include, headers)
    renamed = {function.name for function in functions}
    parts = [macros.get(f"HIP_VERSION_{part}", "") for part in ("MAJOR", "MINOR", "PATCH")]
    return Api(
        version=".".join(filter(None, parts)),
        functions=tuple(functions),
        types=tuple(t for t in _types(nodes) if not _FOREIGN_TYPE.match(t.name or t.tag)),
        constants={
            name: body
            for name, body in macros.items()
            if _PUBLIC_MACRO.match(name) and _PLAIN_VALUE.fullmatch(body) and name not in renamed
        },
    )


def _parse(code: str) -> list[Any]:
    # C++ names a type by its bare tag, which a C parser takes only from a typedef.
    tags = sorted(set(re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", code)))
    typedefs = "".join(f"typedef int {tag};" for tag in tags)
    nodes: list[Any] = c_parser.CParser().parse(typedefs + code, "headers").ext
    return nodes[len(tags) :]


def _functions(nodes: list[Any], macros: dict[str, str]) -> list[Function]:
    public_name = {body: name for name, body in macros.items() if body.startswith(f"{name}R0")}
    found: dict[str, Function] = {}
    for node in nodes:
        is_function = isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl)
        if is_function and _PUBLIC_FUNCTION.match(node.name):
            function = _function(node)
            if node.name in public_name:
                function = replace(function, name=public_name[node.name], symbol=node.name)
            found.setdefault(function.name, function)
    return list(found.values())


def _function(node: Any) -> Function:
    listed = node.type.args.params if node.type.args else []
    parameters = []
    for index, parameter in enumerate(listed):
        if isinstance(parameter, c_ast.EllipsisParam) or _declare(parameter.type, "") == "void":
            continue
        name = parameter.name or f"argument{index}"
        parameters.append(Parameter(name, _declare(parameter.type, name)))
    return Function(
        name=node.name,
        returns=_declare(node.type.type, ""),
        parameters=tuple(parameters),
        header=RTC_HEADER if node.name.startswith("hiprtc") else RUNTIME_HEADER,
    )


def _types(nodes: list[Any]) -> Iterator[Type]:
    enumerators: dict[str, int] = {}
    for node in nodes:
        if isinstance(node, c_ast.Typedef):
            name, body = node.name, getattr(node.type, "type", None)
        elif isinstance(node, c_ast.Decl) and node.name is None:
            name, body = "", node.type
        else:
            continue
        if isinstance(body, c_ast.Enum) and body.values:
            yield Type("enum", name, body.name or "", values=_enumerate(body, enumerators))
        elif isinstance(body, c_ast.Struct | c_ast.Union) and body.decls:
            fields = tuple(Parameter(field.name or "", _code(field)) for field in body.decls)
            is_union = isinstance(body, c_ast.Union)
            yield Type("union" if is_union else "struct", name, body.name or "", fields=fields)
        elif name:
            yield Type("alias", name, declaration=_declare(node.type, name))


def _enumerate(enum: Any, known: dict[str, int]) -> dict[str, int]:
    values, value = {}, -1
    for item in enum.values.enumerators:
        value = _evaluate(item.value, known) if item.value else value + 1
        values[item.name] = known[item.name] = value
    return values


def _evaluate(node: Any, known: dict[str, int]) -> int:
    if isinstance(node, c_ast.Constant):
        digits = node.value.rstrip("uUlL")
        return int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    if isinstance(node, c_ast.ID) and node.name in known:
        return known[node.name]
    if isinstance(node, c_ast.Cast):
        return _evaluate(node.expr, known)
    if isinstance(node, c_ast.UnaryOp) and node.op in _UNARY:
        return _UNARY[node.op](_evaluate(node.expr, known))
    if isinstance(node, c_ast.BinaryOp) and node.op in _BINARY:
        return _BINARY[node.op](_evaluate(node.left, known), _evaluate(node.right, known))
    raise UserError(f"cannot evaluate the enum value {_code(node)}", "report this header to us")


def _declare(type_: Any, name: str) -> str:
    """C's declaration of `name` with this type, or the type alone."""
    type_ = innermost = copy.deepcopy(type_)
    while not isinstance(innermost, c_ast.TypeDecl):
        innermost = innermost.type
    innermost.declname = name
    return _code(c_ast.Decl(name, [], [], [], [], type_, None, None))


def _code(node: Any) -> str:
    text = " ".join(c_generator.CGenerator().visit(node).split())
    return re.sub(r" (\*+) ?", r"\1 ", text).strip()
