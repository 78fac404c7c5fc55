"""Options that several commands take."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

import typer

from conformance.flags import FLAGS, Flag, options_of

Command = Callable[..., None]


def _option(name: str) -> Any:
    flag = FLAGS[name]
    return typer.Option(
        flag.flag, metavar=flag.metavar or None, help=f"{flag.help[0].upper()}{flag.help[1:]}."
    )


Shim = Annotated[str, _option("shim")]
ShimRoot = Annotated[Path | None, _option("shim_root")]
ShimVersion = Annotated[str, _option("shim_version")]
Architectures = Annotated[list[str] | None, _option("architectures")]
Optimise = Annotated[int | None, _option("optimise")]
CaseFolders = Annotated[list[Path] | None, _option("case_folders")]
Jobs = Annotated[int, _option("jobs")]
RunFiles = Annotated[
    list[Path], typer.Argument(metavar="RUN...", help="Run files, or the harness's JUnit XML.")
]


def with_options_but(*left_out: str) -> Callable[[Command], Command]:
    return functools.partial(with_session_options, left_out=left_out)


def with_session_options(command: Command, left_out: tuple[str, ...] = ()) -> Command:
    """Gives a command the flags of a run, in place of its first parameter, an `Options`."""
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def with_flags(**given: Any) -> None:
        command(options_of(given), **{p.name: given[p.name] for p in own if p.name in given})

    parameters = [*(_parameter(f) for f in FLAGS.values() if f.option not in left_out), *own]
    # typer reads these two.
    with_flags.__dict__["__signature__"] = inspect.Signature(parameters)
    with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_flags


def _parameter(flag: Flag) -> inspect.Parameter:
    kind: Any = GenericAlias(list, flag.kind) if flag.repeats else flag.kind
    kind = kind | None if flag.default is None else kind
    annotation: Any = Annotated[kind, _option(flag.option)]
    how = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(flag.name, how, default=flag.default, annotation=annotation)
