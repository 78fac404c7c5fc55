import os
import pickle
import signal

import filelock
import hypothesis
import pytest

from conformance.corpus.load import load_corpus
from conformance.support.cache import Cache
from tests.harness import Harness

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

_OUTSIDE_CHOICES = (
    *("HIP_", "ROCM_", "CUDA_", "CHIP_", "ROCR_", "PYTEST_ADDOPTS"),
    "PYTHONDONTWRITEBYTECODE",  # Each of a thousand commands would compile the package again.
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "full_run" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """One cache for every test and xdist worker, and none of the developer's own settings."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_OUTSIDE_CHOICES)]:
            patch.delenv(name)
        patch.setenv("HIP_CONFORMANCE_CACHE", str(base / "cache"))
        yield base / "cache"


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A job in a shell's background ignores Ctrl-C, and its children would inherit that."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture(scope="session")
def corpus(shared_cache):
    return load_corpus(cache=Cache())


@pytest.fixture
def harness(tmp_path):
    made = Harness(tmp_path)
    yield made
    for process in made.started:
        process.kill()


@pytest.fixture(scope="session")
def full_run(tmp_path_factory, shared_cache):
    """The whole suite on the sound model, run once for all xdist workers."""
    kept = shared_cache.with_name("full-run.pickle")
    with filelock.FileLock(kept.with_suffix(".lock")):
        if not kept.exists():
            kept.write_bytes(pickle.dumps(Harness(tmp_path_factory.mktemp("full")).suite()))
    return pickle.loads(kept.read_bytes())
