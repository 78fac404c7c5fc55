import dataclasses
import textwrap

import typer

from conformance.cli._shared import with_session_options
from conformance.errors import UserError
from conformance.options import Options
from conformance.recording import heading_of
from conformance.results.gate import NOTHING_CONCLUDED, PASSED
from conformance.results.labels import described
from conformance.session import open_session, real_shims
from conformance.toolchain.definition import read_definition
from conformance.toolchain.diagnose import overridden_variables
from conformance.toolchain.locate import NotInstalledError


@with_session_options
def command(options: Options) -> None:
    """List the shims, each with the first thing wrong and its fix. Exits 2 if none works."""
    works, shim, bundle = False, options.shim, options.bundle
    for name in [shim] if shim or bundle else [*real_shims(), "builtin"]:
        notes = overridden_variables(read_definition(name)[0]) if name else []
        try:
            with open_session(dataclasses.replace(options, shim=name)) as session:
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
