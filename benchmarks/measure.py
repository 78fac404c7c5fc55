"""Times one command, and watches its memory."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

_POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    """The harness's own peak, without the compilers and the probes."""
    has_compiled: bool


def measure(*arguments: object, folder: Path, module: str = "conformance") -> Measured:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    env = os.environ | caches_in(folder) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryFile("w+") as log:
        cached = set(folder.glob("entries/*"))
        start, kilobytes = time.perf_counter(), 0
        process = subprocess.Popen(command, env=env, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
            time.sleep(_POLL_SECONDS)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} failed:\n{output[-2000:]}")
    return Measured(seconds, kilobytes / 1024, set(folder.glob("entries/*")) != cached)


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def caches_in(folder: Path) -> dict[str, str]:
    """A cold run is cold for the driver's kernel cache too."""
    folder.mkdir(exist_ok=True)
    return dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HIP_CONFORMANCE_CACHE"), str(folder))
