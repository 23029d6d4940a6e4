"""Secrets inside parameters, from the sources to a run."""

import json
from random import Random

import pytest
from pydantic import BaseModel, Field, SecretStr

from helpers.nested_agent import BASE, CRM, SCHEMA, SECRET, TOKEN, with_nested_agent
from profile_loader._shared import secret_names

VALUE = "Bearer CANARY"
FILE = "profiles/bot/base.sops.yaml"
WITH_TOKEN = CRM | {"headers": {"Authorization": VALUE}}


@pytest.fixture
def bot(repo, age_key):
    return with_nested_agent(repo, age_key)


@pytest.fixture
def with_token(bot):
    bot.ok("secrets", "set", FILE, TOKEN, input=VALUE)
    return bot


def child(repo, content, slug="child"):
    return repo.write({f"profiles/bot/{slug}.yaml": {"extends": "base", **content}})


def refusal(repo, *arguments, input=None):
    result = repo.run(*arguments, input=input)
    assert result.exit_code != 0 and "CANARY" not in result.output, result.output
    return result.output


def test_a_token_reaches_its_place_and_nowhere_else(with_token):
    profiles = with_token.load("bot")
    run = profiles.resolve()
    profiles.check_secrets()
    assert run.secret(TOKEN) == VALUE
    assert run.with_secrets()["mcpServers"] == {"crm": WITH_TOKEN}
    assert run.data["mcpServers"] == {"crm": CRM}
    bundle = with_token.read("dist/bot.json")
    assert json.loads(bundle)["format"] == 2 and "CANARY" not in bundle
    assert with_token.json("resolve", "bot")["secrets"] == [TOKEN]
    assert "1 ok" in with_token.ok("secrets", "verify")
    assert "<secret>" in next(
        line for line in with_token.ok("explain", "bot", "base").splitlines() if TOKEN in line
    )


def test_diff_and_log_name_a_changed_token(with_token):
    with_token.commit()
    with_token.ok("secrets", "set", FILE, TOKEN, input="Bearer CANARY2")
    with_token.commit()
    for output in (with_token.ok("diff", "HEAD~"), with_token.ok("log", "bot", "base")):
        assert TOKEN in output and "CANARY" not in output


def test_unset_takes_the_entry_away(with_token):
    with_token.ok("secrets", "unset", FILE, TOKEN)
    assert secret_names(with_token.load("bot").resolve()) == []


def test_set_checks_the_value_and_the_name(bot):
    assert "`pattern`" in refusal(bot, "secrets", "set", FILE, TOKEN, input="CANARY")
    wrong = refusal(bot, "secrets", "set", FILE, "mcpServers.crm.url", input="CANARY")
    assert "mcpServers.*.headers.Authorization" in wrong
    bot.write({"profiles/bot/base.yaml": BASE | {"rules": {TOKEN: {"maxLength": 9}}}})
    assert "rule-violation" in refusal(bot, "secrets", "set", FILE, TOKEN, input=VALUE)


def test_a_secret_has_its_declared_type(bot):
    assert "integer" in refusal(bot, "secrets", "set", FILE, "keys.pin", input="CANARY")
    bot.ok("secrets", "set", FILE, "keys.pin", input="42")
    assert bot.load("bot").resolve().with_secrets()["keys"] == {"pin": 42}


def test_an_optional_model_requires_its_secret_only_when_it_is_there(bot):
    assert bot.codes() == []
    bot.write({"profiles/bot/base.yaml": {"default": True, "params": {"db": {"host": "h"}}}})
    assert "`db.password`" in refusal(bot, "validate") and bot.codes() == ["missing-param"]
    assert "`minLength`" in refusal(bot, "secrets", "set", FILE, "db.password", input="CANARY")
    bot.ok("secrets", "set", FILE, "db.password", input="CANARY-long")
    child(bot, {"params": {"db": None}})
    profiles = bot.load("bot")
    assert profiles.resolve().with_secrets()["db"] == {"host": "h", "password": "CANARY-long"}
    assert profiles.resolve("child").with_secrets()["db"] is None


def test_a_schema_that_pydantic_wrote(bot):
    class Login(BaseModel):
        user: str = "app"
        password: SecretStr | None = Field(None, json_schema_extra={"x-secret": True})

    class Settings(BaseModel):
        login: Login = Login()
        others: dict[str, Login] | None = None

    params = {"others": {"eu.example.com": {"user": "eu"}}}
    bot.write({"schemas/bot.schema.json": Settings.model_json_schema()})
    bot.write({"profiles/bot/base.yaml": {"default": True, "params": params}})
    bot.encrypt(FILE, {"login.password": "one", "others.eu.example.com.password": "two"})
    bot.ok("validate", "--strict")
    run = bot.load("bot").resolve()
    settings = Settings(**run.with_secrets())
    assert run.data == params | {"login": {"user": "app"}}
    assert settings.login.password.get_secret_value() == "one"
    assert settings.others["eu.example.com"].password.get_secret_value() == "two"


def test_a_schema_that_recurs(bot):
    node = {"properties": {"key": SECRET, "next": {"$ref": "#/$defs/node"}}}
    schema = {"properties": {"chain": {"$ref": "#/$defs/node"}}, "$defs": {"node": node}}
    bot.write({"schemas/bot.schema.json": schema, "profiles/bot/base.yaml": {"default": True}})
    bot.encrypt(FILE, {"chain.next.next.key": "k"})
    assert bot.load("bot").resolve().with_secrets() == {"chain": {"next": {"next": {"key": "k"}}}}


SECTIONS = [
    {"params": {"mcpServers": {"crm": WITH_TOKEN}}},
    {"params": {"db": {"host": "h", "password": ["CANARY"]}}},
    {"params": {TOKEN: "CANARY"}},
    {"files": {TOKEN: "token.txt"}},
    {"files": {"mcpServers.crm": "server.json"}},
    {"files": {"mcpServers.eu.example.com": "server.json"}},
    {"append": {TOKEN: ["CANARY"]}},
    {"append": {"db.password.more": ["CANARY"]}},
    {"remove": {"db.password": ["CANARY"]}},
]


@pytest.mark.parametrize("section", SECTIONS, ids=json.dumps)
def test_plaintext_is_refused_in_every_kind_of_section(bot, section):
    places = {"environments": {"dev": section}, "overlays": {"o": section}}
    child(bot, section | places | {"experiments": {"e": {"v": {"share": 50, **section}}}})
    bot.write({"profile-compiler.yaml": {"environments": ["dev"]}, "profiles/_shared/unused.yaml": section})
    for folder in ("bot", "_shared"):
        bot.write({f"profiles/{folder}/token.txt": "CANARY", f"profiles/{folder}/server.json": WITH_TOKEN})
    assert bot.codes() == ["plaintext-secret"] * 5
    refusal(bot, "validate")


@pytest.mark.parametrize(
    "described",
    [
        {"properties": {"pin": SECRET | {"default": "CANARY"}}},
        {"properties": {"pin": SECRET}, "default": {"pin": "CANARY"}},
        {"additionalProperties": {"properties": {"pin": SECRET}, "default": {"pin": "CANARY"}}},
        {"additionalProperties": SECRET, "default": {"any": "CANARY"}},
    ],
)
def test_plaintext_is_refused_in_a_default(bot, described):
    bot.write(
        {"schemas/bot.schema.json": SCHEMA | {"properties": SCHEMA["properties"] | {"held": described}}}
    )
    assert bot.codes() == ["plaintext-secret"]
    refusal(bot, "validate")


def test_a_case_names_a_secret_and_never_holds_one(with_token):
    with_token.write({"profiles/bot/a.test.yaml": [{"name": "a", "expect": {"secrets": [TOKEN]}}]})
    with_token.ok("test")
    given = {"data": {"db": {"password": "CANARY"}}}
    with_token.write(
        {"profiles/bot/a.test.yaml": [{"name": "a", "given": given, "expect": {"profile": "base"}}]}
    )
    assert "plaintext-secret" in refusal(with_token, "test")


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ({"computed": {"tone": "params.mcpServers['crm'].headers.Authorization"}}, "invalid-expression"),
        ({"computed": {TOKEN: "'CANARY'"}}, "plaintext-secret"),
        ({"computed": {"db": {"function": "lookup"}}}, "conflicting-source"),
        ({"integrations": {"db": {"integration": "Db", "field": "all"}}}, "conflicting-source"),
        ({"integrations": {"db.host": {"integration": "Db", "field": "host"}}}, "unmarked-secret"),
        ({"rules": {TOKEN: {"const": "CANARY"}}}, "plaintext-secret"),
        ({"overlays": {"o": {"unset": [TOKEN]}}}, "invalid-value"),
    ],
)
def test_what_cannot_be_done_with_one(with_token, content, code):
    assert child(with_token, content).codes() == [code]
    refusal(with_token, "validate")


def test_a_template_cannot_read_one(with_token):
    properties = SCHEMA["properties"] | {"prompt": {"x-template": "jinja"}}
    with_token.write({"schemas/bot.schema.json": SCHEMA | {"properties": properties}})
    child(with_token, {"params": {"prompt": "{{ " + TOKEN + " }}"}})
    assert with_token.codes() == ["prompt-variable"]
    child(with_token, {"params": {"prompt": "{{ mcpServers }}"}})
    assert "CANARY" not in with_token.load("bot").resolve("child").render("prompt")


def test_a_secret_for_a_misspelt_server_is_refused(bot):
    bot.encrypt(FILE, {"mcpServers.crmm.headers.Authorization": VALUE})
    assert bot.codes() == ["unknown-param"] and "`crm`" in refusal(bot, "validate")


@pytest.mark.parametrize(
    "content",
    [
        {"unset": [TOKEN]},
        {"unset": ["mcpServers.crm"]},
        {"unset": ["mcpServers"], "params": {"mcpServers": {"crm": CRM}}},
        {"files": {"mcpServers.crm": "server.json"}},
    ],
)
def test_a_secret_goes_with_what_held_it(with_token, content):
    child(with_token, content).write({"profiles/bot/server.json": CRM})
    run = with_token.load("bot").resolve("child")
    assert secret_names(run) == [] and run.with_secrets() == run.data


def test_a_secret_is_only_in_the_runs_that_have_its_server(with_token):
    overlays = {
        "off": {"when": "user == 'off'", "unset": ["mcpServers.crm"]},
        "erp": {"when": "user == 'erp'", "params": {"mcpServers": {"erp": CRM}}},
    }
    child(with_token, {"overlays": overlays})
    with_token.encrypt("profiles/bot/child.sops.yaml", {"mcpServers.erp.headers.Authorization": VALUE})
    profiles = with_token.load("bot")
    servers = {
        user: profiles.resolve("child", user=user).with_secrets()["mcpServers"] for user in ("off", "erp")
    }
    assert servers == {"off": {}, "erp": {"crm": WITH_TOKEN, "erp": WITH_TOKEN}}


def test_a_company_inherits_only_a_shared_one(with_token):
    with_token.ok("secrets", "set", FILE, "keys.pin", input="42")
    assert child(with_token, {}, "companies/acme/own").codes() == ["isolation"]
    with_token.ok("secrets", "set", "profiles/bot/companies/acme/own.sops.yaml", TOKEN, input="Bearer acme")
    run = with_token.load("bot").resolve("companies/acme/own", company="acme")
    assert (run.secret(TOKEN), run.secret("keys.pin")) == ("Bearer acme", 42)


def test_each_company_brings_its_own_through_an_integration(bot):
    source = {"integration": "Crm", "field": "token", "optional": True}
    bot.write({"profiles/bot/base.yaml": BASE | {"integrations": {TOKEN: source}}})
    record = "profiles/_integrations/companies/acme/crm"
    bot.write({f"{record}.yaml": {"fields": {"token": "CANARY"}}})
    assert "plaintext-secret" in refusal(bot, "validate")
    bot.write({f"{record}.yaml": {"fields": {}}})
    assert "`pattern`" in refusal(bot, "secrets", "set", f"{record}.sops.yaml", "token", input="CANARY")
    bot.ok("secrets", "set", f"{record}.sops.yaml", "token", input=VALUE)
    acme, globex = (bot.load("bot").resolve(company=name) for name in ("acme", "globex"))
    assert acme.with_secrets()["mcpServers"] == {"crm": WITH_TOKEN}
    assert acme.data == globex.data == globex.with_secrets()
    assert "CANARY" not in bot.ok("resolve", "bot", "--company", "acme")


def test_a_shared_file_holds_one(bot):
    bot.write({"profiles/_shared/crm.yaml": {"params": BASE["params"]}})
    bot.ok("secrets", "set", "profiles/_shared/crm.sops.yaml", TOKEN, input=VALUE)
    bot.write({"profiles/bot/base.yaml": {"default": True, "extends": "_shared/crm"}})
    bot.write({"schemas/other.schema.json": {}, "profiles/other/p.yaml": {"extends": "_shared/crm"}})
    assert bot.load("bot").resolve().secret(TOKEN) == VALUE
    assert bot.load("other").resolve("p").with_secrets() == {}


@pytest.mark.parametrize(
    ("described", "words"),
    [
        ({"items": {"properties": {"key": SECRET}}}, "inside a list"),
        ({"items": {"x-locked": True}}, "inside a list"),
        ({"patternProperties": {"^x": SECRET}}, "counts only on"),
        ({"properties": {"key": {"anyOf": [SECRET, {"type": "null"}]}}}, "beside an `anyOf`"),
        ({"properties": {"key": {"x-from-parent": False}}}, "at the root"),
        ({"x-from-parent": "no"}, "true or false"),
    ],
)
def test_a_mark_that_would_not_count_is_refused(bot, described, words):
    bot.write(
        {"schemas/bot.schema.json": SCHEMA | {"properties": SCHEMA["properties"] | {"held": described}}}
    )
    assert bot.codes() == ["invalid-schema"] and words in refusal(bot, "validate")


@pytest.mark.parametrize("seed", range(4))
def test_no_company_gets_anothers_token_or_the_platforms(with_token, seed):
    chance, companies = Random(seed), ["acme", "globex"]
    for name in companies:
        stem = chance.choice([f"bot/companies/{name}/own", f"_shared/companies/{name}/keys"])
        parents = ["base", stem] if stem.startswith("_") else ["base"]
        with_token.write({f"profiles/{stem}.yaml": {}})
        child(with_token, {"extends": parents, "default": True}, f"companies/{name}/own")
        with_token.ok("secrets", "set", f"profiles/{stem}.sops.yaml", TOKEN, input=f"Bearer {name}")
    profiles = with_token.load("bot")
    for name in companies:
        assert profiles.resolve(company=name).secret(TOKEN) == f"Bearer {name}"
    with_token.ok("build", "--company", "acme", "--out", "one")
    assert "globex" not in with_token.read("one/bot.json")
    stolen = chance.choice(["base", "companies/globex/own"])
    assert child(with_token, {"extends": stolen}, "companies/acme/thief").codes() == ["isolation"]
