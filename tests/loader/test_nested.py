"""A caller's data and a parent run, against nested secrets, nested locks and `x-from-parent`."""

import json
import pickle
from types import MappingProxyType, SimpleNamespace

import pytest

from helpers.nested_agent import BASE, CRM, SCHEMA, TOKEN, with_nested_agent
from profile_loader import DataError

OWN = {"mcpServers": {"crm": {"timeout": 9, "headers": {"Authorization": "Bearer CANARY"}}}}


@pytest.fixture
def bot(repo, age_key):
    with_nested_agent(repo, age_key).encrypt("profiles/bot/base.sops.yaml", {TOKEN: "Bearer stored"})
    return repo


def lead(repo, **params):
    files = {"schemas/lead.schema.json": {"additionalProperties": True}}
    repo.write(files | {"profiles/lead/base.yaml": {"default": True, "params": params}})
    return repo.load("lead").resolve(user="u")


@pytest.mark.parametrize(
    "data", [OWN, {TOKEN: "Bearer CANARY"}, {"mcpServers": MappingProxyType(OWN["mcpServers"])}]
)
def test_a_callers_secret_is_used_and_kept_nowhere(bot, data):
    events = []
    profiles = bot.load("bot", on_event=events.append)
    run = profiles.resolve(data=data)
    assert run.with_secrets()["mcpServers"]["crm"]["headers"] == {"Authorization": "Bearer CANARY"}
    assert TOKEN in run.record["overridden"] and events
    assert "CANARY" not in repr([run, run.data, run.record, events, pickle.dumps(run)])
    assert profiles.resolve(data=data, prefer="profile").secret(TOKEN) == "Bearer stored"
    assert OWN["mcpServers"]["crm"]["headers"], "the caller's own map is not changed"


def test_a_parents_secret_is_dropped(bot):
    run = bot.load("bot").resolve(parent=lead(bot, **OWN))
    assert run.data["mcpServers"] == {"crm": CRM | {"timeout": 9, "headers": {}}}
    assert run.secret(TOKEN) == "Bearer stored"


def test_an_object_in_place_of_a_map_is_refused(bot):
    with pytest.raises(DataError, match="give a mapping, not SimpleNamespace") as raised:
        bot.load("bot").resolve(data={"db": SimpleNamespace(password="CANARY")})
    assert "CANARY" not in str(raised.value)


def test_a_locked_secret_is_neither_set_nor_dropped(bot):
    bot.encrypt("profiles/bot/base.sops.yaml", {"keys.pin": "42"})
    profiles = bot.load("bot")
    for data in ({"keys": {"pin": 1}}, {"keys.pin": 1}, {"keys": None}):
        with pytest.raises(DataError, match="locks"):
            profiles.resolve(data=data)
    assert profiles.resolve(data={"keys": {}}).with_secrets()["keys"] == {"pin": 42}


def test_a_computed_map_with_a_lock_is_locked_whole(repo):
    schema = {"properties": {"llm": {"properties": {"url": {"x-locked": True}}}}}
    repo.write({"profile-compiler.yaml": {}, "schemas/bot.schema.json": schema})
    repo.write({"profiles/bot/p.yaml": {"default": True, "computed": {"llm": {"function": "f"}}}})
    profiles = repo.load("bot", functions={"f": lambda scope: {"url": "a"}})
    with pytest.raises(DataError, match="'llm'"):
        profiles.resolve(data={"llm": {}})
    assert profiles.resolve(parent=lead(repo, llm={"url": "b"})).data == {"llm": {"url": "a"}}


def test_a_keyword_cannot_replace_what_holds_a_lock(bot):
    prompt = {"prompt": {"x-template": "braces", "default": "Hello"}}
    bot.write({"schemas/bot.schema.json": SCHEMA | {"properties": SCHEMA["properties"] | prompt}})
    with pytest.raises(DataError, match="locked"):
        bot.load("bot").resolve().render("prompt", mcpServers={})


def test_a_run_stays_in_an_experiment_on_a_locked_value(bot):
    def trial(key, value):
        return {"v": {"share": 100, "params": {"mcpServers": {"crm": {key: value}}}}}

    experiments = {"url": trial("url", "https://new.example.com"), "timeout": trial("timeout", 1)}
    bot.write({"profiles/bot/base.yaml": BASE | {"experiments": experiments}})
    run = bot.load("bot").resolve(user="u", data={"mcpServers": {"crm": {"timeout": 2}}})
    assert run.record["experiments"] == {"url": "v"}


def test_false_at_the_root_withholds_all_but_what_says_true(repo):
    properties = {"model": {"default": "small"}, "tone": {"default": "calm", "x-from-parent": True}}
    schema = {"x-from-parent": False, "properties": properties}
    repo.write({"profile-compiler.yaml": {}, "schemas/bot.schema.json": schema})
    repo.write({"profiles/bot/p.yaml": {"default": True}})
    parent = lead(repo, model="large", tone="warm", undeclared=1)
    assert repo.load("bot").resolve(parent=parent).data == {"model": "small", "tone": "warm"}
    assert repo.load("bot").resolve(parent=parent, data={"model": "own"}).data["model"] == "own"
    assert json.loads(repo.read("dist/bot.json"))["format"] == 2


def test_each_mark_needs_format_2(bot):
    bot.write({"profile-compiler.yaml": {"loaders": {"format": 1}}})
    assert bot.codes() == ["loader-too-old"] * 6
