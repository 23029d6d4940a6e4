import pytest

from helpers.two_customers import SETTINGS, append, changes, edit, every_rendering, place

BASE, ACME = "profiles/bot/base.yaml", "profiles/bot/companies/acme/default.yaml"
SCHEMA = {"properties": {"rails": {}, "tools": {"x-key": "name", "items": {}}, "prompt": {}, "answer": {}}}


@pytest.fixture
def bot(repo):
    repo.write(
        {
            SETTINGS: "companies: {acme: {}, globex: {}}\n",
            "schemas/bot.schema.json": SCHEMA,
            "prompts/x.md": "One.\nTwo.\nThree.\n",
            "prompts/x.json": '{"why": 1,\n"what": 2}',
            BASE: "default: true\nparams:\n  rails: [no-pii]\n  tools: [{name: crm, url: a, tries: 1}]\n"
            "files: {prompt: /prompts/x.md, answer: /prompts/x.json}\n",
            ACME: "default: true\nextends: base\nappend:\n  rails: [polite]\n",
        }
    )
    repo.commit("Start")
    return repo


def test_an_item_that_a_parent_adds_is_one_change_at_the_parents_line(bot):
    edit(bot, BASE, "[no-pii]", "[no-pii, no-law]")
    (change,) = changes(bot)
    assert (change["summary"], place(change)) == ("rails: 1 item added", f"{BASE}:3")
    assert change["profiles"] == ["base", "companies/acme/default"]
    assert change["items"] == {
        "added": [{"value": "no-law"}],
        "removed": [],
        "changed": [],
        "reordered": False,
    }
    assert '      + "no-law"\n' in bot.ok("diff", "HEAD")


def test_items_with_a_key_show_the_fields_that_differ(bot):
    edit(bot, BASE, "url: a, tries: 1}", "url: b, tries: 1}, {name: sql}")
    text = bot.ok("diff", "HEAD")
    assert "tools: 1 item added, 1 item changed" in text
    assert '- "crm": url = "a"\n      + "crm": url = "b"\n      + {"name": "sql"}\n' in text


def test_a_hidden_part_of_an_item_stays_hidden(bot):
    edit(bot, BASE, "tries: 1}", "tries: 1, password: CANARY}, {name: sql, password: CANARY}")
    assert "CANARY" not in every_rendering(bot, "diff", "HEAD")


@pytest.mark.parametrize(
    "written", ["params:\n  rails: [polite]", "remove:\n  rails: [no-pii]", "unset: [rails]"]
)
def test_a_child_that_stops_getting_its_parents_items_is_marked(bot, written):
    edit(bot, ACME, "append:\n  rails: [polite]", written)
    assert [(change["risky"], change["hazard"]) for change in changes(bot)] == [
        (True, "drops-inherited-items")
    ]


def test_a_customers_first_file_that_replaces_a_list_is_marked(bot):
    bot.write({ACME.replace("acme", "globex"): "extends: base\nparams: {rails: [brief]}\n"})
    assert "rails: does not get all of its parent's items" in bot.ok("diff", "HEAD")


@pytest.mark.parametrize(("path", "item"), [(BASE, "no-pii"), (ACME, "polite")])
def test_to_remove_ones_own_item_is_not_marked(bot, path, item):
    edit(bot, path, item, "other")
    assert [(change["risky"], change["cause"]["file"]) for change in changes(bot)] == [(False, path)]


def test_an_edited_file_is_shown_once_as_lines(bot):
    bot.write(
        {"schemas/desk.schema.json": SCHEMA, "profiles/desk/a.yaml": "files: {prompt: /prompts/x.md}\n"}
    )
    bot.write(
        {"profiles/desk/b.yaml": "overlays: {o: {starts: 2030-01-01, files: {prompt: /prompts/x.md}}}\n"}
    )
    bot.write({"profiles/desk/c.yaml": "files: {prompt: /prompts/x.md}\n"}).commit()
    edit(bot, "prompts/x.md", "Two.", "Second.")
    assert [(change["profiles"], place(change)) for change in changes(bot)] == [
        (["base", "companies/acme/default"], "prompts/x.md:2"),
        (["a", "c"], "prompts/x.md:2"),
        (["b"], "prompts/x.md:2"),
    ]
    for form in ("text", "markdown"):
        text = bot.ok("diff", "HEAD", "--format", form)
        assert (text.count("- Two."), text.count("+ Second."), text.count("One.")) == (1, 1, 0)


def test_order_counts_only_where_it_is_kept(bot):
    edit(bot, BASE, "url: a, tries: 1", "tries: 1, url: a")
    assert changes(bot) == []
    append(bot, SETTINGS, "key_order: written\n")
    assert [change["subject"] for change in changes(bot)] == ["key_order"]
    bot.commit()
    edit(bot, BASE, "tries: 1, url: a", "url: a, tries: 1")
    assert [change["summary"] for change in changes(bot)] == ["tools: 1 item changed"]


def test_a_json_file_always_keeps_its_order(bot):
    bot.write({"prompts/x.json": '{"what": 2,\n"why": 1}'})
    (change,) = changes(bot)
    assert change["summary"] == 'answer, key order: ["why", "what"] → ["what", "why"]'
    assert change["cause"]["file"] == "prompts/x.json"


def test_log_follows_a_file_in_another_agents_folder(bot):
    bot.write({"schemas/desk.schema.json": SCHEMA, "profiles/desk/a.yaml": "", "profiles/desk/x.md": "Old"})
    edit(bot, BASE, "/prompts/x.md", "../desk/x.md")
    bot.commit("Borrow")
    bot.write({"profiles/desk/x.md": "New"}).commit("Reword")
    newest = bot.json("log", "bot", "base")["commits"][0]
    assert (newest["subject"], newest["changes"][0]["summary"]) == ("Reword", 'prompt: "Old" → "New"')
