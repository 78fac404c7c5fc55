"""List the functions, enums and structs in a shim's headers."""

from argparse import Namespace
from pathlib import Path

from conformance.api.device.model import DeviceApi
from conformance.api.snapshots import format_api
from conformance.build.device_api import own_device_api
from conformance.build.survey import own_api
from conformance.run.flags import Flags, of_a_run, switch, value
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.discover import discover, find_headers

FLAGS: Flags = {
    "--shim": value("NAME|FILE", "the shim", required=True),
    **of_a_run("--shim-root"),
    "--json": switch("print it as a snapshot"),
    "--device": switch("list what kernels can use, with the shim's clang"),
    "--manual": value("DIR", "HIP's docs folder, by which --device marks names", Path),
}


def command(given: Namespace) -> None:
    if given.manual and not given.device:
        raise UserError("--manual is for the device API", "add --device, or drop it")
    api = own_api(find_headers(given.shim, given.shim_root, Cache()))
    if given.device:
        listed = own_device_api(
            discover(given.shim, given.shim_root, (), Cache()), api.version, given.manual
        )
        print(format_api(listed) if given.json else _as_declarations(listed), end="")
        return
    if given.json:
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
