"""The back ends to try, given what the user's own variables have chosen."""

from collections.abc import Mapping

from conformance.support.errors import UserError
from conformance.toolchain.definition import Backend, Devices


def backends_to_try(shim: str, devices: Devices, environ: Mapping[str, str]) -> list[Backend]:
    backends = list(devices.backends)
    for name in dict.fromkeys(name for backend in backends for name in backend.env):
        if any(other in environ for other in devices.displaced_by.get(name, ())):
            backends = [_renamed(b, name, environ.get(name)) for b in backends]
        elif chosen := environ.get(name):
            agreeing = [b for b in backends if b.env.get(name, "").lower() == chosen.lower()]
            if not agreeing and name in devices.fixed:
                raise UserError(
                    f"{name}={chosen} contradicts the shim {shim}", "unset it, or use another shim"
                )
            backends = agreeing or [_renamed(b, name, chosen) for b in backends]
    defaults = {name: value for name, value in devices.defaults.items() if name not in environ}
    distinct = {tuple(b.env.items()): b for b in backends}.values()
    return [Backend(backend.name, defaults | backend.env) for backend in distinct]


def _renamed(backend: Backend, variable: str, value: str | None) -> Backend:
    """The variable is no longer ours to set, so our name for the back end may be untrue."""
    env = {name: own for name, own in backend.env.items() if name != variable}
    env |= {variable: value} if value else {}
    return Backend(" ".join(f"{name}={own}" for name, own in env.items()), env)
