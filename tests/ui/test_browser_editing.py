"""Editing in Chromium, through to what the loader serves."""

import json
import re

import pytest
from playwright.sync_api import expect

from helpers.browsing import box, fill, is_saved, paste, press, save, says
from helpers.nested_agent import CRM, TOKEN, with_nested_agent
from helpers.pages import files_of, serving, small_repository

SECRET = {"type": "string", "x-secret": True, "pattern": "^k-"}
PROPERTIES = {
    "title": {"type": "string"},
    "budget": {"type": "integer"},
    "topics": {"type": "array", "items": {"type": "string"}},
    "limits": {"type": "object"},
    "prompt": {"type": "string", "x-template": "jinja"},
    "one": SECRET,
    "two": SECRET,
}
PARAMS = {"title": "Hi", "budget": 5, "topics": ["a", "b"], "limits": {"x": 1, "y": 1}}
BASE = {"params": PARAMS, "files": {"prompt": "prompt.md"}}
CHILD = "profiles/bot/child.yaml"
EDIT = "edit?agent=bot&slug=child"


@pytest.fixture
def bot(repo, age_key):
    small_repository(repo, PROPERTIES, {"base": BASE, "child": "name: Child\nextends: base\ntags: [old]\n"})
    files = {"profile-compiler.yaml": "environments: [dev, prod]", "profiles/bot/prompt.md": "One\n\nTwo\n"}
    return repo.write(files).allow(age_key.public)


@pytest.fixture
def address(bot):
    with serving(bot) as address:
        yield address


def served(repo, env="prod", profile="child"):
    return repo.load("bot", env).resolve(profile).with_secrets()


def test_two_people_change_the_same_list_tags_map_and_prompt(bot, address, page, other):
    for each in (page, other):
        each.goto(address + EDIT)
    fill(page, {"Topics": "b\nmine", "Tags": "old, mine", "Limits": '{"x": 2, "y": 1}'})
    fill(other, {"Topics": "a\nb\ntheirs", "Tags": "theirs", "Limits": '{"x": 1, "y": 3}'})
    fill(page, {"Prompt": "Mine\n\nTwo\n", "Title": "My title"})
    fill(other, {"Prompt": "One\n\nTheirs\n", "Title": "Their title"})
    press(page, "Review changes")
    save(other)
    press(page, "Save")
    expect(page.locator(".clash")).to_contain_text(re.compile(r"Theirs\s*Their title\s*Yours\s*My title"))
    assert served(bot)["title"] == "Their title"
    save(page)
    both = {"topics": ["b", "theirs", "mine"], "limits": {"x": 2, "y": 3}, "prompt": "Mine\n\nTheirs\n"}
    assert served(bot) == PARAMS | both | {"title": "My title"}
    assert "tags: [theirs, mine]" in bot.read(CHILD)
    assert bot.read("profiles/bot/child.prompt.md") == both["prompt"]
    bot.write({"profiles/bot/base.yaml": BASE | {"params": PARAMS | {"topics": ["a", "b", "later"]}}})
    assert served(bot)["topics"] == ["b", "later", "theirs", "mine"]


def test_two_people_create_a_profile_of_one_name(bot, address, page, other):
    for each in (page, other):
        each.goto(f"{address}create?agent=bot&name=Retail&parent=base")
    paste(page, "Title", "Two\nlines")
    paste(page, "One", "k-first\nsecond\n")
    fill(page, {"Two": "wrong"})
    press(page, "Review changes")
    says(page, "Two", "starts with k-")
    fill(page, {"Two": "k-two"})
    press(page, "Review changes")
    save(other)
    press(page, "Save")
    says(page, "Name", "already have a profile that goes by this name")
    fill(page, {"Name": "Shops"})
    press(page, "Review changes")
    page.get_by_role("button", name="Save").dblclick()
    is_saved(page)
    run = served(bot, profile="Shops")
    assert (run["title"], run["one"], run["two"]) == ("Two\nlines", "k-first\nsecond\n", "k-two")
    assert served(bot, profile="Retail")["title"] == "Hi"


def test_typing_outlives_back_a_broken_file_and_a_renamed_one(bot, address, page):
    page.goto(address + EDIT)
    fill(page, {"Title": "Typed", "One": "k-one", "Budget": "many"})
    press(page, "Review changes")
    fill(page, {"Budget": "130,000"})
    press(page, "Review changes")
    for budget in ("130,000", "many"):
        page.go_back()
        expect(box(page, "Budget")).to_have_value(budget)
        expect(box(page, "Title")).to_have_value("Typed")
    fill(page, {"Budget": "130,000", "Two": "k-two"})
    content = bot.read(CHILD)
    bot.write({CHILD: "{"})
    press(page, "Review changes")
    expect(page.get_by_role("heading", name="What you typed is kept")).to_be_visible()
    bot.write({CHILD: None, "profiles/bot/moved.yaml": content})
    press(page, "Try again")
    press(page, "Only prod")
    save(page)
    typed = {"title": "Typed", "budget": 130000, "one": "k-one", "two": "k-two"}
    assert served(bot, profile="moved") == served(bot, "dev", "moved") | typed
    page.get_by_role("link", name="Edit in prod").click()
    expect(box(page, "Title")).to_have_value("Typed")


@pytest.mark.parametrize("has_scripts", [True, False])
def test_going_back_loses_neither_my_secret_nor_their_item(bot, address, browser, other, has_scripts):
    with browser.new_context(java_script_enabled=has_scripts) as context:
        # A second tab replaces the browser's copy of the form.
        mine, theirs = context.new_page(), context.new_page() if has_scripts else other
        mine.goto(address + EDIT)
        fill(mine, {"Topics": "a\nb\nmine", "One": "k-one"})
        press(mine, "Review changes")
        theirs.goto(address + EDIT)
        fill(theirs, {"Topics": "a\nb\ntheirs"})
        save(theirs)
        theirs.goto(address + EDIT)
        mine.go_back()
        expect(box(mine, "Topics")).to_have_value("a\nb\nmine")
        save(mine)
    run = served(bot)
    assert (run["topics"], run["one"]) == (["a", "b", "theirs", "mine"], "k-one")


def test_typing_outlives_a_switch_of_environment_and_then_back(bot, address, page):
    page.goto(address + EDIT)
    fill(page, {"Title": "Typed"})
    press(page, "Only prod")
    press(page, "Review changes")
    page.go_back()
    page.reload()
    save(page)
    assert [served(bot, env)["title"] for env in ("dev", "prod")] == ["Hi", "Typed"]


def test_a_map_with_some_listed_keys_gets_one_more_with_its_secret(bot, address, page):
    server = {"type": "object", "properties": {"url": {"type": "string"}, "key": SECRET}}
    server["required"] = ["key"]
    servers = {"type": "object", "properties": {"main": {"type": "string"}}, "additionalProperties": server}
    small_repository(bot, PROPERTIES | {"servers": servers}, {})
    page.goto(address + EDIT)
    fill(page, {"Title": "Typed", "Name of one more in Servers": " crm "})
    press(page, "Add")
    fill(page, {"URL": "https://crm.example.com", "Servers › crm › Key": "k-crm "})
    press(page, "Review changes")
    expect(page.locator("p.error")).to_have_text([re.compile("Is that part of the secret")])
    page.get_by_label("No, leave that out").check()
    save(page)
    assert served(bot)["servers"] == {"crm": {"url": "https://crm.example.com", "key": "k-crm"}}
    assert served(bot)["title"] == "Typed" and "k-crm" not in bot.read(CHILD)


def test_the_form_asks_what_was_meant(bot, address, page):
    page.goto(address + EDIT)
    fill(page, {"Title": "", "One": "k-one "})
    page.locator(".field", has=box(page, "Budget")).get_by_label("Keep it").check()
    press(page, "Review changes")
    page.get_by_label("No value at all").check()
    page.get_by_label("No, leave that out").check()
    save(page)
    run = served(bot.write({"profiles/bot/base.yaml": BASE | {"params": PARAMS | {"budget": 9}}}))
    assert ("title" in run, run["budget"], run["one"]) == (False, 5, "k-one")


@pytest.fixture(params=["age", "pgp"])
def nested(request, repo, age_key, monkeypatch):
    with_nested_agent(repo, age_key).write({"profile-compiler.yaml": "environments: [dev, prod]"})
    if request.param == "pgp":
        monkeypatch.delenv("SOPS_AGE_KEY")
        repo.write({".sops.yaml": {"creation_rules": [{"pgp": request.getfixturevalue("pgp_fingerprint")}]}})
    return repo


def test_nested_secrets_are_set_replaced_and_removed(nested, page, other):
    def tokens(env):
        servers = served(nested, env, "base")["mcpServers"]
        return {name: each.get("headers", {}).get("Authorization") for name, each in servers.items()}

    with serving(nested) as address:
        for each, value in ((page, "Bearer mine"), (other, "Bearer theirs")):
            each.goto(f"{address}secret?agent=bot&slug=base&name={TOKEN}")
            fill(each, {"New value": value})
        other.get_by_role("button", name="Encrypt and save").dblclick()
        is_saved(other)
        press(page, "Encrypt and save")
        says(page, "New value", "changed meanwhile by someone else")
        press(page, "Only prod")
        press(page, "Encrypt and save")
        other.goto(f"{address}edit?agent=bot&slug=base")
        wiki = CRM | {"headers": {"Authorization": "Bearer wiki"}}
        paste(other, "MCP servers", json.dumps({"crm": CRM, "wiki": wiki}))
        save(other)
        assert tokens("prod") == {"crm": "Bearer mine", "wiki": "Bearer wiki"}
        page.goto(f"{address}secret?agent=bot&slug=base&name={TOKEN}&env=prod")
        for link, left in (
            ("Remove it in prod…", "Bearer theirs"),
            ("Remove it in every environment…", None),
        ):
            page.get_by_role("link", name=link).click()
            press(page, "Save")
            assert tokens("prod") == {"crm": left, "wiki": "Bearer wiki"}
            page.goto(f"{address}secret?agent=bot&slug=base&name={TOKEN}")
    assert not any(b"Bearer wiki" in content for content in files_of(nested.root).values())


def test_what_would_break_the_example_is_refused_beside_its_field(example, page):
    before = files_of(example.root)
    with serving(example) as address:
        page.goto(f"{address}secret?agent=sales&slug=salesforce&name=sfApiKey")
        fill(page, {"New value": "a-new-key-for-all-of-them"})
        press(page, "Encrypt and save")
        says(page, "New value", "gets it from elsewhere")
        page.goto(f"{address}edit?agent=support&slug=companies/acme/default")
        fill(page, {"Guardrails": "Be kind.", "House rules": "{{ brandName | upper }} is kind."})
        expect(page.locator("#param-systemPrompt-preview")).to_contain_text(
            re.compile("ACME is kind.*- Be kind", re.S)
        )
        press(page, "Review changes")
        says(page, "Guardrails", "Never reveal personal data.")
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{address}edit?agent=marketing&slug=base")
        gdpr = page.get_by_role("combobox", name="GDPR")
        gdpr.select_option(label="Not set")
        press(page, "Review changes")
        expect(gdpr).to_have_accessible_description(re.compile("This would break “Globex”"))
    assert files_of(example.root) == before
