import pytest

from helpers.two_customers import (
    ACME,
    BASE,
    EUROPE,
    GLOBEX,
    SCHEMA,
    append,
    changes,
    edit,
    place,
    summaries,
    with_two_customers,
)


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


def move(repo, old, new):
    repo.write({new: repo.read(old), old: None})


def test_an_added_profile_shows_all_that_it_gets(bot):
    bot.write({"profiles/bot/asia.yaml": "extends: base\nenvironments: {dev: {params: {budget: 1}}}\n"})
    (change,) = changes(bot)
    assert (change["summary"], change["environments"]) == ("profile asia is added", None)
    assert change["details"][:3] == ['+ brand = "Us"', "+ budget = 1  (in dev)", "+ budget = 100  (in prod)"]


@pytest.mark.parametrize(
    ("files", "summary", "cause"),
    [
        ({GLOBEX: None}, "profile companies/globex/default is removed", f"{GLOBEX}:1 (removed)"),
        ({GLOBEX: "abstract: true\n"}, "profile companies/globex/default is removed", f"{GLOBEX}:1"),
        (
            {GLOBEX: "default: true\nactive: false\n"},
            "profile companies/globex/default is switched off",
            f"{GLOBEX}:2",
        ),
    ],
)
def test_whoever_loses_a_default_is_told_what_comes_instead(bot, files, summary, cause):
    bot.write(files)
    profile, default = changes(bot)
    assert (profile["summary"], profile["risky"], place(profile)) == (summary, True, cause)
    assert default["summary"] == "default for company globex: companies/globex/default → europe"
    assert default["details"] == ['- brand = "Globex"', '+ brand = "Us"', "- budget = 300", "+ budget = 100"]


def test_the_agents_default_reaches_companies_without_their_own(bot):
    edit(bot, EUROPE, "default: true\n", "")
    (change,) = changes(bot)
    assert change["summary"] == "default for everyone else: europe → no profile"
    assert (change["others"], change["risky"], place(change)) == (["initech"], True, f"{EUROPE}:1 (removed)")


def test_an_expired_default_is_passed_over(bot):
    append(bot, ACME, "expires: 2001-01-01\n")
    assert summaries(bot) == [
        'expires of profile companies/acme/default: (not set) → "2001-01-01"',
        "default for company acme: companies/acme/default → europe",
    ]


def test_users_defaults(bot):
    own = "default: true\nuser: u-1\nextends: base\n"
    bot.write({"profiles/bot/u1.yaml": own})
    assert summaries(bot, kind="default") == ["default for user u-1: the company's default or europe → u1"]
    bot.write({"profiles/bot/u1.yaml": None, "profiles/bot/companies/acme/u1.yaml": own})
    assert summaries(bot, kind="default") == [
        "default for user u-1 in company acme: companies/acme/default → companies/acme/u1"
    ]


def test_a_rename_is_not_a_new_default(bot):
    move(bot, ACME, "profiles/bot/companies/acme/main.yaml")
    (change,) = changes(bot)
    assert change["summary"] == "profile companies/acme/default is renamed to companies/acme/main"
    assert change["risky"]


def test_a_rename_that_keeps_the_old_slug_as_its_id_breaks_no_caller(bot):
    new = "profiles/bot/companies/acme/main.yaml"
    bot.write(
        {ACME: None, new: "id: companies/acme/default\ndefault: true\nextends: europe\nparams: {brand: A}\n"}
    )
    rename, value = changes(bot)
    assert (rename["action"], rename["risky"]) == ("renamed", False)
    assert (value["summary"], place(value)) == ('brand: "Acme" → "A"', f"{new}:4")


def test_a_profile_renamed_and_edited_at_once_is_recognised(bot):
    new = "profiles/bot/companies/globex/main.yaml"
    move(bot, GLOBEX, new)
    edit(bot, new, "300", "301")
    assert [change["action"] for change in changes(bot)] == ["renamed", "changed"]


def test_one_customer_is_not_taken_for_another(bot):
    move(bot, GLOBEX, "profiles/bot/companies/initech/default.yaml")
    assert summaries(bot, kind="profile") == [
        "profile companies/globex/default is removed",
        "profile companies/initech/default is added",
    ]


def test_a_profile_that_leaves_its_company_needs_a_close_look(bot):
    bot.write({"profiles/bot/companies/acme/vip.yaml": "extends: base\n"}).commit()
    move(bot, "profiles/bot/companies/acme/vip.yaml", "profiles/bot/vip.yaml")
    assert [(change["summary"], change["risky"]) for change in changes(bot)] == [
        ("profile companies/acme/vip is renamed to vip", True),
        ('company of profile vip: "acme" → (not set)', True),
    ]


def test_what_pickers_show(bot):
    append(bot, EUROPE, "name: Europa\npriority: 3\n")
    append(bot, BASE, "description: Nobody is served this.\n")
    assert summaries(bot) == [
        'name of profile europe: (not set) → "Europa"',
        "priority of profile europe: 0 → 3",
    ]


def test_agents_come_and_go(bot):
    bot.write({"schemas/new.schema.json": SCHEMA, "profiles/new/one.yaml": ""}).commit()
    assert "new: a new agent, with 1 profile\n" in bot.ok("diff", "HEAD~")
    assert "new: removed, with 1 profile\n" in bot.ok("diff", "HEAD", "HEAD~")
    assert bot.ok("diff", "HEAD~", "--agent", "bot") == "No behaviour changes.\n"
    assert "there is no agent `bt`" in bot.run("diff", "HEAD", "--agent", "bt").stderr


@pytest.mark.parametrize(("date", "is_risky"), [("2020-01-01", True), ("2999-01-01", False)])
def test_an_expiry_that_has_passed_needs_a_close_look(bot, date, is_risky):
    append(bot, ACME, f"expires: {date}\n")
    assert [change["risky"] for change in changes(bot, kind="profile")] == [is_risky]
    assert ("callers who ask for it get an error" in bot.ok("diff", "HEAD")) == is_risky


def test_a_companys_profile_that_takes_a_global_ones_name(bot):
    append(bot, EUROPE, "name: Europe Division\n")
    bot.commit()
    append(bot, ACME, "name: europe division\n")
    run = bot.load("bot", "prod").resolve("Europe Division", company="acme")
    assert f"profile {run.profile.slug} has the name of europe, and hides it from its callers" in summaries(
        bot
    )
    bot.commit()
    append(bot, ACME, "priority: 1\n")
    assert len(changes(bot)) == 1
