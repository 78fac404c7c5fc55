"""The same cases as users build them, and the question whether their SPIR-V is valid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from conformance.api.device.model import is_device_area
from conformance.corpus.conditions import BUILD, tables
from conformance.corpus.derive import derive
from conformance.corpus.model import Case, Place, Written

VALIDATOR = "spirv-val"


def in_every_build(case: Case) -> Iterator[Case]:
    """The case, and a twin for each other way of building it."""
    yield case
    for build, row in tables()[BUILD].items():
        yield replace(
            case,
            name=f"{case.name}/{build}",
            id=f"{case.id}/{build}",
            claim=f"{case.claim}, built {row['words']}",
            unit=f"{case.unit}-{build}",
            conditions=case.conditions | {BUILD: build},
            basic=False,
        )


def validity_cases(cases: Iterable[Case], helpers: Mapping[str, frozenset[str]]) -> Iterator[Case]:
    """One for each file about the kernel language, in each of its builds.

    An invalid module is the compiler's fault, so it spoils the verdict of no function in it.
    """
    groups = defaultdict(list)
    for case in cases:
        if case.has_kernels and is_device_area(case.area) and not case.standalone:
            groups[case.file, case.build].append(case)
    for (file, build), members in groups.items():
        path, how = PurePosixPath(file), tables()[BUILD].get(build)
        written = Written(
            name="/".join(filter(None, ["accepts", path.stem, build])),
            function=VALIDATOR,
            claim=f"The kernels of {file} compile to valid SPIR-V"
            + (f", built {how['words']}" if how else ""),
            basis="documented",
            source="The SPIR-V specification, as spirv-val checks it",
            code="",
            conditions={BUILD: build} if build else {},
            needs="nothing",
        )
        yield replace(
            derive(written, path, False, helpers),
            unit=f"{VALIDATOR}-{members[0].unit}",
            validates=tuple(case.id for case in members),
            place=Place(members[0].place.path, 1),
        )
