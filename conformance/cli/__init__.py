"""The command line. Each module of this package is one command, a function named `command`."""

import importlib
import io
import pkgutil
import signal
import sys
import traceback

import typer

from conformance import __version__
from conformance.errors import UserError
from conformance.results.gate import NOTHING_CONCLUDED


def main() -> None:
    names = [m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_")]
    asked = [name for name in names if sys.argv[1:2] == [name]]
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    # Importing only the command that was asked for keeps start-up short.
    for name in asked or names:
        module = importlib.import_module(f"{__name__}.{name}")
        app.command(name, **getattr(module, "SETTINGS", {}))(module.command)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="hip-conformance")
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(NOTHING_CONCLUDED)
    except Exception:  # Python's own status, 1, would read as a finding.
        traceback.print_exc()
        sys.exit(NOTHING_CONCLUDED)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hip-conformance {__version__}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """A conformance suite for HIP and its shims."""
