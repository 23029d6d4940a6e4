import json

import pytest

from helpers.two_customers import (
    BASE,
    EUROPE,
    EVERYONE,
    SCHEMA,
    SCHEMA_FILE,
    append,
    changes,
    edit,
    place,
    schema_with,
    summaries,
    with_two_customers,
)


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"maximum": 500}, {"maximum": 900}, ["loosened"]),
        ({"maximum": 500}, {"maximum": 400}, ["tightened"]),
        ({"minimum": 5}, {"minimum": 1}, ["loosened"]),
        ({"enum": [100, 300]}, {"enum": [300, 100]}, []),
        ({"enum": [100, 300]}, {"enum": [100, 300, 1]}, ["loosened"]),
        ({"enum": [100, 300, 2]}, {"enum": [100, 300, 1]}, ["loosened"]),
        ({"enum": [100, 300, 2]}, {"enum": [100, 300]}, ["tightened"]),
        ({"type": "integer"}, {"type": "number"}, ["loosened"]),
        ({"multipleOf": 50}, {"multipleOf": 10}, ["changed"]),
        ({"not": {"const": 1}}, {"not": {"const": 2}}, ["changed"]),
        ({"not": {"const": 1}}, {"not": {"const": 1, "description": "Why"}}, []),
        ({"not": {"const": 1}}, {}, ["loosened"]),
        ({"maximum": 500}, {"allOf": [{"maximum": 900}, {"maximum": 500}]}, []),
    ],
)
def test_which_way_a_rule_moves(bot, old, new, expected):
    append(bot, BASE, f"rules:\n  budget: {json.dumps(old)}\n")
    bot.commit()
    edit(bot, BASE, json.dumps(old), json.dumps(new))
    found = changes(bot)
    assert [change["action"] for change in found] == expected
    for change in found:
        assert (change["risky"], change["profiles"]) == (change["action"] != "tightened", EVERYONE)
        assert (change["cause"]["file"], change["cause"]["line"]) == (BASE, 8)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (False, ["rule for limits.weekly is loosened: now listed"]),
        ({"maximum": 9}, ["rule for limits.weekly is loosened: now listed"]),
        (True, []),
    ],
)
def test_a_rule_that_lists_one_more_key(bot, others, expected):
    rule = {"properties": {"daily": {}, "hourly": {}}, "additionalProperties": others}
    append(bot, BASE, f"rules:\n  limits: {json.dumps(rule)}\n")
    bot.commit()
    edit(bot, BASE, '"hourly": {}', '"hourly": {}, "weekly": {}')
    assert [change["summary"] for change in changes(bot) if change["risky"]] == expected


def test_leaving_a_parent_leaves_its_rules(bot):
    bot.write({"profiles/_shared/law.yaml": "rules:\n  limits.daily: {const: 5}\n"})
    edit(bot, EUROPE, "base", "[base, _shared/law]")
    bot.commit()
    edit(bot, EUROPE, "[base, _shared/law]", "base")
    (change,) = changes(bot)
    assert change["summary"] == "rule for limits.daily is loosened: allowed values [5] → any"
    assert place(change) == f"{EUROPE}:2"


def test_a_rule_is_loosened_through_the_file_that_it_refers_to(bot):
    bot.write({"schemas/_shared/cap.json": '{"maximum": 500}'})
    append(bot, BASE, "rules:\n  budget: {$ref: _shared/cap.json}\n")
    bot.commit()
    edit(bot, "schemas/_shared/cap.json", "500", "600")
    (change,) = changes(bot)
    assert change["summary"] == "rule for budget is loosened: maximum 500 → 600"
    assert place(change) == "schemas/_shared/cap.json:1"


@pytest.mark.parametrize(
    ("properties", "summary", "is_risky"),
    [
        ({"limits": {"type": "object"}}, "limits is unlocked: callers can now set it", True),
        ({"url": {"type": "string", "x-locked": True}}, "url is locked: callers can no longer set it", False),
        ({"apiKey": {"type": "string"}}, "apiKey is no longer marked as a secret", True),
        (
            {"apiKey": {"type": "string", "x-secret": "shared"}},
            "secret apiKey is now shared with companies' profiles",
            True,
        ),
        ({"budget": {"type": "number"}}, "schema for budget is loosened: maximum 1000 → none", False),
        ({"extra": {"type": "string", "maxLength": 4}}, "the schema declares extra", False),
    ],
)
def test_locks_and_the_schema(bot, properties, summary, is_risky):
    bot.write(schema_with(**properties))
    assert [(c["summary"], c["risky"], c["cause"]["file"]) for c in changes(bot)] == [
        (summary, is_risky, SCHEMA_FILE)
    ]


def test_required(bot):
    bot.write({SCHEMA_FILE: SCHEMA | {"required": ["budget"]}})
    assert summaries(bot) == ["schema for budget is tightened: now required"]


def test_a_schema_that_recurs_is_compared(bot):
    def tree(most):
        parts = {"left": {"$ref": "#/properties/anything"}, "right": {"$ref": "#/properties/anything"}}
        return schema_with(anything={"properties": parts | {"n": {"maximum": most}}})

    bot.write(tree(1)).commit()
    bot.write(tree(2))
    assert summaries(bot) == ["schema for anything.n is loosened: maximum 1 → 2"]
