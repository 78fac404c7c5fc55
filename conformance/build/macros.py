"""Asks the shim's compiler for the macros by which programs tell one platform from another."""

import re

from conformance.api.macros import RECORDED
from conformance.build.compiler import Compiler
from conformance.records.model import Macros

_ANSWER = re.compile(r"macro (host|device) (\w+) is <([^<>\"\n]*)>")


def platform_macros(compiler: Compiler) -> dict[str, Macros]:
    """For `host` and, if it compiles kernels apart, `device`. Empty if it does not say."""
    from conformance.probes import render

    defined: dict[str, dict[str, str]] = {}
    for side, name, value in _ANSWER.findall(compiler.messages(render.macros(RECORDED))):
        defined.setdefault(side, {})[name] = " ".join(value.split())
    return {side: {name: defined[side].get(name) for name in RECORDED} for side in sorted(defined)}
