"""The command line.

Each module of this package is one command. Its docstring is its help, `FLAGS` has its options,
and `command` takes their values and gives the exit status.
"""

import argparse
import importlib
import signal
import sys
import traceback
from functools import partial
from types import ModuleType

from conformance import __version__
from conformance.run.flags import declare
from conformance.support import files, limits, streams
from conformance.support.errors import NOTHING_CONCLUDED, UserError

COMMANDS = {
    "to measure a shim": ["doctor", "run", "build", "merge", "explore"],
    "to read its results": ["report", "diff", "baseline", "triage", "repro"],
    "to port a project": ["check", "trace"],
    "to maintain the suite": ["lint", "revise", "coverage", "sabotage", "api", "settle", "freeze"],
}
_INTERRUPTED = 128 + signal.SIGINT


def main() -> None:
    streams.guard()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = NOTHING_CONCLUDED
    try:
        status = _dispatch(sys.argv[1:])
    except SystemExit as ended:
        status = int(ended.code or 0)
    except KeyboardInterrupt:
        status = _INTERRUPTED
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


def _dispatch(words: list[str]) -> int:
    """Only the command that is asked for is imported, which keeps start-up short."""
    names = [name for group in COMMANDS.values() for name in group]
    if not words or words[0] not in names:
        overview = _overview(names)
        if words:
            overview.parse_args(words[:1])  # Which exits.
        overview.exit(NOTHING_CONCLUDED, overview.format_help())
    module = _module(words[0])
    parser = argparse.ArgumentParser(
        f"hip-conformance {words[0]}",
        description=module.__doc__,
        formatter_class=partial(argparse.HelpFormatter, max_help_position=26),
        allow_abbrev=False,
    )
    declare(parser.add_argument, module.FLAGS)
    parse = getattr(module, "parse", argparse.ArgumentParser.parse_intermixed_args)
    return int(module.command(parse(parser, words[1:])) or 0)


def _overview(names: list[str]) -> argparse.ArgumentParser:
    groups = [
        "\n".join([f"commands {purpose}:", *(f"  {name:10}{_summary(name)}" for name in group)])
        for purpose, group in COMMANDS.items()
    ]
    parser = argparse.ArgumentParser(
        "hip-conformance",
        description="\n\n".join(["A conformance suite for HIP and its shims.", *groups]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("command", choices=names, metavar="COMMAND", help="each has its own --help")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _summary(name: str) -> str:
    return str(_module(name).__doc__).partition(".")[0]


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")
