"""Has spirv-val judge the modules of programs that were built."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from conformance.build import spirv
from conformance.build.messages import MOST_OUTPUT
from conformance.build.model import Program, Settled
from conformance.corpus.builds import VALIDATOR
from conformance.records.verdicts import Verdict
from conformance.support import processes
from conformance.support.cache import Cache
from conformance.support.errors import UserError
from conformance.toolchain.model import Toolchain

INVALID = "invalid SPIR-V"
_ERROR = re.compile(r"^error: (?:line )?\d+: (.+)", re.MULTILINE)
_BEYOND_THE_VALIDATOR = re.compile(
    r"INTEL must appear in a block|Invalid (capability operand|opcode|SPIR-V binary version)"
)
"""It says these of a valid module whose extension or version it does not know."""


def _why_not_validated(toolchain: Toolchain) -> str:
    if not toolchain.definition.builds.spirv_from_driver:
        return "the shim makes no SPIR-V"
    return "" if shutil.which(VALIDATOR) else f"{VALIDATOR} is not installed"


def settle(programs: Iterable[Program], toolchain: Toolchain, cache: Cache) -> Settled:
    """`programs` may build them as it goes, and is not touched where they cannot be judged."""
    if reason := _why_not_validated(toolchain):
        return Settled(Verdict.SKIPPED, reason)
    modules = [one for p in programs for one in spirv.modules_in(Path(p.path).read_bytes())]
    objections = [_objection(module, cache) for module in modules]
    if errors := [text for text in objections if text and not _BEYOND_THE_VALIDATOR.search(text)]:
        # The numbers of a module's values change with every edit.
        first = re.sub(r" '[^']*'", "", _ERROR.findall(errors[0])[0]).strip()
        return Settled(Verdict.BUILD_ERROR, f"{INVALID}: {first}", "".join(errors)[:MOST_OUTPUT])
    if any(objections):
        return Settled(Verdict.SKIPPED, f"{VALIDATOR} does not know all that the module uses")
    return Settled(Verdict.PASS) if modules else Settled(Verdict.SKIPPED, "no kernel was built")


def _objection(module: bytes, cache: Cache) -> str:
    with cache.scratch() as folder:
        (folder / "module.spv").write_bytes(module)
        done = processes.run([VALIDATOR, "module.spv"], cwd=folder)
    if done.status and not _ERROR.search(done.output):
        raise UserError(f"{VALIDATOR} could not finish", "check its installation", done.output)
    return done.output if done.status else ""
