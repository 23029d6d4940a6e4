import copy
import pickle

import pytest

from helpers.bundles import ACME_ID, PARAMETERS, load_agent, load_default, write_agent
from profile_loader import DataError, SecretError

NESTED = {"tone": "calm", "rules": {"a": {"b": [1]}, "long": "x" * 5000}, "channels": ["mail"]}


def test_data_is_the_callers_to_change(repo):
    overlays = {"always": {"starts": "2000-01-01", "params": {"rules": {"c": [2]}}}}
    profiles = load_agent(repo, {"a": {"params": NESTED}, "b": {"params": NESTED, "overlays": overlays}})
    for slug in "ab":
        data = profiles.resolve(slug).data
        before = copy.deepcopy(data)
        data["rules"]["a"]["b"].append(0)
        data["rules"].get("c", []).append(0)
        data["channels"].clear()
        del data["tone"]
        assert profiles.resolve(slug).data == before


def test_the_callers_own_dict_is_left_alone(repo):
    given = {"rules": {"a": [1]}}
    load_default(repo, {"params": NESTED}).resolve(data=given).data["rules"]["a"].append(2)
    assert given == {"rules": {"a": [1]}}


def test_data_that_contains_itself_is_refused(repo):
    loop = []
    loop.append(loop)
    with pytest.raises(DataError, match="contains itself"):
        load_default(repo, {}).resolve(data={"loop": loop})


def test_overridden_names_what_the_caller_replaced(repo):
    profiles = load_default(repo, {"params": NESTED})
    given = {"tone": "loud", "channels": [], "topic": "launch"}
    assert profiles.resolve(data=given).record["overridden"] == ["channels", "tone"]
    assert profiles.resolve(data=given, prefer="profile").record["overridden"] == []


def test_a_locked_parameter_cannot_be_set_even_where_the_profile_has_none(repo):
    profiles = load_agent(repo, {"eu": {"params": {"region": "eu"}}, "bare": {}})
    for profile, prefer in [("eu", "data"), ("bare", "data"), ("bare", "profile"), (None, "data")]:
        with pytest.raises(DataError, match="'region' is locked"):
            profiles.resolve(profile, data={"region": "us"}, prefer=prefer)


def test_data_under_a_secrets_name_becomes_the_secret(repo):
    run = load_default(repo, {"params": {"tone": "calm"}}).resolve(data={"apiKey": "own"})
    assert (run.data, run.secret("apiKey")) == ({"tone": "calm"}, "own")
    assert run.with_secrets() == {"tone": "calm", "apiKey": "own"}


def test_version_follows_behaviour_through_parents(repo):
    def version(parent):
        return (
            load_agent(repo, {"base": parent, "child": {"extends": "base"}}).resolve("child").profile.version
        )

    assert version("params: {tone: a}") == version("# why\nparams: {tone: a}") != version("params: {tone: b}")


@pytest.fixture
def agents(repo):
    """A lead agent that declares neither the lock nor the secret of its sub-agent."""
    plain = {name: {"type": spec["type"]} for name, spec in PARAMETERS.items() if name != "pin"}
    lead = {"default": True, "params": {"tone": "lead", "url": "lead", "region": "us", "apiKey": "plain"}}
    write_agent(repo, {"base": lead}, parameters=plain | {"pin": PARAMETERS["pin"]}, agent="lead")
    sub = {
        "default": True,
        "params": {"tone": "sub", "url": "sub", "seats": 1, "region": "eu"},
        "overlays": {"sms": {"when": 'context.channel == "sms"', "params": {"seats": 2}}},
        "experiments": {"trial": {"all": {"share": 100, "params": {"budget": 5}}}},
    }
    write_agent(repo, {"companies/acme/main": sub}, {"companies": {"acme": {"id": ACME_ID}}})
    return repo.load("lead"), repo.load("bot")


@pytest.mark.parametrize(
    "carry", [lambda run: run, copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))]
)
def test_a_sub_agent_takes_its_parents_caller_and_data(agents, carry):
    lead, sub = agents
    parent = lead.resolve(
        user="u-1", company=ACME_ID, context={"channel": "sms"}, now="2030-01-01", data={"pin": 7}
    )
    run = sub.resolve(parent=carry(parent), data={"url": "caller"})
    assert run.with_secrets() == {"tone": "lead", "url": "caller", "seats": 2, "region": "eu", "budget": 5}
    assert run.record["parent"] == parent.id != run.id
    assert [run.record[key] for key in ("user", "company", "time")] == [
        "u-1",
        "acme",
        "2030-01-01T00:00:00.000Z",
    ]
    with pytest.raises(SecretError, match="no secret 'pin'"):
        run.secret("pin")


def test_a_sub_agent_cannot_change_its_caller(agents):
    lead, sub = agents
    parent = lead.resolve(user="u-1", company="acme")
    assert sub.resolve(parent=parent, user="u-1", company=ACME_ID).reason == "company-default"
    for other in ({"user": "u-2"}, {"company": "globex"}):
        with pytest.raises(DataError, match=f"another {next(iter(other))}"):
            sub.resolve(parent=parent, **other)
