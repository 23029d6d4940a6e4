import json

import pytest

from helpers.nested_agent import CRM, TOKEN, with_nested_agent
from helpers.pages import WebClient, files_of, small_repository

VALUE = "mk-a-brand-new-value"
BOX = "param-mailerApiKey"
EUROPE = {"agent": "marketing", "slug": "europe", "name": "mailerApiKey"}
RETAIL = {"agent": "marketing", "name": "Retail", "company": "acme", "parent": "europe"}


def secret_of(repo, profile, env="prod", **caller):
    return repo.load("marketing", env).resolve(profile, **caller).secret("mailerApiKey")


def is_written(repo, text):
    return any(text.encode() in content for content in files_of(repo.root).values())


def test_a_secret_is_set_for_one_environment_and_never_shown(example):
    old = secret_of(example, "europe", "dev")
    visitor = WebClient(example)
    saved = visitor.get("secret", **EUROPE, env="prod").submit({BOX: VALUE})
    assert "The secret is saved" in saved.text
    assert (secret_of(example, "europe"), secret_of(example, "europe", "dev")) == (VALUE, old)
    assert VALUE not in saved.html + visitor.get("secret", **EUROPE, env="prod").html
    assert not is_written(example, VALUE)


def test_a_secret_can_have_several_lines(example):
    WebClient(example).get("secret", **EUROPE, env="prod").submit({BOX: "mk-one\r\ntwo"})
    assert secret_of(example, "europe") == "mk-one\ntwo"


@pytest.mark.parametrize(
    ("value", "message"), [("wrong-shape", "starts with mk-"), ("", "Type the new value")]
)
def test_a_refused_secret_is_not_repeated(example, value, message):
    before = files_of(example.root)
    page = WebClient(example).get("secret", **EUROPE).submit({BOX: value})
    assert page.status == 422 and message in page.notes(BOX)
    assert "wrong-shape" not in page.html
    assert files_of(example.root) == before


def test_with_public_keys_only_the_file_is_started_afresh(example, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("SOPS_AGE_KEY_FILE")
        refused = WebClient(example).get("secret", **EUROPE, env="prod").submit({BOX: VALUE})
        assert "no private key" in refused.notes(BOX)
        refused.submit({BOX: VALUE, "replace": "on"})
    assert secret_of(example, "europe") == VALUE


def test_a_secrets_file_that_changed_meanwhile_is_not_replaced(example):
    page = WebClient(example).get("secret", **EUROPE, env="prod")
    example.encrypt("profiles/marketing/europe.prod.sops.yaml", {"mailerApiKey": "mk-theirs"})
    assert "changed meanwhile" in page.submit({BOX: VALUE, "replace": "on"}).text
    assert secret_of(example, "europe") == "mk-theirs"


def test_only_a_secret_can_be_set_as_one(example):
    assert WebClient(example).get("secret", **EUROPE | {"name": "region"}).status == 404


def test_a_new_profile_is_saved_with_its_secret(example):
    page = WebClient(example).get("create", **RETAIL)
    assert "Give it its own, or do without" in page.submit().notes("param-mailerApiKey")
    refused = page.submit({"param-mailerApiKey": "wrong-shape"})
    assert "starts with mk-" in refused.notes("param-mailerApiKey") and "wrong-shape" not in refused.html
    review = refused.submit({"param-mailerApiKey": VALUE})
    assert VALUE not in review.html
    assert "Saved." in review.submit(save=True).text
    assert secret_of(example, "Retail", company="acme") == VALUE
    assert not is_written(example, VALUE)


def test_a_new_profile_can_do_without_an_inherited_secret(example):
    WebClient(example).get("create", **RETAIL).save({"drop.param-mailerApiKey": "on"})
    assert (
        "mailerApiKey"
        not in example.load("marketing", "prod").resolve("Retail", company="acme").with_secrets()
    )


SECRET = {"type": "string", "x-secret": True, "minLength": 3}


@pytest.fixture
def bot(repo, age_key):
    profiles = {"base": "default: true", "child": "extends: base"}
    small_repository(repo, {"one": SECRET, "two": SECRET, "size": {"type": "integer"}}, profiles)
    return repo.write({"profile-compiler.yaml": "environments: [dev, prod]"}).allow(age_key.public)


def secrets(repo, slug="child", env="prod"):
    return repo.load("bot", env).resolve(slug).with_secrets()


def page_for(repo, name="one", **more):
    return WebClient(repo).get("secret", agent="bot", slug="child", name=name, **more)


def test_a_secret_that_would_break_the_sources_is_refused(example):
    visitor, before = WebClient(example), files_of(example.root)
    read = visitor.get("secret", agent="sales", slug="salesforce", name="sfApiKey").submit(
        {"param-sfApiKey": VALUE}
    )
    assert "gets it from elsewhere" in read.notes("param-sfApiKey")
    assert files_of(example.root) == before


def test_a_secret_that_a_company_would_inherit_is_refused(bot):
    bot.write({"profiles/bot/companies/acme/own.yaml": "{name: Acme, extends: child}"})
    refused = page_for(bot).submit({"param-one": VALUE})
    assert "This would break “Acme”. A company cannot use everyone's secret" in refused.notes("param-one")
    assert not list(bot.root.glob("profiles/**/*.sops.yaml"))


def test_a_second_click_says_saved_and_encrypts_nothing_again(bot):
    page = page_for(bot)
    page.submit({"param-one": "first"})
    written = files_of(bot.root)
    assert "The secret is saved" in page.submit({"param-one": "first"}).text
    assert files_of(bot.root) == written


def test_two_people_set_different_secrets_of_one_file(bot):
    first, second = page_for(bot), page_for(bot, "two")
    first.submit({"param-one": "first"})
    second.submit({"param-two": "second"})
    assert secrets(bot) == {"one": "first", "two": "second"}


def test_required_secrets_are_set_one_at_a_time(bot):
    small_repository(bot, {"one": SECRET, "two": SECRET}, {"base": "abstract: true"}, required=["one", "two"])
    for name in ("one", "two"):
        assert "is saved" in page_for(bot, name).submit({f"param-{name}": "value"}).text


@pytest.mark.parametrize(
    ("env", "tick", "dev", "prod"),
    [
        ("", "reset", "base", "base"),
        ("", "drop", None, None),
        ("prod", "reset", "all", "all"),
        ("prod", "drop", "all", None),
    ],
)
def test_an_own_secret_is_removed_in_one_environment_or_all(bot, env, tick, dev, prod):
    bot.encrypt("profiles/bot/base.sops.yaml", {"one": "base"})
    bot.encrypt("profiles/bot/child.sops.yaml", {"one": "all", "two": "stays"})
    bot.encrypt("profiles/bot/child.prod.sops.yaml", {"one": "prod"})
    WebClient(bot).get("edit", agent="bot", slug="child", env=env).save({f"{tick}.param-one": "on"})
    assert (secrets(bot, env="dev").get("one"), secrets(bot).get("one"), secrets(bot)["two"]) == (
        dev,
        prod,
        "stays",
    )
    assert not (bot.root / "profiles/bot/child.prod.sops.yaml").exists()


@pytest.mark.parametrize(("answer", "stored"), [("trim", "value"), ("keep", "value ")])
def test_a_stray_space_is_asked_about_without_typing_it_again(bot, answer, stored):
    asked = page_for(bot).submit({"param-one": "value "})
    assert "ends with a space" in asked.notes("param-one")
    asked.submit({"answer.param-one": answer})
    assert secrets(bot) == {"one": stored}


def test_a_profile_does_without_what_its_parent_has_in_one_environment(bot):
    page = WebClient(bot.encrypt("profiles/bot/base.prod.sops.yaml", {"one": "base"})).get(
        "edit", agent="bot", slug="child"
    )
    assert "from Base (in prod)" in page.text
    page.save({"drop.param-one": "on"})
    assert secrets(bot) == {}


def test_a_secret_comes_along_to_one_environment(bot):
    moved = page_for(bot).press("Only prod", {"param-one": VALUE})
    assert VALUE not in moved.html and not list(bot.root.rglob("child*.sops.yaml"))
    moved.submit()
    assert (secrets(bot, env="dev"), secrets(bot)) == ({}, {"one": VALUE})


def test_a_refused_secret_of_a_new_profile_loses_no_other(bot):
    key = "-----BEGIN-----\nabc\n-----END-----\n"
    refused = (
        WebClient(bot).get("create", agent="bot", name="New").submit({"param-one": "x", "param-two": key})
    )
    assert "3 or more characters" in refused.notes("param-one") and "abc\n" not in refused.html
    refused.save({"param-one": "long"})
    assert secrets(bot, "new") == {"one": "long", "two": key}


def test_a_typed_secret_can_be_taken_back(bot):
    refused = (
        WebClient(bot).get("edit", agent="bot", slug="child").submit({"param-one": "x", "param-size": "1"})
    )
    refused.save({"forget.param-one": "on"})
    assert secrets(bot) == {"size": 1}


def test_a_secret_outlives_a_broken_file_and_is_in_no_page(bot):
    page = WebClient(bot).get("edit", agent="bot", slug="child")
    bot.write({"profiles/bot/child.yaml": "{"})
    kept = page.submit({"param-one": VALUE, "param-size": "7"})
    assert "Size 7" in kept.text and VALUE not in kept.html
    bot.write({"profiles/bot/child.yaml": "extends: base"})
    kept.save({})
    assert secrets(bot) == {"one": VALUE, "size": 7}


def test_with_a_pgp_key_a_secret_is_set_joined_and_removed(bot, pgp_fingerprint, monkeypatch):
    monkeypatch.delenv("SOPS_AGE_KEY")
    bot.write({".sops.yaml": {"creation_rules": [{"pgp": pgp_fingerprint}]}})
    for name in ("one", "two"):
        page_for(bot, name).submit({f"param-{name}": f"the {name}"})
    assert secrets(bot) == {"one": "the one", "two": "the two"}
    assert "Remove it in every environment…" in page_for(bot).text
    WebClient(bot).get("edit", agent="bot", slug="child", remove="one").submit(save=True)
    assert secrets(bot) == {"two": "the two"}


def test_a_nested_secret_comes_and_goes_with_its_map(repo, age_key):
    visitor = WebClient(with_nested_agent(repo, age_key))
    page = visitor.get("edit", agent="bot", slug="base")
    assert "Locked in here: url" in page.notes("param-mcpServers")
    crm, wiki = (f"param-{TOKEN.replace('crm', name).replace('.', '_2e_')}" for name in ("crm", "wiki"))
    review = page.submit({"param-mcpServers": json.dumps({"crm": CRM, "wiki": CRM}), crm: "Bearer c"})
    refused = review.submit({wiki: "w"})
    assert "starts with Bearer" in refused.notes(wiki)
    refused.save({wiki: "Bearer w"})
    assert repo.load("bot").resolve().secret(TOKEN.replace("crm", "wiki")) == "Bearer w"
    visitor.get("edit", agent="bot", slug="base").save({"param-mcpServers": json.dumps({"crm": CRM})})
    servers = repo.load("bot").resolve().with_secrets()["mcpServers"]
    assert servers == {"crm": CRM | {"headers": {"Authorization": "Bearer c"}}}


ACME = {"agent": "support", "slug": "companies/acme/default"}


def token_box(server):
    return f"param-mcpServers.{server}.headers.Authorization".replace(".", "_2e_")


@pytest.mark.parametrize(("tick", "server"), [("reset", "orders"), ("drop", "helpCenter")])
def test_a_nested_secret_that_is_needed_says_so_at_its_own_box(example, tick, server):
    page = WebClient(example).get("edit", **ACME).submit({f"{tick}.{token_box(server)}": "on"})
    assert page.notes(token_box(server)).startswith("This needs a value.")


def test_the_preview_outlives_a_map_that_goes_with_its_secret(example):
    review = WebClient(example).get("edit", **ACME).submit({"reset.param-mcpServers-orders": "on"})
    assert "support agent of Acme" in review.main.all(id="param-systemPrompt-preview")[0].text


HEADERS = {"Authorization": VALUE}


@pytest.mark.parametrize(
    ("name", "typed", "server"),
    [
        ("param-mcpServers-orders", {"url": "https://a.example.com", "headers": HEADERS}, "orders"),
        ("param-mcpServers-helpCenter-headers", HEADERS, "helpCenter"),
    ],
)
def test_a_secret_that_is_pasted_with_its_map_is_encrypted_and_never_shown(example, name, typed, server):
    review = WebClient(example).get("edit", **ACME).submit({name: json.dumps(typed)})
    assert VALUE not in review.html
    assert "Saved." in review.submit(save=True).text and not is_written(example, VALUE)
    run = example.load("support", "prod").resolve(company="acme")
    assert run.with_secrets()["mcpServers"][server]["headers"] == HEADERS
