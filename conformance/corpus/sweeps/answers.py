"""What the references answered to the generated cases, which decides what is scored."""

from functools import cache

from msgspec import Struct

from conformance.api.roles import PER_THREAD
from conformance.support import files
from conformance.support.data_files import TABLES

ANSWERS_FILE = TABLES / "sweeps.toml"
STATUS = "status"
"""The name of a sweep's only observation."""
REFUSED = "refused"
"""The answer where the references refuse with different codes."""
SUCCESSES = {"hipError_t": "hipSuccess", "hiprtcResult": "HIPRTC_SUCCESS"}

EXEMPT = "exempt"
"""The answer where the references do not both bear a rule out."""

_MEASURED = "ROCm and HIP over CUDA, as measured in the published runs"
_STOOD_IN_FOR = "ROCm, as measured; stand-in: the plain call of HIP over CUDA, as measured"


class Answers(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    functions: dict[str, dict[str, str]] = {}

    @property
    def controls(self) -> dict[str, str]:
        return {function: own.get("control", "") for function, own in self.functions.items()}

    def of(self, function: str, question: str) -> str:
        """`question` is the name of a mistake or of a rule."""
        return self.functions.get(function, {}).get(question, "")


@cache
def shipped_answers() -> Answers:
    return files.read_toml(ANSWERS_FILE, Answers, 1)


def measured_on(function: str) -> str:
    """The source of a generated case."""
    return _STOOD_IN_FOR if function.endswith(PER_THREAD) else _MEASURED
