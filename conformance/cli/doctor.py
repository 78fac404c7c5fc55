import textwrap

import typer

from conformance.cli._shared import Architectures, BundleFolder, Launcher, Shim, ShimRoot
from conformance.errors import UserError
from conformance.options import Options, parse_launcher
from conformance.recording import heading_of
from conformance.results.gate import NOTHING_CONCLUDED, PASSED
from conformance.results.labels import described
from conformance.session import open_session, real_shims
from conformance.toolchain.definition import read_definition
from conformance.toolchain.diagnose import overridden_variables
from conformance.toolchain.locate import NotInstalledError


def command(
    shim: Shim = "",
    shim_root: ShimRoot = None,
    offload_arch: Architectures = None,
    bundle: BundleFolder = None,
    launcher: Launcher = "",
) -> None:
    """List the shims, each with the first thing wrong and its fix. Exits 2 if none works."""
    works = False
    for name in [shim] if shim or bundle else [*real_shims(), "builtin"]:
        notes = overridden_variables(read_definition(name)[0]) if name else []
        options = Options(
            shim=name,
            shim_root=shim_root,
            architectures=tuple(offload_arch or ()),
            bundle=bundle,
            launcher=parse_launcher(launcher),
        )
        try:
            with open_session(options) as session:
                print(f"{name or bundle}: works: {described(heading_of(session))}")
                works = True
        except NotInstalledError as error:
            print(f"{name}: not installed: {error.line}")
            continue
        except UserError as error:
            print(f"{name or bundle}: broken: {error.line}")
            print(textwrap.indent(error.detail, "    "), end="\n" if error.detail else "")
        for note in notes:
            print(f"    also: {note.line}")
    raise typer.Exit(PASSED if works else NOTHING_CONCLUDED)
