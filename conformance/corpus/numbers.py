"""Works out the placeholders of the template `numbers` from a case's parameters."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

TEMPLATE = "numbers"
_OPERANDS = "xyzw"
_HIP_BOUNDS = "@manual: math API"
_CUDA_BOUNDS = "CUDA C++ Programming Guide 13.0: Mathematical Functions"
_OPENCL_BOUNDS = "the OpenCL C specification: Relative Error as ULPs"

_Figure = int | float | list[int | float]


class _Parameters(Struct):
    """docs/kernel-language.md explains them, and the template has their defaults."""

    function: str
    exact: str | int | float
    T: str
    P: str
    takes: str
    gives: str
    written_as: str
    read_as: str
    before: str
    call: str
    typed: bool
    is_ordinary: bool
    limits: list[int | float | str]
    hip: _Figure
    cuda: _Figure
    opencl: _Figure
    absolute: _Figure
    precision: int
    manual: str
    differs: str
    inputs_in_words: str

    def spelled_out(self, code: str) -> str:
        typed = re.sub(r"\b[TP](?=\d?\b)", lambda found: getattr(self, found[0]), code)
        return typed.replace("$", self.function)

    def types(self, listed: str) -> list[str]:
        return self.spelled_out(listed).split(", ")

    def bound(self, figure: _Figure) -> float:
        if not isinstance(figure, list):
            return figure
        if self.precision not in range(len(figure)):
            raise ValueError(f"{figure} has no figure for the precision {self.precision}")
        return figure[self.precision]


def placeholders(parameters: Mapping[str, Any]) -> dict[str, Any]:
    given = msgspec.convert(parameters, _Parameters, strict=False)
    if given.exact == "":
        raise ValueError("'exact' is undefined")
    if given.is_ordinary and len(given.limits) < 2:
        raise ValueError("ordinary inputs need 'limits'")
    if len(given.types(given.takes)) > len(_OPERANDS):
        raise ValueError(f"'takes' has more than {len(_OPERANDS)} operands")
    return _kernel(given) | _oracle(given) | _sweep(given) | _bounds(given) | _basis(given)


def _operands(given: _Parameters) -> dict[str, str]:
    """The type of each, by its name."""
    return dict(zip(_OPERANDS, given.types(given.takes), strict=False))


def _kernel(given: _Parameters) -> dict[str, Any]:
    operands, types = _operands(given), given.types(given.gives)
    results = given.spelled_out(given.call or f"$({', '.join(operands)})").split("; ")
    if len(results) > len(types):
        raise ValueError("'call' has more results than 'gives' has types")
    reads = [
        f"const auto {name} = NumberSlot::operand<{kind}>(in, {column});"
        for column, (name, kind) in enumerate(operands.items())
    ]
    before = given.spelled_out(given.before).strip().removesuffix(";")
    puts = [
        f"NumberSlot::put<{types[column]}>(out, {column}, {result});"
        for column, result in enumerate(results)
    ]
    first = f"{before};".splitlines() if before else []
    return {"read_operands": "\n  ".join(reads), "call_and_put_results": "\n  ".join(first + puts)}


def _oracle(given: _Parameters) -> dict[str, Any]:
    exact = given.spelled_out(str(given.exact))
    if exact.startswith("{") or exact.endswith("(v)"):
        return {"define_of_one": "", "exact_results": exact}
    operands = _operands(given)
    declared = [f"{kind if given.typed else 'Real'} {name}" for name, kind in operands.items()]
    is_pair = given.gives.endswith(("P", "2")) or given.read_as.endswith(("pair", "2"))
    lanes = 2 if is_pair else 1
    scalars = [f"v[{index}]" for index in range(lanes * len(operands))]
    results = "".join(f"of_one({', '.join(scalars[lane::lanes])}), " for lane in range(lanes))
    return {
        "define_of_one": f"Real of_one({', '.join(declared)}) {{ return {exact}; }}",
        "exact_results": f"{{ {results}}}",
    }


def _sweep(given: _Parameters) -> dict[str, Any]:
    def formats(listed: str) -> str:
        return ", ".join(f'NumberFormat("{name}")' for name in given.types(listed))

    limits = given.limits if given.is_ordinary else []
    inputs = "inputs of every kind, the special values among them"
    if limits:
        inputs = f"inputs from {limits[0]} to {limits[1]}"
    return {
        "operand_formats": formats(given.written_as or given.takes),
        "result_formats": formats(given.read_as or given.gives),
        "input_limits": ", ".join(map(str, limits)),
        "inputs_in_words": given.inputs_in_words or inputs,
    }


def _bounds(given: _Parameters) -> dict[str, Any]:
    """The loosest of the sources decides, so that no shim fails for what its platform allows."""
    hip, cuda, opencl = map(given.bound, (given.hip, given.cuda, given.opencl))
    ulps, absolute = max(hip, cuda, opencl), given.bound(given.absolute)
    cited = [
        (hip, f"{hip} ULP in {_HIP_BOUNDS}"),
        (cuda, f"{cuda} ULP in {_CUDA_BOUNDS}"),
        (absolute, f"an error of {absolute} in {_CUDA_BOUNDS}"),
        (opencl, f"{opencl} ULP in {_OPENCL_BOUNDS}"),
    ]
    allowed = [words for bound, words in ((ulps, f"{ulps} ULP"), (absolute, absolute)) if bound]
    return {
        "ulps": ulps,
        "absolute_error": absolute,
        "worst": "worst_absolute_error" if absolute else "worst_ulps",
        "within_the_bound_of": f"within {' or '.join(map(str, allowed))} of " if allowed else "",
        "sources_of_the_bound": "".join(f"; {words}" for bound, words in cited if bound),
    }


def _basis(given: _Parameters) -> dict[str, Any]:
    basis = "unspecified" if given.differs else "documented" if given.manual else "consensus"
    source = f"@manual: {given.manual}" if given.manual else given.differs
    return {"its_basis": basis, "source_of_the_basis": source or "ROCm 7.2.4 and @on_cuda"}
