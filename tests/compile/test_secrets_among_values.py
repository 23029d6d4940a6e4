import json
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, SecretStr

from profile_compiler.compile.secret_signs import is_credential, sign_in

SCHEMA = {
    "properties": {
        "dsn": {"type": "string", "x-secret": True},
        "settings": {"type": "object"},
        "text": {"type": "string"},
    }
}
SECRET = Field(json_schema_extra={"x-secret": True})


def found(repo, profile, schema=SCHEMA, path="profiles/a/p.yaml"):
    files = {"profiles/a/p.yaml": "", path: json.dumps(profile), "schemas/a.schema.json": json.dumps(schema)}
    repo.write({"profile-compiler.yaml": "environments: [dev]\n", **files})
    assert "MARKER" not in repo.run("validate").output
    return [(each["code"], each["severity"]) for each in repo.diagnostics()]


SECTIONS = [
    lambda params: {"params": params},
    lambda params: {"environments": {"dev": {"params": params}}},
    lambda params: {"overlays": {"o": {"params": params}}},
    lambda params: {"experiments": {"e": {"v": {"share": 50, "params": params}}}},
]
DEPTHS = [lambda entry: entry, lambda entry: {"a": {"b": entry}}, lambda entry: {"a": [entry]}]


@pytest.mark.parametrize("path", ["profiles/a/p.yaml", "profiles/_shared/unused.yaml"])
@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("depth", DEPTHS)
def test_every_section_and_depth_is_searched(repo, path, section, depth):
    profile = section({"settings": depth({"dsn": "MARKER", "url": "redis://:MARKER@cache"})})
    assert found(repo, profile, path=path) == [("plaintext-secret", "error"), ("looks-secret", "warning")]


@pytest.mark.parametrize("value", [True, None, ""])
def test_a_secrets_name_with_nothing_to_leak_is_no_fault(repo, value):
    assert found(repo, {"params": {"settings": {"dsn": value}}}) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"$ref": "#/$defs/labels"},
        {"anyOf": [{"$ref": "#/$defs/labels"}, {"type": "null"}]},
        {"allOf": [{"$ref": "#/$defs/labels"}]},
    ],
)
def test_a_declared_plain_key_may_have_a_secrets_name(repo, settings):
    properties = SCHEMA["properties"] | {"settings": {"additionalProperties": {"items": settings}}}
    schema = {"properties": properties, "$defs": {"labels": {"properties": {"dsn": {}}}}}
    assert found(repo, {"params": {"settings": {"en": [{"dsn": "Data source"}]}}}, schema) == []


def test_a_default_is_searched(repo):
    schema = {"properties": SCHEMA["properties"] | {"settings": {"default": {"dsn": "MARKER"}}}}
    assert found(repo, {}, schema) == [("plaintext-secret", "error")]


@pytest.mark.parametrize(
    "recipe", ['"Bearer sk-MARKER1"', {"function": "fetch", "args": {"login": {"password": "MARKER"}}}]
)
def test_expressions_and_arguments_are_searched(repo, recipe):
    assert found(repo, {"computed": {"text": recipe}}) == [("looks-secret", "warning")]


def test_a_test_case_is_searched(repo):
    case = {"name": "n", "given": {"data": {"settings": {"dsn": "MARKER"}}}, "expect": {"profile": ""}}
    assert found(repo, [case], path="profiles/a/all.test.yaml") == [("plaintext-secret", "error")]


@pytest.mark.parametrize("rule", [{"const": "MARKER"}, {"enum": ["MARKER", "b"]}])
def test_a_broken_rule_does_not_tell_a_hidden_value(repo, rule):
    profile = {"params": {"settings": {"token": "a"}}, "rules": {"settings.token": rule}}
    assert found(repo, profile) == [("rule-violation", "error")]


def test_an_overlay_does_not_tell_the_value_that_it_makes_wrong(repo):
    condition = {"if": {"required": ["settings"]}, "then": {"properties": {"text": {"pattern": "^h"}}}}
    profile = {"params": {"text": "redis://:MARKER@cache"}, "overlays": {"o": {"params": {"settings": {}}}}}
    assert ("invalid-value", "error") in found(repo, profile, SCHEMA | condition)


def test_a_record_is_searched(repo):
    repo.write({"profiles/_integrations/companies/acme/crm.yaml": "fields: {URL: 'https://u:MARKER@crm'}\n"})
    profile = {"integrations": {"text": {"integration": "crm", "field": "URL"}}}
    assert found(repo, profile) == [("looks-secret", "warning")]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Bearer sk-abc123", "header"),
        ("Send `Authorization: Bearer 4f9a0c77e1` with it", "header"),
        ("Basic dXNlcjpodW50ZXIy", "header"),
        ("postgres://app:hunter2@db:5432/main", "address"),
        ("https://example.com/hook?v=2&token=4f9a0c77e1", "address"),
        ("Server=db;Password=hunter2;", "address"),
        ("-----BEGIN OPENSSH PRIVATE" + " KEY-----\nb3Bl\n", "key"),
        ("sk-" + "a1B2" * 8, "token"),
        ("ghp_" + "a1B2" * 9, "token"),
        ("Bearer {token}", None),
        ("Bearer YOUR_API_KEY", None),
        ("Use Bearer authentication.", None),
        ("Basic information", None),
        ("Basic Training", None),
        ("https://example.com:8443/a@b", None),
        ("ssh://git@example.com/repo", None),
        ("postgres://app:${PASSWORD}@db", None),
        ("postgres://user:password@db", None),
        ("-----BEGIN PUBLIC KEY-----", None),
        ("risk-assessment-for-the-year-2027", None),
    ],
)
def test_the_signs_in_a_text(text, sign):
    assert sign_in(text) == sign


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("X-Api-Key", "4f9a0c77e1", True),
        ("client_secret", "hunter2", True),
        ("Authorization", "Bearer {token}", False),
        ("Authorization", "Bearer $TOKEN", False),
        ("stopToken", "ENDOFTEXT", False),
        ("secretName", "prod-db", False),
        ("sortKey", "created", False),
    ],
)
def test_the_signs_in_a_key(key, text, expected):
    assert is_credential(key, text) == expected


class Login(BaseModel):
    password: SecretStr
    more: "list[Login]" = []


class Unmarked(BaseModel):
    required: SecretStr
    optional: SecretStr | None = None
    login: Login | None = None


class Marked(BaseModel):
    text: Annotated[str | None, SECRET] = None
    empty: Annotated[str, SECRET] = ""
    optional: Annotated[SecretStr | None, SECRET] = None
    starred: Annotated[SecretStr, SECRET] = SecretStr("unused")
    login: Annotated[Login | None, SECRET] = None


def test_pydantics_secrets_must_be_marked(repo):
    profile = {"params": {"required": "MARKER", "login": {"password": 7}}, "abstract": True}
    assert found(repo, profile, Unmarked.model_json_schema()).count(("looks-secret", "warning")) == 3


def test_an_optional_secret_as_pydantic_writes_it_has_no_default(repo, age_key):
    assert found(repo.allow(age_key.public), {}, Marked.model_json_schema()) == []
    repo.ok("secrets", "set", "profiles/a/p.sops.yaml", "optional", input="0123")
    run = repo.load("a", "dev").resolve("p")
    assert (run.data, run.with_secrets()) == ({}, {"optional": "0123"})
