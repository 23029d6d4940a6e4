import json

import pytest

from helpers.nested_agent import BASE, CRM, SCHEMA, TOKEN, with_nested_agent
from helpers.two_customers import SCHEMA_FILE, changes, edit, every_rendering, summaries


@pytest.fixture
def bot(repo, age_key):
    with_nested_agent(repo, age_key).write({SCHEMA_FILE: json.dumps(SCHEMA)}).commit()
    return repo


@pytest.mark.parametrize(
    ("mark", "without", "summary"),
    [
        ('"string", "x-locked": true', '"string"', "mcpServers.*.url is unlocked: callers can now set it"),
        (
            '"x-secret": true, "pattern"',
            '"pattern"',
            "mcpServers.*.headers.Authorization is no longer marked as a secret",
        ),
        (
            '"x-secret": true, "minLength"',
            '"x-secret": "shared", "minLength"',
            "secret db.password is now shared with companies' profiles",
        ),
        (', "x-from-parent": false', "", "a parent run's data can now set model"),
    ],
)
def test_a_mark_that_is_loosened_needs_a_close_look(bot, mark, without, summary):
    edit(bot, SCHEMA_FILE, mark, without)
    assert [(change["summary"], change["risky"]) for change in changes(bot)] == [(summary, True)]
    bot.commit()
    bot.write({SCHEMA_FILE: SCHEMA})
    assert [(change["action"], change["risky"]) for change in changes(bot)] == [("tightened", False)]


def test_a_nested_secret_is_named_and_never_shown(bot):
    bot.encrypt("profiles/bot/base.sops.yaml", {TOKEN: "Bearer CANARY"})
    (change,) = changes(bot, kind="secret")
    assert change["summary"] == f"secret {TOKEN} is added"
    assert change["cause"]["file"] == "profiles/bot/base.sops.yaml"
    assert "CANARY" not in every_rendering(bot, "diff", "HEAD")


def test_plaintext_that_is_marked_later_is_hidden_with_its_keys(bot):
    edit(bot, SCHEMA_FILE, '"type": "string", "x-secret": true, "pattern"', '"pattern"')
    servers = {"crm": CRM | {"headers": {"Authorization": {"CANARY": "CANARY"}}}}
    bot.write({"profiles/bot/base.yaml": BASE | {"params": {"mcpServers": servers}}}).commit()
    bot.write({SCHEMA_FILE: SCHEMA, "profiles/bot/base.yaml": BASE})
    assert summaries(bot, kind="secret") == [f"secret {TOKEN} is removed"]
    assert "CANARY" not in every_rendering(bot, "diff", "HEAD")
    bot.commit()
    assert "CANARY" not in every_rendering(bot, "log", "bot", "base")
