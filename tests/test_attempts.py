"""The policy of attempts, as a table."""

import pytest

from conformance.run.execution.attempts import Place, Tried, conclusion, next_place
from tests.harness import result

ANSWERS = {
    "pass": result("f/a"),
    "fail": result("f/a", "fail", got="1"),
    "other": result("f/a", "fail", got="2"),
    "here": result("f/a", "fail", got="0x10 == 0", steady="false"),
    "there": result("f/a", "fail", got="0x20 == 0", steady="false"),
    "refused": result("f/a", "unsupported", got="hipErrorNotSupported"),
    "blocked": result("f/a", "blocked", got="1", blocked_by="g"),
    "skipped": result("f/a", "skipped"),
    "lacking": result("f/a", "skipped", lacks="execution"),
    "error": result("f/a", "error"),
}


def attempts(words):
    """A `+` marks an attempt that came after other cases in its process."""
    return [
        Tried(ANSWERS[word.lstrip("+")], Place.AFTER_OTHERS if word[0] == "+" else Place.ALONE)
        for word in words.split()
    ]


@pytest.mark.parametrize(
    ("words", "repeat", "verdict"),
    [
        ("pass", 1, "pass"),
        ("refused", 1, "unsupported"),
        ("pass pass pass", 3, "pass"),
        ("fail fail", 1, "fail"),
        ("fail fail fail", 3, "fail"),
        ("+fail fail", 1, "fail"),
        ("here there", 1, "fail"),
        ("fail skipped", 1, "fail"),
        ("lacking", 1, "skipped"),
        ("skipped skipped", 1, "skipped"),
        ("skipped skipped skipped", 2, "skipped"),
        ("skipped pass", 1, "pass"),
        ("skipped fail fail", 1, "fail"),
        ("fail pass", 1, "flaky"),
        ("fail other", 1, "flaky"),
        ("pass fail pass", 2, "flaky"),
        ("blocked pass", 1, "blocked"),
        ("error pass", 1, "pass"),
        ("fail error", 1, "error"),
        ("+fail pass error", 1, "error"),
        ("+fail pass pass pass +fail +fail", 1, "pass"),
        ("+fail pass pass pass +skipped +fail", 1, "pass"),
        ("+other fail fail fail +other +other", 1, "fail"),
        ("+fail pass fail", 1, "flaky"),
        ("+fail pass pass pass +pass", 1, "flaky"),
        ("+fail pass pass pass +fail +pass", 1, "flaky"),
    ],
)
def test_exactly_these_attempts_are_made_and_give_this_verdict(words, repeat, verdict):
    tried = attempts(words)
    asked = [next_place(tried[:count], repeat) for count in range(1, len(tried) + 1)]
    assert asked == [*(one.place for one in tried[1:]), None]
    assert conclusion(tried).verdict == verdict


def test_a_case_whose_only_attempt_was_discarded_is_tried_alone():
    assert next_place([], repeat=1) is Place.ALONE


def test_attempts_are_kept_in_their_steady_words():
    flaky = conclusion(attempts("here pass"))
    assert [attempt.got for attempt in flaky.attempts] == ["false", ""]
    assert flaky.got == ANSWERS["here"].got
