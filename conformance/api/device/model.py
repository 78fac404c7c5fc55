"""A snapshot of the device API."""

import re

from msgspec import Struct

LANGUAGE = "language"
"""The area of the kernel language itself. Those of the device library begin with this word."""
RUNS = "runs"
"""The family of the generated cases that ask whether an overload is declared, loads and runs."""


class Overload(Struct, frozen=True, omit_defaults=True):
    parameters: tuple[str, ...] = ()
    returns: str = ""
    header: str = ""
    """The one to include besides hip_runtime.h."""
    macro: str = ""
    """It is declared only if the program defines this."""

    @property
    def case_name(self) -> str:
        words = (
            re.sub(r"\bconst\b|\w+::", "", one).replace("*", " pointer") for one in self.parameters
        )
        slugs = ["-".join(re.findall(r"\w+", one)) for one in words]
        return f"{RUNS}/{'+'.join(slugs) or 'void'}" if self.returns else f"{RUNS}/as-a-type"


class Name(Struct, frozen=True, omit_defaults=True):
    name: str
    area: str
    overloads: tuple[Overload, ...]
    """A type has one, which returns nothing."""
    scope: str = ""
    documented: bool = False

    @property
    def qualified(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name

    @property
    def deciding_position(self) -> int | None:
        """That of the first parameter whose type tells its overloads apart."""
        columns = zip(*(one.parameters for one in self.overloads), strict=False)
        return next((i for i, types in enumerate(columns) if len(set(types)) > 1), None)


class DeviceApi(Struct, frozen=True):
    version: str
    names: tuple[Name, ...]


def plain_type(spelling: str) -> str:
    """One spelling for each type, which also stands for a pointer to it: `unsigned long`."""
    words = [word for word in re.findall(r"\w+", spelling) if word != "const"]
    words = [word for word in words if word != "int" and (word != "signed" or "char" in words)]
    return " ".join(sorted(words, key=lambda word: not word.endswith("signed"))) or "int"


def is_device_area(area: str) -> bool:
    return area.partition("-")[0] == LANGUAGE
