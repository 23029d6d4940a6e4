"""Warnings of a misspelt key in an open map, and of a deprecated value."""

import pytest
from tests.compile.test_schemas import closed, codes, found

NEAR, DEPRECATED = ("unknown-param", "warning"), ("deprecated", "warning")
OPEN = {"properties": {"gdpr": {}, "old": {"deprecated": True}}}
SECTIONS = [
    lambda steps: steps,
    lambda steps: {"environments": {"dev": steps}},
    lambda steps: {"overlays": {"o": steps}},
    lambda steps: {"experiments": {"e": {"v": {"share": 50, **steps}}}},
]
DEPTHS = [
    (OPEN, lambda entry: entry),
    ({"anyOf": [{"$ref": "#/$defs/open"}, {"type": "null"}]}, lambda entry: entry),
    ({"additionalProperties": {"allOf": [OPEN]}}, lambda entry: {"any": entry}),
    ({"properties": {"list": {"items": OPEN}}}, lambda entry: {"list": [{}, entry]}),
]


def schema_of(declared):
    return {"properties": {"c": declared}, "$defs": {"open": OPEN}}


@pytest.mark.parametrize("path", ["profiles/a/p.yaml", "profiles/_shared/unused.yaml"])
@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize(("declared", "wrap"), DEPTHS)
def test_every_section_and_depth(repo, path, section, declared, wrap):
    profile = section({"params": {"c": wrap({"gpdr": True, "old": 1, "other": 1})}})
    near, old = found(repo, schema_of(declared), profile, path)
    assert [(each["code"], each["severity"]) for each in (near, old)] == [NEAR, DEPRECATED]
    assert "`gdpr`" in near["hint"]


@pytest.mark.parametrize(("key", "wanted"), [("gpdr", NEAR), ("old", DEPRECATED)])
def test_every_way_to_set_a_value(repo, key, wanted):
    repo.write({"profiles/a/t.md": "x", "profiles/a/m.json": f'{{"{key}": 1}}'})
    for profile in (
        {"append": {f"c.{key}": [1]}},
        {"files": {f"c.{key}": "t.md"}},
        {"files": {"c": "m.json"}},
    ):
        assert codes(repo, schema_of(OPEN), profile) == [wanted]
    assert codes(repo, schema_of({"items": OPEN}), {"append": {"c": [{key: 1}]}}) == [wanted]
    for profile in ({"params": {key: 1}}, {"computed": {key: "1"}}):
        assert codes(repo, OPEN | {"additionalProperties": True}, profile) == [wanted]


@pytest.mark.parametrize(
    "rules",
    [
        {"c.gpdr": {"const": True}},
        {"c": {"properties": {"gpdr": {}}}},
        {"c": {"not": {"required": ["gpdr"]}}},
    ],
)
def test_a_rule_on_a_misspelt_key(repo, rules):
    assert codes(repo, schema_of(OPEN), {"rules": rules}) == [NEAR]


@pytest.mark.parametrize(
    ("declared", "profile"),
    [
        ({"properties": {"gdpr": {}, "gpdr": {}}}, {"params": {"c": {"gpdr": 1}}}),
        (OPEN | {"patternProperties": {"^gp": {}}}, {"params": {"c": {"gpdr": 1}}}),
        (OPEN, {"params": {"c": {"gdpr": 1, "gdpr2": 1}}}),
        ({"properties": {"gdpr.v": {}}}, {"rules": {"c.gdpr.v": {}}}),
        (OPEN | {"default": {"old": 1}}, {"unset": ["c.old"], "rules": {"c.old": {}}}),
    ],
)
def test_what_is_meant_stays_quiet(repo, declared, profile):
    assert codes(repo, schema_of(declared), profile) == []


def test_a_closed_map_has_its_error_alone(repo):
    assert codes(repo, schema_of(closed(gdpr={})), {"params": {"c": {"gpdr": 1}}}) == [
        ("invalid-value", "error")
    ]


def kind(name, **path):
    return {"type": "object", "properties": {"kind": {"const": name}, "path": path}, "required": ["kind"]}


@pytest.mark.parametrize(
    ("branches", "old", "new"),
    [
        ([{"const": "a", "deprecated": True}, {"const": "b"}], "a", "b"),
        ([kind("a", deprecated=True), kind("b")], {"kind": "a", "path": 1}, {"kind": "b", "path": 1}),
    ],
)
def test_only_the_branch_that_a_value_takes_counts(repo, branches, old, new):
    assert codes(repo, schema_of({"oneOf": branches}), {"params": {"c": old}}) == [DEPRECATED]
    assert codes(repo, schema_of({"oneOf": branches}), {"params": {"c": new}}) == []
