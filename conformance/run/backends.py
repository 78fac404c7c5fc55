"""The name under which release 0.1.0 had the choice of back ends."""

from conformance.toolchain.backends import backends_to_try

__all__ = ["backends_to_try"]
