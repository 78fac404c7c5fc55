"""Has a shim's own clang parse its device headers, for a snapshot."""

import re
import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformance.api.device.model import DeviceApi
from conformance.api.device.parse import Declared, declarations, names_of
from conformance.api.device.rules import rules
from conformance.build import messages
from conformance.support import files, processes
from conformance.support.errors import UserError
from conformance.toolchain.model import Toolchain

_DUMP = ("-std=c++17", "-w", "--cuda-device-only", "-fsyntax-only", "-Xclang", "-ast-dump=json")


def own_device_api(toolchain: Toolchain, version: str, manual: Path | None) -> DeviceApi:
    """`manual` is the folder of HIP's manual. A name that it holds is marked as documented."""
    documented = _words_of(manual) if manual else set()
    found = _declared(toolchain, "")
    known = {(one.name, one.overload) for one in found}
    for macro in rules().macros:
        new = (one for one in _declared(toolchain, macro) if (one.name, one.overload) not in known)
        found += [replace(one, overload=replace(one.overload, macro=macro)) for one in new]
    return DeviceApi(version, names_of(found, documented))


def _declared(toolchain: Toolchain, macro: str) -> list[Declared]:
    headers = [name for name in rules().headers if (toolchain.include / name).is_file()]
    lines = [f"#include <{name}>" for name in ("hip/hip_runtime.h", *headers)]
    flags = toolchain.architecture_flags(toolchain.architectures[:1])
    flags += [f"-D{macro}"] if macro else []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "api.cpp").write_text("\n".join([*lines, ""]), "utf-8")
        # The tree takes hundreds of megabytes, which is far more than a tool's output may.
        command = ["sh", "-c", '"$@" >tree.json', "sh", *toolchain.compile, *flags, *_DUMP]
        done = processes.run([*command, "api.cpp"], env=toolchain.env, cwd=Path(folder))
        if done.status != 0:
            raise UserError(
                f"the shim's compiler gives no syntax tree: {messages.first_error(done.output)}",
                "name a shim whose compiler is clang, such as --shim=rocm",
                done.output[: messages.MOST_OUTPUT],
            )
        return declarations(msgspec.json.decode(Path(folder, "tree.json").read_bytes()))


def _words_of(manual: Path) -> set[str]:
    """Those that the manual sets as code, since names such as `round` are plain English too."""
    pages = sorted(manual.rglob("*.rst"))
    if not pages:
        raise UserError(f"{manual} holds no .rst file", "name the docs folder of HIP's source")
    text = "\n".join(files.read_text(page, files.MOST_TOML_BYTES) for page in pages)
    code = re.findall(r"``.+?``|\b\w+ ?[(<]|\b\w*[_\d]\w*\b|\bhip[A-Z]\w+", text)
    return set(re.findall(r"\w+", " ".join(code)))
