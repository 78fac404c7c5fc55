"""Keeps a shim's compiler from taking the tools of another installation."""

import os
from pathlib import Path

from conformance.toolchain.definition import Tools
from conformance.toolchain.locate import Note, is_folder, lies_in
from conformance.toolchain.placeholders import Placeholders


def command_prefix(tools: Tools, fill: Placeholders, note: Note) -> tuple[str, ...]:
    """Hides the variable from the compiler, where it leads to another prefix or to none.

    To set it to the root would not do: clang then looks nowhere else for its device libraries,
    and some distributions keep those elsewhere.
    """
    root, has_own = Path(fill.text("{root}")), bool(fill.files(tools.files))
    for name in filter(os.environ.get, tools.overridden_by):
        if has_own and not lies_in(Path(os.environ[name]), root):
            note(f"{name}={os.environ[name]} replaces a part of the compiler in {root}")
    named = Path(os.environ.get(tools.variable) or root)
    if is_folder(named) and named.samefile(root):
        return ()
    if is_folder(named) and not has_own:
        # A runtime that was built alone is meant to borrow, so this is no error.
        note(f"{root} has no compiler of its own, so it takes that of {tools.variable}={named}")
        return ()
    return ("env", "-u", tools.variable)
