"""A snapshot's constants and types as C, for code that must build without HIP's headers."""

from collections.abc import Iterator

from conformance.api.model import Api


def declarations(api: Api) -> str:
    macros = [f"#define {name} {value}" for name, value in api.constants.items()]
    return "\n".join([*macros, "", *_types(api)])


def _types(api: Api) -> Iterator[str]:
    previous_tag = ""
    for type_ in api.types:
        if type_.kind == "alias":
            yield f"typedef {type_.declaration};"
        elif type_.tag and type_.tag == previous_tag:
            yield f"typedef {type_.kind} {type_.tag} {type_.name};"
        else:
            yield f"{'typedef ' if type_.name else ''}{type_.kind} {type_.tag} {{"
            yield from (f"  {name} = {value}," for name, value in type_.values.items())
            yield from (f"  {field.declaration};" for field in type_.fields)
            yield f"}} {type_.name};"
        previous_tag = type_.tag
