"""What building and running need of the machine itself."""

import platform

from conformance.support.errors import UserError


def require_linux() -> None:
    """Probes are ELF programs, and /proc is how none of them outlives a run."""
    if (system := platform.system()) != "Linux":
        name = "macOS" if system == "Darwin" else system
        raise UserError(
            f"working with a shim needs Linux, and this is {name}",
            "use a Linux machine or container; check, diff, merge and report work here",
        )
