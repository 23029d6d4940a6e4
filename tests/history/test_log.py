import pytest

from helpers.two_customers import (
    ACME,
    BASE,
    EUROPE,
    GLOBEX,
    SCHEMA,
    SCHEMA_FILE,
    SETTINGS,
    append,
    edit,
    schema_with,
    with_two_customers,
)
from profile_compiler.history.commits import Commits
from profile_compiler.history.log import Histories

SLUG = "companies/acme/default"


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


def commits(repo, *arguments, profile=SLUG):
    return repo.json("log", "bot", profile, *arguments)["commits"]


def story(repo, *arguments, profile=SLUG):
    found = commits(repo, *arguments, profile=profile)
    return [(entry["subject"], *(change["summary"] for change in entry["changes"])) for entry in found]


def change(repo, path, old, new, subject):
    edit(repo, path, old, new)
    return repo.commit(subject)


def test_it_follows_parents_schema_and_settings_and_nothing_else(bot):
    change(bot, BASE, "100", "200", "Parent")
    change(bot, GLOBEX, "300", "400", "Neighbour")
    change(bot, BASE, "params:", "# Why\nparams:", "Comment")
    change(bot, SCHEMA_FILE, '"plain"', '"warm"', "Default")
    change(bot, SCHEMA_FILE, '"Us"', '"We"', "Blocked")
    change(bot, SETTINGS, "globex: {}", "globex: {active: false}", "Other company")
    change(bot, SETTINGS, "acme: {}", "acme: {active: false}", "Own company")
    assert story(bot) == [
        ("Own company", "company acme is switched off"),
        ("Default", 'tone: "plain" → "warm"'),
        ("Parent", "budget: 100 → 200"),
        ("Start", f"profile {SLUG} is added"),
    ]
    assert commits(bot)[0]["changes"][0]["cause"]["line"] == 3
    assert story(bot, "-n", 1, "--rev", "HEAD~3") == [("Default", 'tone: "plain" → "warm"')]


def test_the_text(bot, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2027-03-04T05:06:07+01:00")
    commit = change(bot, BASE, "100", "200", "Raise the budget")
    version = bot.load("bot", "prod").resolve(company="acme").profile.version
    assert bot.ok("log", "bot", SLUG, "--env", "prod", "-n", 1) == (
        f"{SLUG} of bot, in prod\n\n"
        f"{commit[:12]}  version {version}  2027-03-04 05:06 +01:00  Test\n"
        "  Raise the budget\n"
        "  ~ budget: 100 → 200\n"
        "      at profiles/bot/base.yaml:3\n"
    )


@pytest.mark.parametrize("agent", ["marketing", "reports", "sales"])
def test_every_version_is_the_one_that_runs_record(example, agent):
    example.commit()
    loaded = example.load(agent, "prod")
    profiles = loaded.available(company="acme", user="u-123")
    assert len(profiles) > 1
    for profile in profiles:
        (entry,) = example.json("log", agent, profile.slug, "--env", "prod")["commits"]
        assert entry["version"] == profile.version


def test_an_audit_record_leads_to_the_values_of_its_day(bot):
    change(bot, BASE, "100", "200", "Then")
    run = bot.load("bot", "dev").resolve(company="acme")
    change(bot, BASE, "200", "250", "Later")
    (commit,) = (entry["commit"] for entry in commits(bot) if entry["version"] == run.record["version"])
    assert bot.json("resolve", "bot", "--company", "acme", "--rev", commit)["data"] == run.data
    assert "200" in bot.ok("explain", "bot", SLUG, "budget", "--rev", commit)


def test_parents_of_the_past_are_followed(bot):
    bot.write({"profiles/_shared/old.yaml": "params: {tone: a}\n"})
    change(bot, EUROPE, "base", "[base, _shared/OLD]", "Join")
    change(bot, "profiles/_shared/old.yaml", "tone: a", "tone: b", "While joined")
    change(bot, EUROPE, "[base, _shared/OLD]", "base", "Leave")
    change(bot, "profiles/_shared/old.yaml", "tone: b", "tone: c", "After")
    assert [entry[0] for entry in story(bot)] == ["Leave", "While joined", "Join", "Start"]


def test_a_commit_that_does_not_compile_is_passed_over_with_a_note(bot):
    change(bot, BASE, "100", "5000", "Break")
    change(bot, GLOBEX, "300", "[", "Break another")
    change(bot, BASE, "5000", "500", "Mend")
    assert story(bot)[:2] == [("Mend", "budget: 100 → 500"), ("Break",)]
    assert commits(bot)[1]["errors"] == [{"code": "invalid-value", "file": BASE, "line": 3}]
    assert f"it does not compile: invalid-value at {BASE}:3" in bot.ok("log", "bot", SLUG)


def test_renames_are_followed_and_a_removed_profile_keeps_its_history(bot):
    new = "profiles/bot/companies/acme/main.yml"
    bot.write({new: bot.read(ACME), ACME: None}).commit("Rename")
    change(bot, new, "Acme", "ACME", "Edit")
    bot.write({new: None}).commit("Remove")
    found = commits(bot, profile="companies/acme/main")
    assert [(entry["subject"], entry["profile"][15:], bool(entry["version"])) for entry in found] == [
        ("Remove", "main", False),
        ("Edit", "main", True),
        ("Rename", "main", True),
        ("Start", "default", True),
    ]


def rename_agent(repo, old, new):
    repo.git("mv", f"profiles/{old}", f"profiles/{new}")
    repo.git("mv", f"schemas/{old}.schema.json", f"schemas/{new}.schema.json")


def test_a_renamed_agent_is_followed(bot):
    change(bot, BASE, "100", "200", "Before")
    rename_agent(bot, "bot", "aide")
    change(bot, "profiles/aide/base.yaml", "200", "250", "Away")
    bot.git("mv", "profiles/aide", "profiles/helpdesk")
    bot.commit("Half")
    bot.git("mv", "schemas/aide.schema.json", "schemas/helpdesk.schema.json")
    bot.commit("Whole")
    found = bot.json("log", "helpdesk", SLUG)["commits"]
    assert [(e["subject"], e["agent"], *(c["summary"] for c in e["changes"])) for e in found] == [
        ("Whole", "helpdesk", f'agent of profile {SLUG}: "aide" → "helpdesk"'),
        ("Half", "helpdesk"),
        ("Away", "aide", f'agent of profile {SLUG}: "bot" → "aide"', "budget: 200 → 250"),
        ("Before", "bot", "budget: 100 → 200"),
        ("Start", "bot", f"profile {SLUG} is added"),
    ]


def test_an_agents_old_name_does_not_show_what_is_a_secret_today(bot):
    append(bot, EUROPE, "params: {url: hunter2}\n")
    plain = bot.commit("In plaintext")
    change(bot, EUROPE, "params: {url: hunter2}\n", "", "Taken out")
    bot.write(schema_with(url={"type": "string", "x-secret": True}))
    rename_agent(bot, "bot", "aide")
    bot.commit("Marked")
    shown = bot.ok("log", "aide", "europe") + bot.ok("log", "bot", "europe")
    shown += bot.ok("diff", f"{plain}~", plain) + bot.ok("resolve", "bot", "europe", "--rev", plain)
    assert "url" in shown and "hunter2" not in shown


def test_a_merge_counts_only_when_it_makes_a_new_version(bot):
    bot.git("switch", "--create", "one")
    change(bot, BASE, "100", "200", "On a branch")
    bot.git("switch", "main")
    bot.git("merge", "--no-ff", "--message", "Plain merge", "one")
    bot.git("switch", "--create", "two", "main~")
    change(bot, ACME, "Acme", "ACME", "On another")
    bot.git("switch", "main")
    bot.git("merge", "--message", "Both", "two")
    found = story(bot)
    assert found[0] == ("Both", 'brand: "Acme" → "ACME"')
    assert {entry[0] for entry in found[1:]} == {"On a branch", "On another", "Start"}


def test_environments(bot):
    append(bot, BASE, "environments: {prod: {params: {tone: grand}}}\n")
    bot.commit("Prod only")
    change(bot, SETTINGS, "prod]", "prod, qa]", "Add qa")
    subjects = {env: [entry[0] for entry in story(bot, "--env", env)] for env in ("dev", "prod", "qa")}
    assert subjects == {"dev": ["Start"], "prod": ["Prod only", "Start"], "qa": ["Add qa"]}
    assert "there is no environment `x`" in bot.run("log", "bot", SLUG, "--env", "x").stderr


def test_a_companys_record_and_a_referred_schema(bot):
    record, tone = "profiles/_integrations/companies/acme/crm.yaml", "schemas/_shared/tone.yaml"
    bot.write(
        {record: "fields: {Url: a}\n", tone: "default: plain\n"}
        | schema_with(tone={"$ref": "_shared/tone.yaml"})
    )
    append(bot, EUROPE, "integrations: {url: {integration: CRM, field: Url, optional: true}}\n")
    bot.commit("Connect")
    change(bot, record, "Url: a", "Url: b", "Record")
    change(bot, tone, "plain", "warm", "Tone")
    assert [entry[0] for entry in story(bot)] == ["Tone", "Record", "Connect", "Start"]
    assert [entry[0] for entry in story(bot, profile="europe")] == ["Tone", "Connect", "Start"]


def test_a_profile_is_found_by_name_and_a_parent_has_a_history_too(bot):
    append(bot, EUROPE, "name: Old World\n")
    change(bot, BASE, "100", "200", "Both")
    assert bot.json("log", "BOT", "old world")["profile"] == "europe"
    assert story(bot, profile="base")[0] == ("Both", "budget: 100 → 200")


@pytest.mark.parametrize(
    ("agent", "profile", "message"),
    [
        ("bot", "europa", "did you mean `europe`?"),
        ("bt", "europe", "no agent `bt`"),
        ("../..", "x", "no agent"),
    ],
)
def test_an_unknown_profile(bot, agent, profile, message):
    result = bot.run("log", agent, profile)
    assert result.exit_code == 1 and message in result.stderr


def test_only_what_the_profile_depends_on_is_read(bot, monkeypatch):
    bot.write(
        {"schemas/other.schema.json": SCHEMA, "profiles/other/one.yaml": "", "profiles/_shared/x.yaml": ""}
    )
    for budget in range(3):
        bot.write({GLOBEX: f"params: {{budget: {budget}}}\n"}).commit()
    change(bot, BASE, "100", "200", "Parent")
    read, original = set(), Commits.read
    monkeypatch.setattr(
        Commits, "read", lambda self, path, entry: read.add(path) or original(self, path, entry)
    )
    assert len(commits(bot)) == 2
    assert read == {SETTINGS, SCHEMA_FILE, BASE, EUROPE, ACME}


def test_many_histories_share_one_reading_of_git(bot):
    change(bot, BASE, "100", "200", "Parent")
    histories = Histories(bot.root, "bot")
    counts = [len(histories.of(slug).entries) for slug in ("europe", "companies/globex/default", "europe")]
    assert counts == [2, 1, 2]
