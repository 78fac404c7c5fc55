"""Options that several commands take."""

import sys
from pathlib import Path
from typing import Annotated

import typer

Shim = Annotated[str, typer.Option("--shim", metavar="NAME|FILE", help="The shim.")]
ShimRoot = Annotated[
    Path | None, typer.Option("--shim-root", metavar="DIR", help="Where the shim is installed.")
]
Architectures = Annotated[
    list[str] | None,
    typer.Option("--offload-arch", metavar="ARCH", help="Build for this GPU. May be repeated."),
]
CaseFolders = Annotated[
    list[Path] | None,
    typer.Option("--cases", metavar="DIR", help="Also a folder of your own cases."),
]
BundleFolder = Annotated[
    Path | None, typer.Option("--bundle", metavar="DIR", help="Use what `build` made.")
]
Launcher = Annotated[
    str, typer.Option("--launcher", metavar="COMMAND", help="A prefix for every probe process.")
]
Jobs = Annotated[int, typer.Option("--jobs", metavar="N", help="Compilers at once.")]
RunFiles = Annotated[
    list[Path], typer.Argument(metavar="RUN...", help="Run files, or the harness's JUnit XML.")
]


def progress(message: str) -> None:
    print(f"[{message}]", file=sys.stderr)
