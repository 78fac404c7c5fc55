"""Seeded property tests: the record protocol, the file readers, merging and baselines."""

import contextlib
import itertools
import json
import tempfile
from pathlib import Path

import msgspec
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.corpus.read import read_cases
from conformance.judge.trace import Trace
from conformance.probes.protocol import MOST_OUTPUT, RecordReader
from conformance.profiles.profile import read_profile
from conformance.records.verdicts import FAULTS, Verdict
from conformance.results.baseline import read_baseline
from conformance.results.baseline_update import write_baseline
from conformance.results.gate import Gate
from conformance.results.junit import format_junit
from conformance.results.load import load_run
from conformance.results.merge import merge
from conformance.results.runfile import format_run
from conformance.support.errors import UserError
from conformance.toolchain.definition import read_definition
from tests.harness import gate, result, run_of

words = st.text("abcdef0123456789-", min_size=1, max_size=8)
records = st.lists(words, min_size=1, max_size=5).map(tuple)
texts = st.text(max_size=30)
ids = st.builds("{}/{}".format, st.sampled_from("fgh"), st.sampled_from([*"abcd", "links"]))
results = st.builds(
    result, ids, st.sampled_from([*sorted(FAULTS), Verdict.PASS]), got=texts, output=texts
)
result_lists = st.lists(results, min_size=1, max_size=12, unique_by=lambda one: one.id)

KEYS = [
    "format", "name", "extends", "compiler", "command", "find", "root", "hint", "match", "known",
    "cases", "reason", "case", "code", "expect", "each", "basis", "claim", "source", "required",
    "behaviours", "shim", "results", "id", "function", "verdict", "devices",
]  # fmt: skip
documents = st.dictionaries(
    st.sampled_from(KEYS),
    st.recursive(
        st.integers(-1, 3) | st.booleans() | st.sampled_from([*KEYS, "{{", "(", "fail", "builtin"]),
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
        ),
        max_leaves=12,
    ),
    max_size=4,
)
READERS = [
    load_run,
    read_baseline,
    lambda path: read_definition(str(path)),
    lambda path: read_profile(str(path)),
    lambda path: read_cases(path, path, {}),
]


@contextlib.contextmanager
def file_holding(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        yield path


@given(st.lists(st.tuples(st.binary(max_size=300), records), max_size=20), st.integers(1, 200))
def test_records_survive_any_noise_and_any_chunking(pairs, size):
    stream = b"".join(noise + f"\nNONCE42 {' '.join(record)}\n".encode() for noise, record in pairs)
    reader = RecordReader("NONCE42")
    chunks = (stream[start : start + size] for start in range(0, len(stream), size))
    assert [found for chunk in chunks for found in reader.feed(chunk)] == [r for _, r in pairs]
    assert len(reader.take_output()) <= MOST_OUTPUT


@given(st.sampled_from(["observe", "refused", "skip", "signal", "call", "x"]), records)
def test_any_record_is_an_event_or_a_call_and_never_an_exception(first, rest):
    trace = Trace()
    trace.add((first, *rest))
    assert len(trace.events) == (first != "call" or len(rest) != 1)


@settings(max_examples=150)
@given(st.binary(max_size=60) | documents.map(tomlkit.dumps) | documents.map(json.dumps))
def test_a_reader_gives_a_value_or_one_line_that_names_the_file(content):
    with file_holding(content) as path:
        for read in READERS:
            try:
                read(path)
            except UserError as error:
                assert "\n" not in error.line and error.fix and path.name in error.line


@given(result_lists)
def test_a_run_survives_its_file_and_its_junit(some):
    run = run_of(*some)
    for content in (format_run(run), format_junit(run, Gate())):
        with file_holding(content) as path:
            assert load_run(path) == run


@given(result_lists, st.integers(1, 4), st.randoms())
def test_merging_gives_every_result_in_whatever_order(some, count, dice):
    shards = [(str(i), run_of(*some[i::count], shard=(i + 1, count))) for i in range(count)]
    dice.shuffle(shards)
    assert merge(shards) == run_of(*sorted(some, key=lambda one: one.id))


@settings(max_examples=60)
@given(st.lists(result_lists, min_size=1, max_size=3))
def test_a_run_passes_the_baseline_that_it_updated_and_a_second_update_is_idle(history):
    with file_holding("") as path:
        for run in itertools.starmap(run_of, history):
            write_baseline(run, path)
            assert gate(run, read_baseline(path), strict=True).status == 0
            written = path.read_bytes()
            assert not any(msgspec.structs.astuple(write_baseline(run, path)))
            assert path.read_bytes() == written
