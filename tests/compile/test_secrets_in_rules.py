"""A rule or a policy that spells a secret out holds it in plaintext."""

import pytest

SECRET = {"x-secret": True}
SCHEMA = {"properties": {"dsn": SECRET, "crm": {"default": {}, "properties": {"pin": SECRET, "url": {}}}}}
HOLDERS = {
    "profiles/a/p.yaml": lambda rules: {"rules": rules},
    "profiles/_shared/s.yaml": lambda rules: {"rules": rules},
    "profile-compiler.yaml": lambda rules: {"policies": {"p": {"rules": rules}}},
}


def with_rules(repo, path, rules):
    return repo.write(
        {"schemas/a.schema.json": SCHEMA, "profiles/a/p.yaml": {}} | {path: HOLDERS[path](rules)}
    )


@pytest.mark.parametrize("path", HOLDERS)
@pytest.mark.parametrize(
    "rules",
    [
        {"dsn": {"const": "CANARY"}},
        {"dsn": {"enum": ["CANARY1", "CANARY2"]}},
        {"crm.pin": {"enum": ["CANARY"]}},
        {"crm": {"const": {"pin": "CANARY"}}},
        {"crm": {"properties": {"pin": {"const": "CANARY"}}}},
    ],
)
def test_it_is_an_error_that_does_not_repeat_it(repo, path, rules):
    assert with_rules(repo, path, rules).codes() == ["plaintext-secret"]
    assert "CANARY" not in repo.run("validate").output


@pytest.mark.parametrize("path", HOLDERS)
def test_a_rule_may_describe_it_and_spell_out_its_neighbours(repo, path):
    rule = {"properties": {"pin": {"minLength": 4}, "url": {"enum": ["https://example.com"]}}}
    assert with_rules(repo, path, {"crm": rule}).codes() == []


def test_the_name_may_be_a_plain_parameter_of_the_agent_that_is_bound(repo):
    rules = {"dsn": {"enum": ["a"]}}
    files = {
        "schemas/b.schema.json": {"properties": {"dsn": {"default": "a"}}},
        "profiles/b/p.yaml": {"extends": "_shared/s"},
        "profile-compiler.yaml": {"policies": {"p": {"agents": "b", "rules": rules}}},
    }
    assert with_rules(repo, "profiles/_shared/s.yaml", rules).write(files).codes() == []
