"""History gives each change to the commit that made it."""

import pytest

from helpers.pages import WebClient, files_of, parse, small_repository
from helpers.repository import Repo

BASE, CHILD = "profiles/bot/base.yaml", "profiles/bot/child.yaml"
NUMBERS = {name: {"type": "number"} for name in "xyz"}


@pytest.fixture
def bot(repo):
    small_repository(repo, NUMBERS, {"base": "params:\n  x: 1\n  z: 1\n", "child": "extends: base\n"})
    repo.commit("Start")
    return repo


def commit_as(repo, author, files):
    repo.write(files).git("add", "--all")
    repo.git("commit", "--quiet", "--message", f"By {author}", "--author", f"{author} <a@example.com>")


def entries(visitor, **more):
    """By subject, the changes."""
    page = visitor.get("history", agent="bot", slug="child", **more)
    items = [each for each in page.main.all("ol")[0].content if not isinstance(each, str)]
    return {each.all("strong")[0].text: [change.text for change in each.all("li")] for each in items}


def test_a_merge_is_not_given_the_changes_of_its_branch(bot):
    bot.git("switch", "--create", "topic")
    commit_as(bot, "one", {BASE: "params:\n  x: 2\n  z: 1\n"})
    bot.git("switch", "main")
    commit_as(bot, "two", {CHILD: "extends: base\nparams: {y: 5}\n"})
    bot.git("merge", "--no-commit", "topic")
    commit_as(bot, "merger", {BASE: "params:\n  x: 2\n  z: 9\n"})
    found = entries(WebClient(bot))
    assert found["By merger"] == ["Z 1 → becomes 9"]
    assert found["By one"] == ["X 1 → becomes 2"]


@pytest.mark.parametrize("fault", ["  y: many", "  y: [", "typo: 1"])
@pytest.mark.parametrize(("edit", "change"), [("  x: 2\n", "X 1 → becomes 2"), ("", "X 1 → becomes Not set")])
def test_whoever_mends_a_commit_is_not_given_its_changes(bot, fault, edit, change):
    commit_as(bot, "breaker", {BASE: f"params:\n{edit}  z: 1\n{fault}\n"})
    commit_as(bot, "passer", {CHILD: "extends: base\n# A remark.\n"})
    commit_as(bot, "mender", {BASE: f"params:\n{edit}  z: 3\n"})
    found = entries(WebClient(bot))
    assert found["By breaker"] == [change]
    assert (found["By passer"], found["By mender"]) == ([], ["Z 1 → becomes 3"])


def test_every_change_and_every_commit_is_there_also_in_the_export(repo, tmp_path):
    names = [f"p{number}" for number in range(15)]
    small_repository(repo, dict.fromkeys(names, {}), {"child": {"params": dict.fromkeys(names, 0)}}).commit(
        "Start"
    )
    for number in range(1, 28):
        repo.write({CHILD: {"params": dict.fromkeys(names, number)}}).commit(f"Step {number}")
    assert len(entries(WebClient(repo))["Step 27"]) == 15
    repo.ok("ui", "--export", tmp_path / "site")
    [page] = [text for path, text in files_of(tmp_path / "site").items() if path.match("profile-*")]
    assert parse(page.decode()).text.count("becomes") == 27 * 15


@pytest.mark.parametrize("folder", ["", "inner"])
def test_an_edit_that_is_not_committed_is_marked(repo, folder):
    repo.commit("Nothing yet")
    bot = small_repository(
        Repo(repo.root / folder), NUMBERS, {"base": "params: {x: 1}", "child": "extends: base"}
    )
    bot.commit("Start")
    visitor = WebClient(bot)
    bot.write({"profiles/bot/other.yaml": "params: {x: 7}", CHILD: "extends: base  # A remark."})
    assert list(entries(visitor)) == ["Start"]
    bot.write({"profiles/_shared/new.yaml": "params: {x: 2}", CHILD: "extends: [base, _shared/new]"})
    assert "X 1 → becomes 2" in entries(visitor, part=1)["Not committed yet"]
    bot.write({BASE: "params: {x: ["})
    assert "The files have errors" in visitor.get("history", agent="bot", slug="child").text
    bot.write({BASE: "params: {x: 1}"}).commit("Share")
    assert list(entries(visitor)) == ["Share", "Start"]


def test_only_the_profiles_that_an_edit_reaches_are_marked(example):
    example.commit("Start")
    visitor, europe = WebClient(example), "profiles/marketing/europe.yaml"
    profiles = [("marketing", "europe"), ("marketing", "north-america"), ("sales", "companies/acme/default")]
    profiles += [("support", "companies/acme/default")]

    def marked():
        pages = {each: visitor.get("history", agent=each[0], slug=each[1]) for each in profiles}
        return [each for each, page in pages.items() if page.main.all("li", "uncommitted")]

    example.write({europe: example.read(europe).replace("\n", "\r\n").encode()})
    assert marked() == []
    example.write({"profiles/support/system.md": "Be brief."})
    assert marked() == profiles[3:]
