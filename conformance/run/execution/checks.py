"""The harness's own questions to a shim."""

from collections.abc import Iterable, Iterator, Sequence

from conformance.build.model import Program, Programs
from conformance.corpus import capabilities
from conformance.corpus.model import CONTROL, SETUP, Case, Corpus
from conformance.records.model import Result, Value
from conformance.records.verdicts import Verdict
from conformance.run.execution.station import Station
from conformance.run.execution.suspension import undisturbed
from conformance.support.errors import UserError

COUNT = f"{SETUP}/count"
_DEVICE = f"{SETUP}/device"
_DESCRIPTIONS = [_DEVICE, *(f"{SETUP}/{name}" for name in ("architecture", "runtime", "driver"))]


class Checks:
    def __init__(self, programs: Programs, corpus: Corpus) -> None:
        self.corpus = corpus
        self.unit = programs.unit(SETUP)
        self.proof = CONTROL if programs.target.kernels else f"{SETUP}/copies"

    def failed_proof(self, station: Station) -> Result | None:
        """None if the device does real work, or as much as the run asks of it."""
        proof = f"{SETUP}/allocates" if station.options.no_execution else self.proof
        result = station.alone(*self._located(proof)).result
        return None if result.verdict is Verdict.PASS else result

    def count(self, station: Station) -> tuple[int, str, str]:
        """How many devices there are, what the shim answered, and what it printed."""
        program, case = self._located(COUNT)
        trace = station.trace(program, case)
        for error in (event for event in trace.events if event.kind == "error"):
            raise UserError(str(error.value), "check the launcher and the machine", trace.output)
        seen = station.judge.observations(trace)
        count = int(seen.get("count", 0)) if seen.get("status") == "hipSuccess" else 0
        died = [str(event.value) for event in trace.events if event.kind != "observe"]
        answer = died[0] if died else f"hipGetDeviceCount gave {seen.get('status')}, {count}"
        return max(count, 0), answer, trace.output

    def device_name(self, station: Station) -> str:
        return str(dict(self._answers(station, [_DEVICE])).get(_DEVICE, {}).get("name", ""))

    def describe(self, station: Station) -> dict[str, Value]:
        """As much as the shim will say: a fault here belongs to a case, and stops no run.

        Each capability that it answered for stands under its name, as true or false.
        """
        asked = {f"{SETUP}/{one.question.name}": name for name, one in capabilities.every().items()}
        facts: dict[str, Value] = {}
        for case_id, seen in self._answers(station, [*_DESCRIPTIONS, *asked]):
            if case_id not in asked:
                facts |= seen
            elif (answer := int(seen.get(capabilities.ANSWER, -1))) >= 0:
                facts[asked[case_id]] = answer > 0
        return facts

    def _answers(self, station: Station, ids: Sequence[str]) -> list[tuple[str, dict[str, Value]]]:
        # No answer here is wrong, so none shows that a suspension did no harm.
        return undisturbed(lambda: list(self._ask(station, ids)), went_well=lambda _: False)

    def _ask(self, station: Station, ids: Iterable[str]) -> Iterator[tuple[str, dict[str, Value]]]:
        wanted = [self.corpus.setup[case_id] for case_id in ids]
        for program in self.unit.programs:
            cases = [c for c in wanted if c.id in program.case_ids and not station.skip(c)]
            while cases:
                with station.probe(program, cases) as probe:
                    while cases and probe.is_alive:
                        case = cases.pop(0)
                        trace = probe.ask(case.id, station.seconds(case))
                        yield case.id, station.judge.observations(trace)
                    probe.close(station.options.case_timeout)

    def _located(self, case_id: str) -> tuple[Program, Case]:
        for program in self.unit.programs:
            if case_id in program.case_ids:
                return program, self.corpus.setup[case_id]
        raise UserError(
            f"the check {case_id} cannot be built: {self.unit.settled[case_id].reason}",
            "a shim needs hipGetDeviceCount, hipMalloc, hipMemcpy and hipLaunchKernelGGL to run"
            " any case; --no-device checks declarations and links alone",
            self.unit.settled[case_id].output,
        )
