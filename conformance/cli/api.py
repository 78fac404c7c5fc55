from pathlib import Path
from typing import Annotated

import typer

from conformance.api.device.model import DeviceApi
from conformance.api.snapshots import format_api
from conformance.build.device_api import own_device_api
from conformance.build.survey import own_api
from conformance.cache import Cache
from conformance.cli._shared import Shim, ShimRoot
from conformance.errors import UserError
from conformance.toolchain.discover import discover, find_headers


def command(
    shim: Shim,
    shim_root: ShimRoot = None,
    json: Annotated[bool, typer.Option("--json", help="Print it as a snapshot.")] = False,
    device: Annotated[
        bool, typer.Option("--device", help="List what kernels can use, with the shim's clang.")
    ] = False,
    manual: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="HIP's docs folder, by which --device marks names."),
    ] = None,
) -> None:
    """List the functions, enums and structs in a shim's headers."""
    if manual and not device:
        raise UserError("--manual is for the device API", "add --device, or drop it")
    api = own_api(find_headers(shim, shim_root, Cache()))
    if device:
        listed = own_device_api(discover(shim, shim_root, (), Cache()), api.version, manual)
        print(format_api(listed) if json else _as_declarations(listed), end="")
        return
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


def _as_declarations(api: DeviceApi) -> str:
    lines = [f"// HIP {api.version}: {len(api.names)} device names"]
    for name in api.names:
        for one in name.overloads:
            call = f"{one.returns} {name.qualified}({', '.join(one.parameters)});"
            lines.append(call if one.returns else f"struct {name.qualified};")
    return "\n".join([*lines, ""])
