"""Cases say under which conditions they use a function, and results carry that."""

import pytest

FAMILY = """name = "own"
each = ["memory=device,pinned", "stream=null,priority"]
conditions = { pointer = "interior" }
code = '''
{{ memory.buffer }} buffer(8);
{{ stream.setup }}
REQUIRE(hipMemsetAsync(buffer.data(), 7, 8, stream));
REQUIRE(hipStreamSynchronize(stream));
OBSERVE(filled, buffer.read() == Bytes(8, 7));
'''
expect = { filled = true }"""


def test_a_family_draws_on_the_vocabulary(harness):
    finished = harness.suite(harness.cases("hipMemsetAsync", FAMILY), "--case=hipMemsetAsync/own")
    assert list(finished.verdicts.values()) == ["pass"] * 4
    found = finished.results["hipMemsetAsync/own/pinned/null"].conditions
    assert found == {"pointer": "interior", "memory": "pinned", "stream": "null"}


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [("pinned", "pined", "'pinned'"), ("stream=", "steam=", "'stream'"), ("interior", "x", "base")],
)
def test_a_word_outside_the_vocabulary_is_refused(harness, old, new, fix):
    own = harness.cases("hipMemsetAsync", FAMILY.replace(old, new))
    assert harness.command("lint", own).refused("hipMemsetAsync.toml:1:", fix)
