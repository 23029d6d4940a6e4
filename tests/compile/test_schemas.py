"""Schemas as people and generators write them: other drafts, branches, patterns and defaults."""

import json
import re
import subprocess

import pytest
from jsonschema import Draft7Validator

from helpers.in_memory import errors_of, project_of

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_6 = "http://json-schema.org/draft-06/schema#"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"
LATEST = "https://json-schema.org/draft/2020-12/schema"


def found(repo, schema, profile=None, path="profiles/a/p.yaml"):
    files = {
        "profiles/a/p.yaml": "",
        path: json.dumps(profile or {}),
        "schemas/a.schema.json": json.dumps(schema),
    }
    repo.write({"profile-compiler.yaml": "environments: [dev]\n", **files})
    return repo.diagnostics()


def codes(*args, **named):
    return [(each["code"], each["severity"]) for each in found(*args, **named)]


def said(repo, declared, value):
    schema = {"properties": {"v": declared}}
    return [(each["message"], each["hint"]) for each in found(repo, schema, {"params": {"v": value}})]


def closed(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


IGNORED, INVALID = ("unknown-keyword", "warning"), ("invalid-value", "error")
NUMBER = {"$ref": "#/definitions/n"}


@pytest.mark.parametrize("draft", [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, LATEST])
@pytest.mark.parametrize(
    ("declared", "value"),
    [
        (NUMBER | {"maximum": 5}, 99),
        ({"items": NUMBER | {"maximum": 5}}, [99]),
        ({"allOf": [NUMBER], "maximum": 5}, 99),
        ({"const": 1}, 2),
        ({"contains": {"enum": [1]}}, [2]),
        ({"propertyNames": {"maxLength": 1}}, {"ab": 1}),
        ({"if": {}, "then": {"enum": [1]}}, 2),
        ({"dependencies": {"a": ["b"]}}, {"a": 1}),
        ({"dependentRequired": {"a": ["b"]}}, {"a": 1}),
        ({"unevaluatedProperties": False}, {"a": 1}),
        ({"prefixItems": [{"enum": [1]}]}, [2]),
        ({"format": "uuid"}, "x"),
        ({"format": "iri"}, "a b"),
        ({"format": "json-pointer"}, "x"),
    ],
)
def test_a_keyword_either_checks_or_is_warned_of(repo, draft, declared, value):
    schema = {"$schema": draft, "properties": {"v": declared}, "definitions": {"n": {"type": "integer"}}}
    assert set(codes(repo, schema, {"params": {"v": value}})) in ({IGNORED}, {INVALID})


def test_annotations_and_repeats_beside_a_ref_are_quiet(repo):
    beside = {"description": "d", "default": 1, "type": "integer", "x-locked": True}
    schema = {
        "$schema": DRAFT_7,
        "properties": {"v": NUMBER | beside},
        "definitions": {"n": {"type": "integer"}},
    }
    assert codes(repo, schema) == []


def test_a_rule_has_a_draft_of_its_own(repo):
    profile = {"params": {"v": 2}, "rules": {"v": {"$schema": DRAFT_4, "const": 1}}}
    assert codes(repo, {"properties": {"v": {}}}, profile) == [IGNORED]


@pytest.mark.parametrize(("own", "shared", "wanted"), [(DRAFT_7, None, INVALID), (LATEST, DRAFT_7, IGNORED)])
def test_each_file_has_its_own_draft(repo, own, shared, wanted):
    common = {"definitions": {"n": {}, "few": NUMBER | {"maximum": 5}}} | (
        {"$schema": shared} if shared else {}
    )
    repo.write({"schemas/_shared/c.json": json.dumps(common)})
    schema = {"$schema": own, "properties": {"v": {"$ref": "_shared/c.json#/definitions/few"}}}
    assert codes(repo, schema, {"params": {"v": 99}}) == [wanted]


def test_a_bundled_schema_keeps_its_draft(repo):
    inner = {"$schema": DRAFT_4, "properties": {"k": {"const": 1}}}
    assert codes(repo, {"properties": {"v": inner}}, {"params": {"v": {"k": 2}}}) == [IGNORED]


@pytest.mark.parametrize("address", ["http://json-schema.org/schema#", "https://json-schema.org/schema"])
def test_an_address_without_a_draft_is_the_latest(repo, address):
    chart = {"$schema": address, "prefixItems": [{"type": "integer"}]}
    assert codes(repo, {"$schema": address, "properties": {"v": chart}}, {"params": {"v": ["x"]}}) == [
        INVALID
    ]


PATTERNS = [
    r"^{{.*}}$", r"^\<a\>$", r"^[\<\>]+$", r"^a{$", r"^{a}$", r"^\$\{\w+}$", r"^a{2}}$",
    r"^[{}]{2}$", r"^\é$",
    r"^[\w-.]+$", r"^[.-\d]+$", r"^[\d-]+$", r"^[^]+$", r"^\ud83d\ude00$", r"^\\<a$", r"^[a-z\\w-z]$",
]  # fmt: skip
TEXTS = ["{{a}}", "<a>", "a", "<>", "a{", "{a}", "${a}", "aa}", "{}", "é", "a-.", "1-", "😀", "\\<a", "-"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_matches_what_it_does_in_javascript(repo, pattern):
    script = "const [p, t] = JSON.parse(process.argv[1]); JSON.stringify(t.map(x => RegExp(p).test(x)))"
    matches = json.loads(subprocess.check_output(["node", "-p", script, json.dumps([pattern, TEXTS])]))
    faults = said(repo, {"items": {"pattern": pattern}}, TEXTS)
    refused = {int(re.findall(r"\d+", message)[0]) for message, _ in faults}
    assert [index not in refused for index in range(len(TEXTS))] == matches
    assert all(json.dumps(pattern, ensure_ascii=False) in message for message, _ in faults)


@pytest.mark.parametrize(("pattern", "text"), [(r"^a\Z", "a"), (r"^(?P<x>a)(?P=x)$", "aa")])
def test_pythons_own_spellings(repo, pattern, text):
    assert [message[:4] for message, _ in said(repo, {"items": {"pattern": pattern}}, [text, "ab"])] == [
        "v[1]"
    ]


def test_patterns_of_keys_rules_and_values(repo):
    keyed = {"patternProperties": {"^{{.*}}$": {"anyOf": [{"maximum": 1, "deprecated": True}]}}}
    schema = {"properties": {"v": keyed, "r": {"format": "regex"}}, "patternProperties": {r"^\<": {}}}
    profile = {"params": {"v": {"{{a}}": 2}, "r": "^{{a}}$", "<": "x"}, "rules": {"<": {"pattern": "{{"}}}
    assert [each["message"] for each in found(repo, schema, profile)] == [
        "v.{{a}} must be at most 1, not 2",
        '< must match the pattern "{{", not "x"',
    ]


EXTRA = {"properties": {"extra": {"type": "integer", "default": 3}}}
BRANCHES = [
    {"if": {"required": ["kind"]}, "then": EXTRA},
    {"if": {"required": ["other"]}, "else": {"$ref": "#/$defs/e"}, "$defs": {"e": EXTRA}},
    {"allOf": [{"if": {}, "then": {"allOf": [EXTRA]}}]},
    {"dependentSchemas": {"kind": EXTRA}},
    {"$schema": DRAFT_7, "dependencies": {"kind": EXTRA}},
    {"oneOf": [EXTRA, {"required": ["other"]}]},
    {"anyOf": [EXTRA, {"required": ["other"]}]},
]


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_branch_declares_a_parameter(repo, branch):
    schema = {"properties": {"kind": {}}, **branch}
    assert codes(repo, schema, {"params": {"kind": 1, "extra": "x"}}) == [INVALID]
    assert codes(repo, schema, {"params": {"kind": 1, "extar": 1}}) == [("unknown-param", "error")]
    assert codes(repo, schema, {"params": {"kind": 1, "extra": 1}}) == []


def test_a_branchs_flags_hold_and_its_default_does_not(repo):
    then = {"properties": {"key": {"x-secret": True}, "n": {"default": 3}}, "required": ["n"]}
    secret, lack = sorted(
        found(repo, {"if": {}, "then": then}, {"params": {"key": "x"}}), key=lambda d: d["code"]
    )[::-1]
    assert secret["code"] == "plaintext-secret"
    assert "inside a branch is not applied" in lack["hint"]


def test_an_editor_accepts_what_the_compiler_does(repo):
    kinds = [{"properties": {"kind": {"const": kind}, kind: {"pattern": "^{{.*}}$"}}} for kind in "ab"]
    profile = {"params": {"kind": "b", "b": "{{x}}"}}
    assert codes(repo, {"oneOf": kinds}, profile) == []
    repo.run("editor")
    editor = Draft7Validator(json.loads(repo.read(".vscode/profile-compiler/a.profile.json")))
    assert editor.is_valid(profile)
    assert not editor.is_valid({"params": {"c": 1}})


def test_a_bad_default_is_an_error_only_where_it_is_served(repo):
    schema = {"properties": {"at": {"format": "time", "default": "09:00:00"}}}
    (warning,) = found(repo, schema, {"params": {"at": "09:00:00Z"}})
    assert (warning["severity"], warning["file"]) == ("warning", "schemas/a.schema.json")
    assert codes(repo, schema) == [INVALID]
    overlay = {"share": 99, "params": {"at": "09:00:00Z"}}
    assert codes(repo, schema, {"overlays": {"o": overlay}}) == [INVALID]


def test_the_nearest_branch_is_named(repo):
    choice = {"anyOf": [closed(a={}), closed(b={}), {"type": "null"}]}
    assert said(repo, choice, {"a": 1, "b": 2}) == [
        ("v.b is not a key that the schema allows", "the keys are a")
    ]
    lists = {"oneOf": [{"type": "array", "items": {"type": name}} for name in ("string", "integer")]}
    assert [message for message, _ in said(repo, lists, [1, 2, None])] == [
        "v[2] must be a whole number, not null"
    ]


def test_a_tag_is_known_by_enum_too(repo):
    choice = {
        "anyOf": [closed(kind={"enum": ["a", "b"]}), closed(kind={"const": "c"}, n={}), {"type": "null"}]
    }
    assert said(repo, choice, {"kind": "z"})[0][0] == 'v.kind must be one of "a", "b", "c", not "z"'
    assert said(repo, choice, {"kind": "a", "n": 1})[0][0] == "v.n is not a key that the schema allows"


FILLED = {"properties": {"k": {"default": 1}}, "required": ["k"]}


@pytest.mark.parametrize(
    ("declared", "value", "where"),
    [
        (FILLED, {}, "the `default` of `v`"),
        ({"anyOf": [{"allOf": [FILLED]}, {"type": "null"}]}, {}, "the `default` of `v`"),
        ({"properties": {"m": FILLED}, "required": ["m"]}, {}, "the `default` of `v`"),
        ({"items": FILLED}, [{}], "in each item"),
    ],
)
def test_a_nested_default_is_explained(repo, declared, value, where):
    ((_, hint),) = said(repo, declared, value)
    assert hint.startswith("a nested `default` is not applied")
    assert where in hint


@pytest.mark.parametrize(
    ("items", "code", "line"),
    [
        ("- {name: a}\n    - {limit: 1}", "missing-key", 6),
        ("- {name: a}\n    - {name: a}", "duplicate-name", 6),
    ],
)
def test_the_items_of_a_default_need_their_key_too(items, code, line):
    schema = f"properties:\n  tools:\n    x-key: name\n    default:\n    {items}"
    errors = errors_of(project_of({"schemas/a.schema.yaml": schema, "profiles/a/p.yaml": {}}))
    assert [(e.code, e.file, e.line) for e in errors] == [(code, "schemas/a.schema.yaml", line)]
