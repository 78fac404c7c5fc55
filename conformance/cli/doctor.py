"""List the shims, each with the first thing wrong and its fix. Exits 2 if none works."""

import dataclasses
import textwrap
from argparse import Namespace

from conformance.records.labels import described
from conformance.run.flags import OF_A_SESSION, Flags, options_of
from conformance.run.recording import heading_of
from conformance.run.session import open_session, real_shims
from conformance.support.errors import NOTHING_CONCLUDED, PASSED, UserError
from conformance.toolchain.definition import read_definition
from conformance.toolchain.diagnose import overridden_variables
from conformance.toolchain.host import require_linux
from conformance.toolchain.locate import NotInstalledError

FLAGS: Flags = OF_A_SESSION


def command(given: Namespace) -> int:
    require_linux()  # Or else each shim would repeat the refusal.
    options = options_of(given)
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
    return PASSED if works else NOTHING_CONCLUDED
