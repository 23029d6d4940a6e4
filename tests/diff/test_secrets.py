import pytest

from helpers.repository import new_age_key
from helpers.two_customers import (
    ACME,
    EUROPE,
    SCHEMA,
    SCHEMA_FILE,
    append,
    changes,
    edit,
    every_rendering,
    place,
    schema_with,
    summaries,
    with_two_customers,
)

SECRETS = "profiles/bot/companies/acme/default.sops.yaml"
LEAK = "hunter2"


@pytest.fixture
def bot(repo):
    """No private key is in reach of the commands."""
    repo.key = new_age_key().public
    return with_two_customers(repo.allow(repo.key))


def encrypt(repo, path=SECRETS, name="apiKey"):
    repo.encrypt(path, {name: LEAK, "_company": "acme"})


def test_a_secret_is_added_changed_and_removed(bot):
    encrypt(bot)
    (change,) = changes(bot)
    assert (change["summary"], change["after"]) == ("secret apiKey is added", {"secret": True})
    assert (change["profiles"], change["cause"]["file"]) == (["companies/acme/default"], SECRETS)
    bot.commit()
    encrypt(bot)
    assert summaries(bot) == ["secret apiKey is changed, or encrypted again"]
    assert "ENC[" not in every_rendering(bot, "diff", "HEAD")
    bot.write({SECRETS: None})
    assert summaries(bot) == ["secret apiKey is removed"]


def test_recipients(bot, monkeypatch):
    first, second = new_age_key(), new_age_key().public
    encrypt(bot.allow(first.public))
    bot.commit()
    bot.allow(first.public, second)
    with monkeypatch.context() as patch:
        patch.setenv("SOPS_AGE_KEY", first.private)
        bot.ok("secrets", "rekey")
    (change,) = changes(bot, kind="recipient")
    assert (change["summary"], change["risky"]) == (f"recipient {second} is added", True)
    assert (change["others"], place(change)) == ([SECRETS], ".sops.yaml:4")
    bot.commit()
    assert summaries(bot, "HEAD", "HEAD~", kind="recipient") == [f"recipient {second} is removed"]


def test_a_key_that_opens_no_file_yet_is_shown(bot):
    other = new_age_key().public
    bot.allow(bot.key, other)
    assert [(c["summary"], c["others"]) for c in changes(bot)] == [(f"recipient {other} is added", [])]


def test_a_known_key_that_joins_a_rule_with_no_file_yet_is_shown(bot):
    ours, theirs = bot.key, new_age_key().public
    rules = "creation_rules:\n  - path_regex: dev\n    age: {0}\n  - path_regex: prod\n    age: {1}\n"
    bot.write({".sops.yaml": rules.format(theirs, ours)}).commit()
    bot.write({".sops.yaml": rules.format(theirs, f"{ours},{theirs}")})
    (change,) = changes(bot)
    assert (change["summary"], change["risky"]) == (f"recipient {theirs} is added", True)
    assert change["cause"]["line"] == 5


@pytest.mark.parametrize("kept", [(1, 0), (0,)], ids=["sorted", "deleted"])
def test_a_secrets_file_that_is_edited_by_hand(bot, age_key, kept):
    bot.allow(age_key.public)
    record = "profiles/_integrations/companies/acme/crm"
    bot.write({f"{record}.yaml": "fields: {}\n"})
    bot.encrypt(path := f"{record}.sops.yaml", {"Key": "a", "Id": "b", "_company": "acme"})
    bot.commit()
    lines = bot.read(path).splitlines(keepends=True)
    bot.write({path: "".join([*(lines[index] for index in kept), *lines[2:]]).encode()})
    assert [(change["subject"], change["risky"]) for change in changes(bot)] == [(path, True)]
    assert "damaged" in bot.run("secrets", "verify", path).output


def test_a_records_secret_field(bot):
    record = "profiles/_integrations/companies/acme/crm.sops.yaml"
    encrypt(bot, record, "Key")
    append(bot, ACME, "integrations:\n  apiKey: {integration: CRM, field: Key}\n")
    bot.commit()
    encrypt(bot, record, "Key")
    assert summaries(bot) == ["secret field crm.Key of acme is changed, or encrypted again"]


UNMARKED = schema_with(apiKey={})
RECORD = "profiles/_integrations/companies/acme/crm.yaml"
# What acme's file gains, and the other files, in a past when the secret was in plaintext.
PASTS = {
    "unmarked": (f"  apiKey: {LEAK}\n", UNMARKED),
    "marked": (f"  apiKey: {LEAK}\n", {}),
    "misspelt": (f"  apikey: {LEAK}\n", {SCHEMA_FILE: SCHEMA | {"additionalProperties": True}}),
    "another name": (f"  mailPassword: {LEAK}\n", schema_with(mailPassword={})),
    "in a map": (f"  anything: {{apiKey: {LEAK}}}\n", {}),
    "as a map's key": (f"  apiKey: {{{LEAK}: 1}}\n", UNMARKED),
    "a default": ("", schema_with(apiKey={"default": LEAK})),
    "an enum": ("", schema_with(apiKey={"enum": [LEAK]})),
    "a pattern": ("", schema_with(apiKey={"pattern": f"^{LEAK}$"})),
    "a rule": (f"rules: {{apiKey: {{const: {LEAK}}}}}\n", UNMARKED),
    "an overlay": (f"overlays: {{o: {{params: {{apiKey: {LEAK}}}}}}}\n", UNMARKED),
    "a variant": (f"experiments: {{e: {{v: {{share: 1, params: {{apiKey: {LEAK}}}}}}}}}\n", UNMARKED),
    "an expression": (f"computed: {{apiKey: '\"{LEAK}\"'}}\n", UNMARKED),
    "a wrong value": (f"  apiKey: {LEAK}\n", schema_with(apiKey={"type": "integer"})),
    "a broken schema": (f"  apiKey: {LEAK}\n", {SCHEMA_FILE: "{"}),
    "a broken file": (f"  apiKey: [{LEAK}\n", {}),
    "an unencrypted file": ("", {SECRETS: f"apiKey: {LEAK}\n"}),
    "a record": (
        "integrations: {apiKey: {integration: CRM, field: Key}}\n",
        UNMARKED | {RECORD: f"fields: {{Key: {LEAK}}}\n"},
    ),
    "a prompt": (
        f"  apiKey: {LEAK}\n",
        UNMARKED
        | {
            "profiles/bot/_agent.yaml": "prompts: p.md\n",
            "p.md": "{{ apiKey | default('') | upper | lower }}",
        },
    ),
}


@pytest.mark.parametrize(("lines", "files"), PASTS.values(), ids=PASTS)
def test_a_secret_that_was_once_in_plaintext_never_shows(bot, lines, files):
    bot.write({"p.md": "Hello", "profiles/bot/_agent.yaml": "prompts: p.md\n"}).commit()
    append(bot, ACME, lines)
    bot.write(files).commit("Leak")
    bot.git("revert", "--no-commit", "HEAD")
    encrypt(bot)
    bot.commit("Encrypt")
    assert "apiKey" in bot.ok("diff", "HEAD~") or "cannot be compared" in bot.ok("diff", "HEAD~")
    for arguments in (["diff", "HEAD~"], ["diff", "HEAD~2", "HEAD~"], ["diff", "HEAD", "HEAD~"]):
        assert LEAK not in every_rendering(bot, *arguments), arguments
    for revision in ("HEAD", "HEAD~"):
        assert LEAK not in every_rendering(bot, "log", "bot", "companies/acme/default", "--rev", revision)


def test_a_new_default_does_not_show_a_plaintext_secret(bot):
    append(bot, ACME, f"  apiKey: {LEAK}\n")
    bot.write(UNMARKED).commit()
    bot.write({ACME: None, SCHEMA_FILE: SCHEMA})
    edit(bot, EUROPE, "base", "base ")
    assert "- apiKey = (hidden)" in bot.ok("diff", "HEAD")


ADDRESS = f"https://me:{LEAK}@crm.example.com"


@pytest.mark.parametrize("value", [ADDRESS, {"url": ADDRESS}, [ADDRESS]])
def test_a_records_plain_field_that_looks_secret_never_shows(bot, value):
    append(bot, ACME, "integrations: {anything: {integration: CRM, field: URL}}\n")
    bot.write({RECORD: {"fields": {"URL": "https://crm.example.com"}}}).commit()
    bot.write({RECORD: {"fields": {"URL": value}}}).commit()
    for revisions in (["HEAD~"], ["HEAD", "HEAD~"]):
        shown = bot.ok("diff", *revisions) + bot.ok("diff", *revisions, "--format", "json")
        assert "crm.URL" in shown and LEAK not in shown
