"""Waits until the harness is gone, even by SIGKILL, then ends every process that carries its mark.

Run as a script by `processes`. The harness holds our standard input open while it lives.
"""

import os
import signal
import sys
import time

_GRACE_ROUNDS = 10
_ROUNDS = 40
_ROUND_SECONDS = 0.05


def _marked(mark: bytes) -> list[int]:
    found = []
    # pathlib would double this script's start-up time.
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/environ", "rb") as environ:  # noqa: PTH123
                if mark in environ.read().split(b"\0"):
                    found.append(int(name))
        except OSError:
            continue
    return found


def _guard(mark: bytes) -> None:
    sys.stdin.buffer.read()
    for round_ in range(_ROUNDS):
        survivors = _marked(mark)
        if not survivors:
            return
        # SIGTERM first: a launcher needs it to take its remote tasks along.
        for pid in survivors if round_ == 0 or round_ > _GRACE_ROUNDS else []:
            try:
                os.kill(pid, signal.SIGKILL if round_ else signal.SIGTERM)
            except OSError:
                continue
        time.sleep(_ROUND_SECONDS)


if __name__ == "__main__":
    _guard(sys.argv[1].encode())
