import pytest

from helpers.pages import WebClient, files_of, small_repository


@pytest.fixture
def bot(repo):
    properties = {"size": {"type": "integer"}, "double": {"type": "integer"}}
    base = "{abstract: true, params: {size: 1}, computed: {double: params.size * 2}}"
    profiles = {"base": base, "child": "extends: base", "other": "{name: Retail, id: shop, extends: base}"}
    small_repository(repo, properties, profiles, required=["size"])
    return repo.write({"profile-compiler.yaml": "environments: [dev, prod]"})


@pytest.mark.parametrize(
    ("answers", "path"),
    [
        ({"name": "Zoë's 2.0 / test"}, "zoes-2-0-test"),
        ({"name": "हिन्दी"}, "हिन्दी"),
        ({"name": "Con"}, "con-profile"),
        ({"name": "Retail!"}, "retail-2"),
        ({"name": "Shop!"}, "shop-2"),
        ({"name": "../../up"}, "up"),
        ({"name": "Child!"}, "child-2"),
        ({"name": "Mine", "company": "acme", "user": "007"}, "companies/acme/users/mine"),
    ],
)
def test_a_profile_is_created(bot, answers, path):
    before = files_of(bot.root)
    WebClient(bot).get("create", agent="bot", parent="base", **answers).save({"param-size": "8"})
    assert [each.as_posix() for each in files_of(bot.root).keys() - before.keys()] == [
        f"profiles/bot/{path}.yaml"
    ]
    caller = {key: answers[key] for key in answers.keys() - {"name"}}
    assert bot.load("bot", "dev").resolve(answers["name"], **caller).data["double"] == 16


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"name": "!!"}, "at least one letter"),
        ({"name": "CHILD"}, "already have a profile with this name"),
        ({"name": "A", "company": "../.."}, "also names a folder"),
        ({"name": "A", "company": "AUX"}, "no folder can have this one"),
        ({"name": "A", "company": "ACME"}, "differs only by case or spaces from the company acme"),
        ({"name": "A", "parent": "nobody"}, "There is no profile nobody"),
        ({"name": "A", "parent": "companies/acme/own"}, "belongs to someone else"),
    ],
)
def test_a_new_profile_needs_sound_answers(bot, answers, message):
    bot.write({"profiles/bot/companies/acme/own.yaml": "extends: base"})
    page = WebClient(bot).get("create", agent="bot", **answers)
    assert page.status == 422 and message in page.text


def test_a_new_profile_must_have_what_is_required(bot):
    assert "This needs a value." in WebClient(bot).get("create", agent="bot", name="New").submit().notes(
        "param-size"
    )


def test_nothing_is_written_through_a_link(bot, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    review = WebClient(bot).get("create", agent="bot", name="A", company="acme", parent="base").submit()
    (bot.root / "profiles/bot/companies").symlink_to(outside)
    assert "symbolic link" in review.submit(save=True).text
    assert list(outside.iterdir()) == []
