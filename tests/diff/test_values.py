import pytest

from helpers.two_customers import (
    ACME,
    BASE,
    EUROPE,
    EVERYONE,
    GLOBEX,
    SCHEMA_FILE,
    SETTINGS,
    append,
    changes,
    edit,
    place,
    schema_with,
    summaries,
    with_two_customers,
)


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


def test_one_line_in_a_parent_is_one_change_with_its_reach_cause_and_blockers(bot):
    edit(bot, BASE, "budget: 100", "budget: 200")
    assert bot.ok("diff", "HEAD") == (
        "bot: 1 change, reaching 2 of 3 profiles\n"
        "\n"
        "  ~ budget: 100 → 200\n"
        "      reaches 2 profiles: europe, companies/acme/default\n"
        "      changes values for 2 companies: acme, initech\n"
        "      blocked in 1 profile with its own value: companies/globex/default (300)\n"
        "      at profiles/bot/base.yaml:3\n"
        "\n"
        "1 change, reaching 2 profiles of 1 agent. Values change for 2 companies.\n"
    )
    (change,) = changes(bot)
    assert (change["before"], change["after"], change["environments"]) == (
        {"value": 100},
        {"value": 200},
        None,
    )
    globex = "companies/globex/default"
    assert change["blocked"] == [{"profile": globex, "by": globex, "keeps": {"value": 300}}]


def test_many_profiles_are_counted_and_the_first_few_named(bot):
    bot.write({f"profiles/bot/p{n:03}.yaml": "extends: base\n" for n in range(300)}).commit()
    edit(bot, BASE, "daily: 5", "daily: 6")
    assert "reaches 303 profiles: europe, p000, p001, p002, p003 and 298 more\n" in bot.ok("diff", "HEAD")
    (change,) = changes(bot)
    assert (change["subject"], len(change["profiles"]), place(change)) == ("limits.daily", 303, f"{BASE}:5")


def test_a_change_in_one_environment_says_so(bot):
    append(bot, EUROPE, "environments:\n  prod:\n    params: {tone: grand}\n")
    (change,) = changes(bot)
    assert (change["environments"], change["profiles"], place(change)) == (["prod"], EVERYONE, f"{EUROPE}:5")
    assert "  Only in prod\n" in bot.ok("diff", "HEAD")
    assert bot.ok("diff", "HEAD", "--env", "dev") == "No behaviour changes.\n"


def test_a_removed_line_is_the_cause_where_it_was(bot):
    edit(bot, GLOBEX, "  budget: 300\n", "")
    (change,) = changes(bot)
    assert (change["summary"], place(change)) == ("budget: 300 → 100", f"{GLOBEX}:5 (removed)")


def test_an_unset_is_a_cause_and_a_blocker(bot):
    append(bot, ACME, "unset: [limits.hourly]\n")
    (change,) = changes(bot)
    assert (change["summary"], place(change)) == ("limits.hourly: 1 → (not set)", f"{ACME}:5")
    bot.commit()
    edit(bot, BASE, "hourly: 1", "hourly: 2")
    assert "companies/acme/default (unset)" in bot.ok("diff", "HEAD")


def test_another_parent_is_caused_by_the_extends_line(bot):
    bot.write({"profiles/_shared/loud.yaml": "params: {tone: loud}\n"}).commit()
    edit(bot, EUROPE, "extends: base", "extends: [base, _shared/loud]")
    (change,) = changes(bot)
    assert (change["profiles"], place(change)) == (EVERYONE, f"{EUROPE}:2")
    bot.commit()
    edit(bot, EUROPE, "[base, _shared/loud]", "base")
    assert [place(change) for change in changes(bot)] == [f"{EUROPE}:2"]


def test_a_schema_default_reaches_whoever_does_not_set_it(bot):
    edit(bot, SCHEMA_FILE, '"Us"', '"We"')
    (change,) = changes(bot)
    assert (change["profiles"], change["cause"]["file"]) == (["europe"], SCHEMA_FILE)
    assert [blocker["keeps"] for blocker in change["blocked"]] == [{"value": "Acme"}, {"value": "Globex"}]


@pytest.mark.parametrize(
    ("old", "new"), [("1", "true"), ("[0]", "[false]"), ("1", '"1"'), ("{}", "null"), ("[1, 2]", "[2, 1]")]
)
def test_values_that_python_takes_for_equal_or_alike_differ(bot, old, new):
    append(bot, ACME, f"  anything: {old}\n")
    bot.commit()
    edit(bot, ACME, f"anything: {old}", f"anything: {new}")
    assert summaries(bot) == [f"anything: {old} → {new}"]


def test_a_long_text_shows_the_lines_that_differ(bot):
    lines = [f"Line {n} of a long text." for n in range(50)]
    append(
        bot, ACME, "  anything: |\n" + "".join(f"    {line}\n" for line in lines) + f"    {'x ' * 500}end\n"
    )
    bot.commit()
    edit(bot, ACME, "Line 30 of", "Line thirty of")
    edit(bot, ACME, "x end", "x finish")
    text = bot.ok("diff", "HEAD")
    assert "- Line 30 of a long text.\n      + Line thirty of a long text.\n" in text
    assert "x finish" in text and "Line 29" not in text and len(text) < 600


REFACTORINGS = {
    "comments and order": {
        BASE: "# Hi\nparams: {limits: {hourly: 1, daily: 5}, budget: 100}\nabstract: true\n"
    },
    "line ends": {EUROPE: b"\xef\xbb\xbfdefault: true\r\nextends: base\r\n"},
    "a parent renamed": {
        BASE: None,
        "profiles/_shared/root.yml": "params: {budget: 100, limits: {daily: 5, hourly: 1}}\n",
        EUROPE: "default: true\nextends: _shared/root\n",
    },
    "a value repeated": {EUROPE: "default: true\nextends: base\nparams: {budget: 100, tone: plain}\n"},
    "a schema split": schema_with(budget={"$ref": "_shared/money.json", "description": "Money"})
    | {"schemas/_shared/money.json": {"allOf": [{"type": "number"}, {"maximum": 1000}]}},
    "an unused parent": {"profiles/bot/spare.yaml": "abstract: true\nparams: {budget: 1}\n"},
}


@pytest.mark.parametrize("files", REFACTORINGS.values(), ids=REFACTORINGS)
def test_a_refactoring_says_just_that(bot, files):
    bot.write(files)
    assert bot.ok("diff", "HEAD", "--exit-code") == "No behaviour changes.\n"
    assert bot.json("diff", "HEAD") == {"changed": False, "changes": [], "agents": [], "base_errors": []}


def test_computed_values_and_what_feeds_them(bot):
    append(bot, BASE, "computed:\n  monthly: params.budget / 12.0\n")
    assert summaries(bot, kind="computed") == ["computed monthly: (not set) → params.budget / 12.0"]
    bot.commit()
    edit(bot, GLOBEX, "300", "360")
    assert [change["feeds"] for change in changes(bot)] == [["monthly"]]
    bot.commit()
    edit(bot, BASE, "params.budget / 12.0", "{function: spread, args: {over: 12}}")
    assert summaries(bot) == [
        "runs now need the function spread",
        "computed monthly: params.budget / 12.0 → spread(over=12)",
    ]


def test_overlays(bot):
    append(bot, BASE, "overlays:\n  sale:\n    expires: 2040-01-31\n    params: {tone: loud, budget: 5}\n")
    bot.commit()
    added = changes(bot, "HEAD~", "HEAD")
    assert [(change["profiles"], change["details"]) for change in added] == [
        (EVERYONE[:2], ['+ expires: "2040-01-31"', '+ tone = "loud"', "+ budget = 5"]),
        (EVERYONE[2:], ['+ expires: "2040-01-31"', '+ tone = "loud"']),
    ]
    edit(bot, BASE, "2040-01-31", "2040-02-01")
    edit(bot, BASE, "budget: 5", "budget: 6")
    append(bot, ACME, "overlays:\n  sale: null\n")
    assert [(change["summary"], change["profiles"], place(change)) for change in changes(bot)] == [
        ('overlay sale, expires: "2040-01-31" → "2040-02-01"', EVERYONE[::2], f"{BASE}:9"),
        ("overlay sale is removed", EVERYONE[1:2], f"{ACME}:6"),
        ("overlay sale, params.budget: 5 → 6", ["europe"], f"{BASE}:10"),
    ]


def test_a_repeated_value_that_shuts_an_overlay_out_is_a_change(bot):
    append(bot, BASE, "overlays:\n  sale: {params: {tone: loud}}\n")
    bot.commit()
    append(bot, ACME, "  tone: plain\n")
    assert [(c["summary"], place(c)) for c in changes(bot)] == [("overlay sale is removed", f"{ACME}:5")]


def test_overlays_that_swap_places(bot):
    one, two = "  a: {params: {tone: a}}\n", "  b: {params: {tone: b}}\n"
    append(bot, BASE, f"overlays:\n{one}{two}")
    bot.commit()
    edit(bot, BASE, one + two, two + one)
    assert summaries(bot) == ['overlay a now wins over "b"']


def test_experiments(bot):
    append(bot, BASE, "experiments:\n  voice:\n    loud: {share: 10, params: {tone: loud}}\n")
    assert [change["details"] for change in changes(bot)] == [['+ loud (10%): tone = "loud"']]
    bot.commit()
    edit(bot, BASE, "share: 10", "share: 25")
    append(bot, BASE, "    soft: {share: 5, params: {tone: soft}}\n")
    assert summaries(bot) == [
        "experiment voice, loud.share: 10 → 25",
        "experiment voice, soft.share: (not set) → 5",
        'experiment voice, soft.params.tone: (not set) → "soft"',
    ]


def test_integration_sources_and_records(bot):
    record = "profiles/_integrations/companies/acme/crm.yaml"
    bot.write({record: "fields:\n  Url: a\n  Other: b\n  Unread: c\n"})
    append(bot, EUROPE, "integrations:\n  url: {integration: CRM, field: Url, optional: true}\n")
    bot.commit()
    edit(bot, record, "Unread: c", "Unread: d")
    assert changes(bot) == []
    edit(bot, record, "Url: a", "Url: z")
    (change,) = changes(bot)
    assert change["summary"] == 'field crm.Url of acme: "a" → "z"'
    assert (change["profiles"], place(change)) == (EVERYONE[:2], f"{record}:2")
    bot.commit()
    edit(bot, EUROPE, "field: Url", "field: Other")
    assert summaries(bot) == ["integration url: CRM.Url (optional) → CRM.Other (optional)"]


def test_settings(bot):
    edit(bot, SETTINGS, "[dev, prod]", "[prod, staging]\nonly_listed_companies: true")
    edit(bot, SETTINGS, "acme: {}", "acme: {active: false}")
    edit(bot, SETTINGS, "globex: {}", "globex: {id: g-1}")
    edit(bot, SETTINGS, "initech", "hooli")
    assert [(change["summary"], change["risky"]) for change in changes(bot)] == [
        ("environment dev is removed", True),
        ("environment staging is added", False),
        ("company acme is switched off", True),
        ('company globex, id: (not set) → "g-1"', True),
        ("company hooli is added", False),
        ("company initech is removed", True),
        ("only_listed_companies: false → true", True),
    ]


def test_the_first_environments_are_compared_with_the_values_before_them(bot):
    edit(bot, SETTINGS, "environments: [dev, prod]\n", "")
    bot.commit()
    append(bot, SETTINGS, "environments: [dev, prod]\n")
    append(bot, BASE, "environments: {dev: {params: {tone: test}}}\n")
    assert [(c["summary"], c["environments"]) for c in changes(bot, kind="value")] == [
        ('tone: "plain" → "test"', ["dev"])
    ]


def test_a_character_that_cannot_be_seen_is_spelt_out(bot):
    edit(bot, ACME, "Acme", "Ac\u200bme")
    assert summaries(bot) == ['brand: "Acme" → "Ac\\u200bme"']
