"""What a generated kernel must give, according to the host's own compiler, and its case."""

from collections.abc import Sequence
from pathlib import Path

from conformance.corpus.conditions import BUILD
from conformance.corpus.model import Written
from conformance.support import processes
from conformance.support.cache import Cache, digest
from conformance.support.errors import UserError
from conformance.support.templates import environment
from conformance.toolchain.locate import host_compiler

SUBJECT = "generated-kernels"
_BLOCKS, _THREADS = 2, 40
_MAKE_INPUTS = f"""std::vector<unsigned> inputs({_BLOCKS * _THREADS});
for (unsigned i = 0; i < inputs.size(); ++i) inputs[i] = i % 2 ? i / 2 : 2654435761u * i;"""
_FOLD_OUTPUTS = """unsigned checksum = 0;
for (const unsigned output : outputs) checksum = 16777619u * checksum + output;"""
_CODE = f"""{_MAKE_INPUTS}
DeviceBuffer in(inputs), out(in.size());
hipLaunchKernelGGL(generated, dim3({_BLOCKS}), dim3({_THREADS}), 0, nullptr, out.data<unsigned>(),
                   in.data<const unsigned>());
const std::vector<unsigned> outputs = out.read<unsigned>();
{_FOLD_OUTPUTS}
OBSERVE(checksum, checksum);
"""


def checksums(sources: Sequence[str], cache: Cache, flags: Sequence[str] = ()) -> list[int]:
    template = environment(Path(__file__).parent).get_template("host.cpp.j2")
    program = template.render(
        sources=sources,
        blocks=_BLOCKS,
        threads=_THREADS,
        make_inputs=_MAKE_INPUTS,
        fold_outputs=_FOLD_OUTPUTS,
    )
    compiling = [*host_compiler("c++"), *flags, "-std=c++17", "-w", "-pthread", "host.cpp"]
    with cache.scratch() as folder:
        (folder / "host.cpp").write_text(program, "utf-8")
        for command in ([*compiling, "-o", "host"], [str(folder / "host")]):
            if (done := processes.run(command, cwd=folder)).status:
                cause = "the host cannot work out what the generated kernels must give"
                raise UserError(cause, "check the host's C++ compiler", done.output[-2000:])
    return [int(line) for line in done.output.split()]


def as_written(source: str, checksum: int, build: str, features: Sequence[str]) -> Written:
    return Written(
        name=digest(source, build)[:8],
        function=SUBJECT,
        claim=f"A kernel with {', '.join(features) or 'plain arithmetic'} gives the host's result",
        basis="consensus",
        source="The host's compiler; not yet run on ROCm or on HIP over CUDA",
        conditions={BUILD: build} if build else {},
        globals=source,
        code=_CODE,
        expect={"checksum": checksum},
    )
