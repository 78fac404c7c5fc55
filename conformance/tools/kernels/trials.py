"""Builds and runs generated kernels on a shim, and finds one that goes wrong by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.build import validity
from conformance.build.builder import Builder
from conformance.corpus.model import Written
from conformance.judge.judge import settled_result
from conformance.records.model import Result
from conformance.records.verdicts import Verdict
from conformance.run.execution.batch import run_batch
from conformance.run.session import Session
from conformance.support.errors import UserError
from conformance.tools.explore.interpreter import as_case
from conformance.tools.kernels import oracle
from conformance.tools.kernels.grammar import Node, source_of


@dataclass(frozen=True)
class Fault:
    kernel: Node
    written: Written
    result: Result

    @property
    def is_invalid_module(self) -> bool:
        return self.result.reason.startswith(validity.INVALID)

    @property
    def symptom(self) -> tuple[Verdict, str]:
        """What a smaller kernel must show too, so that one fault does not turn into another."""
        words = self.result.reason if self.is_invalid_module else self.result.call
        return self.result.verdict, "".join(letter for letter in words if not letter.isdigit())


class Trials:
    def __init__(self, session: Session, builder: Builder) -> None:
        self._session, self._builder = session, builder
        self.reported: set[tuple[Verdict, str]] = set()
        """Objections to a module that are not to be raised again."""

    def culprit(self, kernels: Sequence[Node], build: str) -> Fault | None:
        """One bad kernel may break all that share its module, so a suspect is tried alone."""
        fault = self.first_fault(kernels, build)
        if fault is None or len(kernels) == 1:
            return fault
        if not fault.is_invalid_module and (alone := self.first_fault([fault.kernel], build)):
            return alone
        middle = len(kernels) // 2
        return self.culprit(kernels[:middle], build) or self.culprit(kernels[middle:], build)

    def first_fault(self, kernels: Sequence[Node], build: str) -> Fault | None:
        builder, by_id = self._builder, {}
        sources = [source_of(kernel) for kernel in kernels]
        right = oracle.checksums(sources, builder.compiler.cache)
        for kernel, source, checksum in zip(kernels, sources, right, strict=True):
            written = oracle.as_written(source, checksum, build, kernel.features)
            case = as_case(written, self._session.corpus)
            if not self._session.station.skip(case):
                by_id[case.id] = kernel, written, case

        def fault(result: Result) -> Fault:
            if result.verdict is Verdict.ERROR:
                raise UserError(result.reason, "check the device and the machine", result.output)
            return Fault(*by_id[result.id][:2], result)

        unit = builder.build([case for _, _, case in by_id.values()])
        for case_id, settled in unit.settled.items():
            return fault(settled_result(by_id[case_id][2], settled))
        for program in unit.programs:
            cases = [by_id[case_id][2] for case_id in program.case_ids]
            for outcome in run_batch(self._session.station, program, cases, lambda: True):
                if outcome.judged.result.verdict is not Verdict.PASS:
                    return fault(outcome.judged.result)
            module = validity.settle([program], builder.toolchain, builder.compiler.cache)
            invalid = fault(settled_result(cases[0], module))
            if invalid.is_invalid_module and invalid.symptom not in self.reported:
                return invalid
        return None
