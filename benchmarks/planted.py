"""Plants faults over the builtin model, for `explore` to find."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from conformance.support.cache import Cache
from conformance.toolchain.discover import discover

_SOURCE = Path(__file__).with_name("planted_faults.cpp")


def planted_faults() -> list[str]:
    return re.findall(r'planted\("([\w-]+)"\)', _SOURCE.read_text())


def planting_library(folder: Path) -> Path:
    model, library = discover("builtin", None, (), Cache()), folder / "planted.so"
    flags = ["-std=c++17", "-shared", "-fPIC", "-w", "-o", str(library)]
    subprocess.run([*model.compile, *flags, str(_SOURCE), *model.libraries], check=True)
    return library


def launcher_for(fault: str, library: Path) -> str:
    return f"--launcher=env LD_PRELOAD={library} PLANTED_FAULT={fault}"


def first_finding(fault: str, library: Path, seed: int, seconds: int) -> tuple[float, str]:
    """How long it took, shrinking included, and its line. That is empty if there was none."""
    command = [sys.executable, "-m", "conformance", "explore", "--shim=builtin", f"--seed={seed}"]
    command += [f"--seconds={seconds}", f"--out={library.parent / fault}"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, launcher_for(fault, library)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as search:
        line = next((line for line in search.stdout or () if line.startswith("finding: ")), "")
        taken = time.perf_counter() - start
        search.terminate()
    return taken, line.strip()
