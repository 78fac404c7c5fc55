"""How a table becomes cases."""

import pytest

from conformance.corpus.families import members
from conformance.support.errors import UserError


def family(**table):
    return list(members({"basis": "documented", **table}, "f", {}, "here"))


def test_let_gives_defaults_that_build_on_each_other():
    made = family(
        claim="{{ twice }}",
        let={"n": 1, "twice": "{{ 2 * n }}"},
        each=[{}, {"n": 4}, {"twice": "many"}],
    )
    assert [member["claim"] for member in made] == ["2", "8", "many"]


def test_only_if_leaves_members_out():
    made = family(claim="{{ n }}", only_if="{{ n != 2 }}", each=[{"n": 1}, {"n": 2}, {"n": 3}])
    assert [member["claim"] for member in made] == ["1", "3"]


def test_only_a_lone_name_keeps_its_type_in_an_expectation():
    (made,) = family(expect={"a": "{{ n }}", "b": "{{ n + 1 }}"}, each=[{"n": 1}])
    assert made["expect"] == {"a": 1, "b": "2"}


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"template": "number"}, "unknown template 'number'"),
        ({"template": "../setup"}, "unknown template"),
        ({"template": "numbers", "name": "a"}, "'exact' is undefined"),
        ({"let": 3, "each": [{}]}, "here"),
        ({"let": {"a": "{{ b }}"}, "each": [{}]}, "'b' is undefined"),
        ({"only_if": "{{ 1 + }}", "each": [{}]}, "here"),
    ],
)
def test_a_mistake_is_named(table, said):
    with pytest.raises(UserError, match=said):
        family(**table)
