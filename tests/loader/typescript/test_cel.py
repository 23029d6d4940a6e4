"""Both loaders' CEL gives the same value, or fails, on each expression that the compiler accepts."""

import json
import os
from random import Random

import pytest

from helpers.random_cel import CALLER, NOW, PARAMETERS, PARAMS, random_expression
from profile_loader import ComputedError
from profile_loader._optional.cel import Evaluator, compile_expression
from profile_loader._time import to_datetime, to_seconds

FAILS = "(it fails)"
SEEDS = int(os.environ.get("SEEDS", "3"))


def compiles(expression):
    try:
        return bool(compile_expression(expression, {name: PARAMETERS.get(name, {}) for name in PARAMS}))
    except RuntimeError:
        return False


def source_of(expression):
    """One that starts with a space is the condition of an overlay."""
    return {
        "name": "when" if expression[0] == " " else "found",
        "expression": expression,
        "reads": list(PARAMS),
    }


def in_python(expression):
    caller = CALLER | {"env": "prod", "now": to_datetime(to_seconds(NOW))}
    evaluator, source = Evaluator(PARAMETERS), source_of(expression)
    try:
        if source["name"] == "when":
            return json.dumps([evaluator.holds("o", expression, caller)])
        return json.dumps([evaluator.value(source, PARAMS, caller)])
    except ComputedError:
        return FAILS


def in_node(node, expression):
    caller = CALLER | {"now": to_seconds(NOW)}
    try:
        return json.dumps(
            node.ask("computeAlone", source_of(expression), PARAMETERS, json.dumps(PARAMS), caller)
        )
    except ComputedError:
        return FAILS


def differences(node, expressions):
    both = ((each, in_python(each), in_node(node, each)) for each in expressions)
    return [(each, one, other) for each, one, other in both if one != other]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_expressions_give_the_same_value(node, seed):
    random = Random(seed)
    expressions = list(filter(compiles, {random_expression(random): None for _ in range(400)}))
    assert differences(node, expressions) == []
    assert sum(in_python(each) != FAILS for each in expressions) > 75


@pytest.mark.parametrize(
    "expression",
    [
        "string(duration(''))",
        "string(duration('87660001h'))",
        "string(b'\\xef\\xbb\\xbfa')",
        " context.none.a",
        " 'none' in context",
        " context.deep[company] == 1",
        " has({dyn(1.0): 1}.a)",
        "dyn(0u) in {0: null}",
        "params.odd == params.odd",
        "{'a': null} == {'b': null}",
        "[null] == [null]",
        "has(params.odd.__proto__)",
        " {context.lost: 1} == {}",
        "size({1u: 1, 1u: 2})",
        "0X1F",
        "[r'\\d', '//', '`a`', '''a\r\nb\rc''', r'''\r\n'''] // It's the end.",
        "[{'a-b': 1}.`a-b`, has(context.`x.y/z`), context.`n`]",
        "[dyn(9007199254740993) == 9007199254740992.0, dyn(9007199254740993u) != 9007199254740992.0]",
        "dyn({'a': [9007199254740993]}) in [{'a': [9007199254740992.0]}]",
        *(f"string(timestamp('{text}'))" for text in ("2031-3-3T9:0:0Z", "2031-06-30T23:59:60.5Z")),
        *(f"now.getHours('{zone}')" for zone in ("PST", "IST", "CET", "us/pacific", "Asia/Kolkata")),
    ],
)
def test_rare_expressions(node, expression):
    assert compiles(expression) and differences(node, [expression]) == []


@pytest.mark.parametrize("gap", ["", " ", "\r\n", "\f", " // It's `a\r\"b\n"])
def test_space_and_comments_can_stand_between_any_tokens(node, gap):
    tokens = "[ ! ! true , - - params . n , 1 - - 2 , 'a' . size ( ) , { 'a' : 1 , } [ 'a' ] in [ 1 ] ] "
    expression = tokens.replace(" ", gap)
    assert in_python(expression) == in_node(node, expression) == "[[true, 7, 3, 1, true]]"


def test_the_keys_of_a_result_are_sorted_in_every_process(node):
    expression = "[{'b': {'\U0001f600': 1, '\uff5e': 2}, '9': 0, 'a': 0, '10': 0, 'B': 0}]"
    expected = json.dumps([[{"10": 0, "9": 0, "B": 0, "a": 0, "b": {"\uff5e": 2, "\U0001f600": 1}}]])
    assert in_python(expression) == in_node(node, expression) == expected
