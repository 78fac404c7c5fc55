"""A result of a stored run, with all that a maintainer needs to see it again."""

from conformance import __version__
from conformance.records.labels import caveats
from conformance.records.model import Result, Run
from conformance.records.verdicts import MEANINGS
from conformance.support import text
from conformance.support.data_files import PACKAGE
from conformance.support.templates import environment


def bug_report(run: Run, result: Result, program: str, triage: str, is_outdated: bool) -> str:
    template = environment(PACKAGE / "probes" / "templates").get_template("bug_report.md.j2")
    return template.render(
        result=result,
        meaning=MEANINGS[result.verdict],
        setting=text.markdown_table(["What", "Was"], _setting(run)),
        program=program,
        triage=triage,
        is_outdated=is_outdated,
        version=__version__,
        md=text.markdown,
        fenced=text.fenced,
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
