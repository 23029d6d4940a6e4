"""Computed values and records' fields meet the schema and the rules."""

import json

import pytest

from helpers.bundles import write_agent

PARAMETERS = {
    "n": {"type": "integer"},
    "t": {"type": "integer", "maximum": 1000},
    "u": {"type": "integer"},
    "url": {"type": "string", "pattern": "^https://"},
    "limits": {"type": "object", "properties": {"most": {"maximum": 5}}},
    "key": {"type": "string", "x-secret": True},
}
BASE = {"params": {"n": 5}, "computed": {"t": "params.n * 10"}, "rules": {"t": {"maximum": 60}}}
ACME = "companies/acme/main"
RECORD = "_integrations/companies/acme/crm"


def fed(name, **more):
    return {"integrations": {name: {"integration": "Crm", "field": "F", **more}}}


def found(repo, profiles, record=None, settings=None):
    """Each problem's severity, code and file."""
    write_agent(repo, profiles, settings, PARAMETERS)
    repo.write({f"profiles/{RECORD}.yaml": record} if record else {})
    report = json.loads(repo.run("validate", "--format", "json").stdout)
    return [
        (each["severity"], each["code"], each["file"][len("profiles/") : -len(".yaml")].removeprefix("bot/"))
        for each in report["diagnostics"]
    ]


@pytest.mark.parametrize(
    "child",
    [
        {"params": {"n": 7}},
        {"environments": {"prod": {"params": {"n": 7}}}},
        {"overlays": {"o": {"params": {"n": 7}}}},
        {"experiments": {"e": {"v": {"share": 5, "params": {"n": 7}}}}},
        {"rules": {"t": {"maximum": 40}}},
    ],
)
def test_a_computed_value_meets_the_rules(repo, child):
    profiles = {"base": BASE, ACME: {"extends": "base", **child}}
    assert found(repo, profiles, settings={"environments": ["dev", "prod"]}) == [
        ("error", "rule-violation", ACME)
    ]


@pytest.mark.parametrize(
    "computed",
    [
        {"t": "params.u + 1", "u": "params.n * 200"},
        {"t": "company == 'acme' && env == 'prod' ? 1001 : 1"},
        {"t": "size('now') * 1000"},
        {"limits": "{'most': params.n + 1}"},
    ],
)
def test_a_computed_value_meets_the_schema(repo, computed):
    profiles = {ACME: {"params": {"n": 5}, "computed": computed}}
    assert found(repo, profiles, settings={"environments": ["prod"]}) == [("error", "invalid-value", ACME)]


@pytest.mark.parametrize("slug", ["base", ACME])
@pytest.mark.parametrize(
    ("profile", "value", "problem"),
    [
        (fed("url"), "ftp://x", ("error", "invalid-value")),
        (fed("limits"), {"most": 6}, ("error", "invalid-value")),
        (fed("n") | {"rules": {"n": {"maximum": 5}}}, 6, ("error", "rule-violation")),
        (fed("n") | {"computed": {"t": "params.n * 1000"}}, 2, ("error", "invalid-value")),
        (fed("n") | {"computed": {"t": "10 / params.n"}}, 0, ("warning", "invalid-expression")),
    ],
)
def test_a_record_is_blamed_for_what_it_feeds(repo, slug, profile, value, problem):
    record = {"environments": {"prod": {"fields": {"F": value}}}}
    assert found(repo, {slug: profile}, record, {"environments": ["prod"]}) == [(*problem, RECORD)]


def test_a_record_meets_each_profiles_conditions(repo):
    schema = {
        "properties": PARAMETERS,
        "if": {"properties": {"u": {"const": 2}}},
        "then": {"properties": {"n": {"maximum": 1}}},
    }
    profiles = {"one": fed("n") | {"params": {"u": 1}}, "two": {"extends": "one", "params": {"u": 2}}}
    assert found(repo, profiles, {"fields": {"F": 2}}) == []
    assert "n must be at most 1" in repo.write({"schemas/bot.schema.json": schema}).run("validate").output


@pytest.mark.parametrize(
    ("profiles", "settings"),
    [
        ({"base": fed("url")}, {"companies": {"acme": {"active": False}}}),
        ({"base": fed("url") | {"active": False}}, None),
        ({"base": fed("url") | {"abstract": True}}, None),
    ],
)
def test_what_no_run_gets_is_no_fault(repo, profiles, settings):
    assert found(repo, profiles, {"fields": {"F": "ftp://x"}}, settings) == []


@pytest.mark.parametrize("overlay", [{"params": {"n": 0}}, {"unset": ["n"]}])
def test_an_overlay_that_fails_an_expression(repo, overlay):
    base = {"params": {"n": 5}, "computed": {"t": "100 / params.n"}}
    profiles = {"base": base, "child": {"extends": "base", "overlays": {"o": overlay}}}
    assert found(repo, profiles) == [("warning", "invalid-expression", "child")]
    overlay = overlay | {"params": {"t": 1} | overlay.get("params", {})}
    assert found(repo, {"child": {"extends": "base", "overlays": {"o": overlay}}}) == []


@pytest.mark.parametrize(("slug", "is_sure"), [("base", False), (ACME, True), ("companies/globex/x", False)])
def test_an_optional_field_that_is_needed(repo, slug, is_sure):
    profile = fed("n", optional=True) | {"computed": {"t": "params.n + 1"}}
    assert found(repo, {slug: profile}, {"fields": {"F": 1}}) == (
        [] if is_sure else [("warning", "invalid-expression", slug)]
    )
    repo.write({"schemas/bot.schema.json": {"properties": PARAMETERS, "required": ["n"]}})
    assert ("warning[missing-param]" in repo.run("validate").output) != is_sure


@pytest.mark.parametrize(
    "source",
    [
        {"computed": {"n": "int(context.n)"}},
        {"computed": {"n": {"function": "f"}}},
        {"computed": {"n": "params.u", "u": "size(user)"}},
        fed("n"),
    ],
)
def test_a_rule_that_cannot_be_checked(repo, source):
    settings = {"external_integrations": {"Crm": {"public": ["F"]}}}
    profiles = {"base": source | {"rules": {"n": {"maximum": 5}}}}
    assert found(repo, profiles, settings=settings) == [("warning", "unchecked-rule", "base")]


def test_what_is_made_from_a_hidden_value_is_not_shown(repo):
    parameters = {
        "privateKey": {"format": "password"},
        "via": {},
        "header": {"type": "string", "pattern": "^x"},
    }
    parameters |= {"n": {}, "few": {"items": {"type": "integer"}}}
    computed = {
        "via": "'Bearer ' + params.privateKey",
        "header": "params.via",
        "few": "[params.via]",
        "n": "{'a': 1}[params.privateKey]",
    }
    write_agent(repo, {"base": {"params": {"privateKey": "HUSH"}, "computed": computed}}, None, parameters)
    for form in ("text", "json"):
        said = repo.run("validate", "--format", form).output
        assert "HUSH" not in said and "this expression fails" in said and "must be a whole number" in said
