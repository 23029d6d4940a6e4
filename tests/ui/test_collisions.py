"""Two people at once, two clicks, and a repository that changes under an open form."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.pages import WebClient, small_repository
from profile_compiler.ui.form.merging import Merge

PROPERTIES = {
    "size": {"type": "integer"},
    "title": {"type": "string"},
    "text": {"type": "string"},
    "topics": {"type": "array", "items": {"type": "string"}},
    "days": {"type": "array", "items": {"enum": ["mon", "tue", "wed"]}},
    "extra": {"type": "object"},
    "tools": {"type": "array", "x-key": "name"},
}
TOOL = {"name": "search", "limit": 1, "safe": True}
VALUES = {
    "size": 1,
    "text": "one\ntwo\nthree",
    "topics": ["a", "b"],
    "days": ["mon"],
    "extra": {"a": 1, "b": 1},
    "tools": [TOOL],
}
PATH = "profiles/bot/child.yaml"


@pytest.fixture
def bot(repo):
    small_repository(repo, PROPERTIES, {"base": {"params": VALUES}, "child": "{name: Kid, extends: base}"})
    return repo.write({"profile-compiler.yaml": "environments: [dev, prod]"})


def forms(repo, slug="child", count=2):
    visitor = WebClient(repo)
    return [visitor.get("edit", agent="bot", slug=slug) for _ in range(count)]


def data(repo, slug="child", env="prod"):
    return repo.load("bot", env).resolve(slug).data


@pytest.mark.parametrize("slug", ["base", "child"])
def test_two_editors_changes_are_both_kept(bot, slug):
    first, second = forms(bot, slug)
    first.save(
        {
            "param-topics": "a\nb\nc",
            "param-days": ['"mon"', '"tue"'],
            "param-extra": '{"a": 2, "b": 1}',
            "param-tools": json.dumps([TOOL | {"limit": 2}]),
            "param-text": "One\ntwo\nthree",
            "detail-tags": "x",
        }
    )
    second.save(
        {
            "param-topics": "b\nd",
            "param-days": ['"wed"'],
            "param-extra": '{"a": 1, "c": 3}',
            "param-tools": json.dumps([TOOL | {"safe": False}, {"name": "web"}]),
            "param-text": "one\ntwo\nThree",
            "detail-tags": "y",
        }
    )
    assert data(bot, slug) == VALUES | {
        "topics": ["b", "c", "d"],
        "days": ["tue", "wed"],
        "extra": {"a": 2, "c": 3},
        "tools": [{"name": "search", "limit": 2, "safe": False}, {"name": "web"}],
        "text": "One\ntwo\nThree",
    }
    assert forms(bot, slug, 1)[0].typed("detail-tags") == "x, y"


@pytest.mark.parametrize(
    ("name", "theirs", "mine", "shown"),
    [
        ("size", "2", "3", "Theirs 2 Yours 3"),
        ("extra", '{"a": 2, "b": 1}', '{"a": 3, "b": 1}', "changed a while you were editing"),
        ("topics", "a\nbee", "a\nbe", "Theirs a bee Yours a be"),
        ("tools", "[]", json.dumps([TOOL | {"limit": 2}]), "changed search while you were editing"),
        ("text", "one\n2\nthree", "one\nII\nthree", "Theirs one 2 three Yours one II three"),
    ],
)
def test_a_true_clash_shows_both_values_and_saves_nothing_unasked(bot, name, theirs, mine, shown):
    first, second = forms(bot)
    review = second.submit({f"param-{name}": mine})
    first.save({f"param-{name}": theirs})
    saved = bot.read(PATH)
    clash = review.submit(save=True)
    assert clash.status == 409 and shown in clash.notes(f"param-{name}")
    assert bot.read(PATH) == saved
    clash.save({})
    assert forms(bot, count=1)[0].typed(f"param-{name}") == clash.typed(f"param-{name}")


def test_a_mistyped_value_is_still_merged_once_it_is_mended(bot):
    first, second = forms(bot)
    first.save({"param-extra": '{"a": 2, "b": 1}'})
    second.submit({"param-extra": '{"a": 1, "b": '}).save({"param-extra": '{"a": 1, "b": 5}'})
    assert data(bot)["extra"] == {"a": 2, "b": 5}


def test_a_value_that_was_just_changed_is_not_taken_away_unseen(bot):
    first, second = forms(bot, "base")
    first.save({"param-size": "2"})
    asked = second.submit({"reset.param-size": "on"})
    assert "just changed this to 2" in asked.notes("param-size")
    asked.save({})
    assert "size" not in data(bot)


ITEMS = st.lists(st.sampled_from("abcdef"), unique=True)


@given(ITEMS, ITEMS, ITEMS)
def test_a_merged_list_has_each_ones_additions_and_removals(base, mine, theirs):
    merge = Merge(base, mine, theirs)
    removed = {*base} - ({*mine} & {*theirs})
    assert sorted(merge.value) == sorted(mine if merge.clashes else {*mine, *theirs} - removed)


@pytest.mark.parametrize(("page", "address"), [("edit", {"slug": "child"}), ("create", {"name": "New"})])
def test_a_second_click_on_save_says_saved_and_writes_nothing_more(bot, page, address):
    review = WebClient(bot).get(page, agent="bot", **address).submit({"param-size": "3"})
    assert ["Saved." in review.submit(save=True).text for _ in range(2)] == [True, True]
    assert len(list(bot.root.glob("profiles/bot/*"))) == (3 if page == "create" else 2)


def test_an_old_save_that_was_undone_is_not_called_saved(bot):
    review = forms(bot, count=1)[0].submit({"param-size": "3"})
    review.submit(save=True)
    bot.write({PATH: "{name: Kid, extends: base, params: {title: Undone}}"})
    assert "Saved." not in review.submit(save=True).text


def test_typing_outlives_a_name_that_is_taken_meanwhile(bot):
    review = WebClient(bot).get("create", agent="bot", name="Shop", parent="base").submit({"param-size": "7"})
    bot.write({"profiles/bot/shop.yaml": "name: Shop"})
    refused = review.submit(save=True)
    assert "already have a profile that goes by this name: “Shop”" in refused.notes("detail-name")
    refused.save({"detail-name": "Market"})
    assert (data(bot, "market")["size"], bot.read("profiles/bot/shop.yaml")) == (7, "name: Shop")


def test_typing_follows_a_renamed_file(bot):
    page = forms(bot, count=1)[0]
    (bot.root / PATH).rename(bot.root / "profiles/bot/junior.yaml")
    review = page.submit({"param-size": "7"})
    assert "renamed meanwhile" in review.text
    review.submit(save=True)
    assert data(bot, "junior")["size"] == 7


def test_typing_can_be_sent_to_a_file_that_is_not_recognised(bot):
    page = forms(bot, count=1)[0]
    bot.write({PATH: None, "profiles/bot/junior.yaml": "extends: base"})
    kept = page.submit({"param-title": "Long work"})
    assert kept.status == 404 and "Title Long work" in kept.text
    kept.save({"to": "junior"})
    assert data(bot, "junior")["title"] == "Long work"


@pytest.mark.parametrize("path", [PATH, "schemas/bot.schema.json", "profile-compiler.yaml"])
def test_typing_outlives_a_file_that_is_broken_for_a_while(bot, path):
    page, sound = WebClient(bot).get("edit", agent="bot", slug="child", env="prod"), bot.read(path)
    bot.write({path: "{"})
    kept = page.submit({"param-title": "Two\nlines"})
    assert "What you typed is kept" in kept.text
    bot.write({path: sound})
    kept.save({})
    assert data(bot)["title"] == "Two\nlines"


def test_what_was_typed_into_a_field_that_is_gone_is_shown(bot):
    page = forms(bot, count=1)[0]
    small_repository(bot, {name: each for name, each in PROPERTIES.items() if name != "title"}, {})
    assert "It will not be saved. Title Long work" in page.submit({"param-title": "Long work"}).text


def test_typing_comes_along_to_one_environment_and_the_environment_stays(bot):
    bot.write({PATH: "{extends: base, environments: {prod: {params: {size: 5}, append: {topics: [p]}}}}"})
    moved = forms(bot, count=1)[0].press("Only prod", {"param-size": "7", "param-topics": "a\nb\nc"})
    assert "Someone else" not in moved.text
    saved = moved.save({})
    assert (data(bot)["size"], data(bot)["topics"], data(bot, env="dev")) == (7, [*"abpc"], VALUES)
    assert "env=prod" in next(a.attributes["href"] for a in saved.main.all("a") if a.text == "Edit in prod")
