"""The command line. Each module of this package is one command, a function named `command`."""

import functools
import importlib
import pkgutil
import signal
import sys
import traceback
from collections.abc import Callable

import typer

from conformance import __version__, files, limits
from conformance.errors import UserError
from conformance.outputs import streams
from conformance.results.gate import NOTHING_CONCLUDED
from conformance.toolchain.host import require_linux

# These would go on after a shim's refusal, and so repeat it for every shim.
_TRYING_EVERY_SHIM = {"doctor"}


def main() -> None:
    streams.guard()
    status = NOTHING_CONCLUDED
    try:
        _dispatch()
    except SystemExit as ended:
        status = int(ended.code or 0)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"error: {files.machine_error(error)}", file=sys.stderr)
    except MemoryError:
        shortage = UserError("memory ran out", "give smaller or fewer files")
        print(f"error: {limits.named_in(shortage)}", file=sys.stderr)
    except Exception:  # Python's own status, 1, would read as a finding.
        traceback.print_exc()
    sys.exit(streams.final_status(status))


def _dispatch() -> None:
    names = [m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_")]
    asked = [name for name in names if sys.argv[1:2] == [name]]
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # The boxed form shows a flag as if it took a value.
    )
    app.callback()(_options)
    # Importing only the command that was asked for keeps start-up short.
    for name in asked or names:
        module = importlib.import_module(f"{__name__}.{name}")
        command = _only_on_linux(module.command) if name in _TRYING_EVERY_SHIM else module.command
        app.command(name, **getattr(module, "SETTINGS", {}))(command)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(prog_name="hip-conformance")


def _only_on_linux(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def checked(**options: object) -> None:
        require_linux()
        command(**options)

    return checked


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
