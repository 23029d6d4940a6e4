"""A secret that belongs inside a parameter, written in plaintext at another depth."""

import pytest

SCHEMA, BASE = "schemas/bot.schema.yaml", "profiles/bot/base.yaml"
DATABASE = {"properties": {"dsn": {"type": "string", "x-secret": True}, "pool": {}}}


def with_params(repo, params, **more):
    schema = {"properties": {"db": DATABASE, "other": {}} | more}
    return repo.write({SCHEMA: schema, BASE: {"default": True, "params": params}})


@pytest.mark.parametrize("pool", [{"dsn": "CANARY"}, [{"dsn": "CANARY"}], {"a": {"dsn": "CANARY"}}])
def test_in_its_own_parameter_it_is_an_error(repo, pool):
    assert with_params(repo, {"db": {"pool": pool}}).codes() == ["plaintext-secret"]
    assert "CANARY" not in repo.run("validate").output


def test_in_another_it_is_a_warning_and_hidden(repo):
    assert with_params(repo, {"other": {"dsn": "CANARY"}}).codes() == ["looks-secret"]
    for command in (["resolve", "bot"], ["explain", "bot", "base"], ["find", "other"], ["compare", "bot"]):
        assert "CANARY" not in repo.ok(*command)


@pytest.mark.parametrize("other", [{"properties": {"dsn": {}}}, {"x-secret": False}])
def test_the_schema_can_say_that_it_is_plain(repo, other):
    assert with_params(repo, {"other": {"dsn": "shown"}}, other=other).codes() == []
    assert "shown" in repo.ok("resolve", "bot")


@pytest.mark.parametrize("params", [{"db": {"dsn": None}}, {"key": None}])
def test_null_has_not_leaked(repo, params):
    (found,) = with_params(repo, params, key={"x-secret": True}).diagnostics()
    assert (found["code"], "`unset`" in found["hint"]) == ("plaintext-secret", True)
    assert "leaked" not in found["hint"]
