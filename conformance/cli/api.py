from typing import Annotated

import typer

from conformance.api.snapshots import format_api
from conformance.build.survey import own_api
from conformance.cache import Cache
from conformance.cli._shared import Shim, ShimRoot
from conformance.toolchain.discover import find_headers


def command(
    shim: Shim,
    shim_root: ShimRoot = None,
    json: Annotated[bool, typer.Option("--json", help="Print it as a snapshot.")] = False,
) -> None:
    """List the functions, enums and structs in a shim's headers."""
    api = own_api(find_headers(shim, shim_root, Cache()))
    if json:
        print(format_api(api), end="")
        return
    print(f"// HIP {api.version}: {len(api.functions)} functions")
    for function in api.functions:
        print(f"{function.signature};")
    for type_ in (type_ for type_ in api.types if type_.kind != "alias"):
        values = [f"{name} = {value}," for name, value in type_.values.items()]
        fields = [f"{field.declaration};" for field in type_.fields]
        print(type_.kind, type_.name or type_.tag, "{", *values, *fields, "};")
