from msgspec.structs import replace

from benchmarks.copies import write_copies
from conformance.corpus.load import load_corpus
from conformance.support.cache import Cache


def test_copies_of_written_cases_stand_for_the_generated_ones_too(corpus, tmp_path):
    written = [case for case in corpus.cases.values() if case.file == "memory/hipMemsetAsync.toml"]
    generated = [case for case in corpus.cases.values() if case.control][: len(written)]
    small = replace(corpus, cases={case.id: case for case in written + generated})
    write_copies(small, tmp_path, times=3)
    added = load_corpus([tmp_path], Cache()).cases.keys() - corpus.cases.keys()
    assert len(added) == 2 * len(small.cases) > 0
