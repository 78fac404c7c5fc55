"""A result of a stored run, with all that a maintainer needs to see it again."""

from dataclasses import dataclass

from conformance import __version__
from conformance.records.labels import caveats
from conformance.records.model import Result, Run
from conformance.records.verdicts import MEANINGS
from conformance.records.wording import in_words
from conformance.support import text
from conformance.support.data_files import PACKAGE
from conformance.support.templates import environment


@dataclass(frozen=True)
class Filed:
    title: str
    result: Result
    program: str
    other_cases: list[str]
    """Those that are likely to have the same cause."""
    triage: str
    is_outdated: bool
    later: dict[str, Result]
    """The same case in the published runs of later releases of the shim."""


def bug_report(run: Run, filed: Filed) -> str:
    template = environment(PACKAGE / "probes" / "templates").get_template("bug_report.md.j2")
    return template.render(
        vars(filed),
        seen=in_words(filed.result),
        meaning=MEANINGS[filed.result.verdict],
        setting=text.markdown_table(["What", "Was"], _setting(run)),
        version=__version__,
        md=text.markdown,
        fenced=text.fenced,
        listed=text.listed,
    )


def _setting(run: Run) -> list[tuple[str, str]]:
    shim = run.shim
    facts = {
        "Shim": f"{shim.name} {shim.version}".strip(),
        "HIP version of its headers": shim.hip_version,
        "Runtime version": shim.runtime_version,
        "Driver version": shim.driver_version,
        "Library": shim.library and f"{shim.library} (SHA-256 {shim.library_hash[:12]})",
        "Back end": shim.backend,
        "Device": "none" if run.no_device else shim.device,
        "Architectures": ", ".join(shim.architectures),
        "Compiler": f"{shim.compiler} {shim.optimisation}".strip(),
        "Environment": " ".join(f"{name}={value}" for name, value in run.environment.items()),
        "Launcher": run.launcher,
        "Caveats": ", ".join(filter(None, [*caveats(run), shim.substituted])),
        "Recorded": f"{run.date[:10]} by hip-conformance {run.suite.version}",
    }
    return [(name, fact) for name, fact in facts.items() if fact]
