"""The flags and commands that build a case, of one source file or several, as a user's would."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.corpus.model import Case
from conformance.toolchain.model import Toolchain

LIBRARY = "libparts.so"
_ARCHIVE = "libparts.a"


@dataclass(frozen=True)
class Recipe:
    """What a program takes beyond compiling and linking one file."""

    sources: tuple[tuple[str, str], ...] = ()
    """The name and the text of each further file."""
    compile: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    """These make a library of the further files' objects."""
    link: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    """The shim's usual flags for linking that do not go with the others."""

    def libraries(self, toolchain: Toolchain) -> list[str]:
        return [*self.link, *(flag for flag in toolchain.libraries if flag not in self.without)]


def flags_of(case: Case, toolchain: Toolchain, has_kernels: bool) -> list[str]:
    """`has_kernels` is about the whole program, which may hold other cases too."""
    builds = toolchain.definition.builds
    level = {
        "": toolchain.optimisation_flags(has_kernels),
        "no-flag": [],
        "O0-g": [*toolchain.optimisation_flags(has_kernels=False), *builds.debug],
    }
    options = (flag for name in case.options for flag in builds.options.get(name, ()))
    return [*level[case.build], *options, *(f"-D{name}" for name in case.defines)]


def with_a_standard(flags: Sequence[str]) -> list[str]:
    has_one = any(flag.startswith("-std=") for flag in flags)
    return [*flags] if has_one else [*flags, "-std=c++17"]


def recipe_of(case: Case, toolchain: Toolchain, flags: Sequence[str]) -> Recipe:
    builds = toolchain.definition.builds
    sources = tuple((f"part{n}.cpp", text) for n, text in enumerate(case.parts, start=1))
    objects = [name.replace(".cpp", ".o") for name, _ in sources]
    relocating = builds.relocatable if case.relocatable and builds.relocatable else ()
    without = builds.not_relocatable if case.relocatable else ()
    if case.linked_as == "objects":
        return Recipe(sources, relocating, (), (*relocating, *objects), without)
    if case.linked_as == "static-library":
        # By its name, since some versions of hipcc move -l in front of the objects.
        archive = ("ar", "rcs", _ARCHIVE, *objects)
        return Recipe(sources, relocating, (archive,), (*relocating, _ARCHIVE), without)
    usual = [flag for flag in toolchain.libraries if flag not in without]
    shared = (*toolchain.link, *flags, *relocating, *builds.shared, *objects, *usual, "-o", LIBRARY)
    reach = ("-L.", "-lparts") if case.linked_as == "shared-library" else ("-ldl",)
    compiling = (*relocating, *builds.position_independent)
    return Recipe(sources, compiling, (shared,), (*relocating, *reach), without)
