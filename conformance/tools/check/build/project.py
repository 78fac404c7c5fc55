"""Compiles each HIP file of a project, and adds what that shows to what the scan found."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from conformance.build.builder import Builder
from conformance.profiles.usage import Site, Usage
from conformance.support.errors import UserError
from conformance.support.progress import Progress
from conformance.tools.check.build.compiling import Compiled, compiled, macros_of_kernels
from conformance.tools.check.build.obstacles import obstacles
from conformance.tools.check.build.reach import Reached, keep_to, reached_in
from conformance.tools.check.database import Compilation


def build(
    compilations: Sequence[Compilation],
    usage: Usage,
    builder: Builder,
    jobs: int,
    progress: Progress,
) -> None:
    def attempt(one: Compilation) -> Compiled | str:
        try:
            return compiled(one, builder.compiler)
        except UserError as error:
            return error.line

    reached: Reached = {}
    is_whole = True
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = progress.over(pool.map(attempt, compilations), compilations, "files")
        for compilation, outcome in zip(compilations, outcomes, strict=True):
            site = Site(str(compilation.source))
            if isinstance(outcome, str):
                usage.cannot_read(site, f"it could not be compiled: {outcome}")
                is_whole = False
                continue
            for obstacle, place in obstacles(outcome, builder):
                usage.is_stopped_by(obstacle, place)
            reached = dict.fromkeys(reached_in(outcome.device_code), outcome.source) | reached
            # Another file's kernel may call any of a relocatable one's functions.
            is_whole &= bool(outcome.device_code) and not compilation.setting.is_relocatable
            if compilation.setting.is_relocatable:
                usage.cannot_resolve(site, "relocatable device code was compiled, but not linked")
    keep_to(reached, usage, macros_of_kernels(builder.compiler) if is_whole else None)
