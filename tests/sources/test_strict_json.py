import pytest

from profile_compiler.diagnostics import Refusal
from profile_compiler.sources.documents import parse_json


def test_keys_keep_their_order():
    assert list(parse_json("a.json", '{"m": {"z": 1, "a": 2}}', [])["m"]) == ["z", "a"]


@pytest.mark.parametrize("value", ["NaN", "-Infinity", "1e999", '"\\ud83d"', '{"\\ud83d": 1}', "nope"])
def test_a_fault_is_at_its_line(value):
    with pytest.raises(Refusal) as refusal:
        parse_json("a.json", f'{{"a": 1,\n "b": [0,\n {value}]}}', [])
    assert (refusal.value.problem.code, refusal.value.problem.place.at[0]) == ("json-syntax", 3)


def test_a_repeated_key_is_at_its_line():
    problems = []
    parse_json("a.json", '{"a": {\n"b": 1,\n"b": 2}}', problems)
    assert [(problem.code, problem.place.at[0]) for problem in problems] == [("duplicate-key", 3)]
