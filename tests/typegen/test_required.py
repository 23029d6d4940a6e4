"""A key is required when every run has it."""

import random
from itertools import product

import pytest

from helpers.in_memory import errors_of, project_of
from profile_compiler.project.preview import preview
from profile_compiler.typegen.data_type import data_type
from profile_compiler.typegen.model import Record

TEXT = {"type": "string"}
SCHEMA = {"properties": {"a": TEXT, "b": TEXT, "m": {"properties": {"x": TEXT, "y": TEXT}}}}
VALUES = {"a": "1", "b": "2", "m": {"x": "3", "y": "4"}}
ALL = {"a", "b", "m", "m.x", "m.y"}
SETTINGS = {
    "environments": ["dev", "prod"],
    "companies": {"acme": {}, "gone": {"active": False}},
    "external_integrations": {"Crm": {"public": ["Url"]}},
}
LOOKUP = {"integration": "Crm", "field": "Url"}


def project_with(profiles, schema=SCHEMA):
    files = {f"profiles/bot/{name}.yaml": each for name, each in profiles.items()}
    return project_of({"profile-compiler.yaml": SETTINGS, "schemas/bot.schema.json": schema} | files)


def required(record, above=""):
    fields = {above + key: each.type for key, each in record.fields.items() if each.is_required}
    inner = (required(each, f"{path}.") for path, each in fields.items() if isinstance(each, Record))
    return set(fields).union(*inner)


def required_of(profiles, schema=SCHEMA):
    return required(data_type(project_with(profiles, schema).valid_agent("bot")))


@pytest.mark.parametrize(
    ("child", "lost"),
    [
        ({}, set()),
        ({"unset": ["a", "m.x"]}, {"a", "m.x"}),
        ({"environments": {"prod": {"unset": ["m"]}}}, {"m", "m.x", "m.y"}),
        ({"overlays": {"o": {"expires": "2020-01-01", "unset": ["b"]}}}, {"b"}),
        ({"overlays": {"o": {"share": 5, "unset": ["m"], "params": {"m": {"x": "5"}}}}}, {"m.y"}),
        ({"experiments": {"e": {"v": {"share": 5, "unset": ["m.y"]}}}}, {"m.y"}),
        ({"unset": ["a"], "overlays": {"o": {"share": 5, "params": {"a": "5"}}}}, {"a"}),
        ({"integrations": {"a": LOOKUP, "b": LOOKUP | {"optional": True}}}, {"b"}),
        ({"computed": {"a": "params.b", "m": {"function": "f"}}}, {"m.x", "m.y"}),
        ({"unset": ["a"], "abstract": True}, set()),
        ({"unset": ["a"], "active": False}, set()),
        ({"unset": ["a"], "company": "gone"}, set()),
        ({"unset": ["a"], "company": "acme"}, {"a"}),
        ({"unset": ["a"], "expires": "2020-01-01"}, {"a"}),
    ],
)
def test_what_one_profile_may_lack_is_optional(child, lost):
    assert required_of({"base": {"params": VALUES}, "child": {"extends": "base", **child}}) == ALL - lost


def test_the_agents_own_overlays_count_and_an_input_is_required_only_if_every_run_has_it():
    agent = {"inputs": ["a", "topic"], "overlays": {"o": {"share": 5, "unset": ["b"]}}}
    assert required_of({"base": {"params": VALUES}, "_agent": agent}) == ALL - {"b"}


def test_an_optional_integration_beats_the_schemas_required():
    profile = {"integrations": {"a": LOOKUP | {"optional": True}}}
    assert required_of({"base": profile}, SCHEMA | {"required": ["a"]}) == set()


def test_without_profiles_nothing_is_required():
    assert required_of({"base": {"abstract": True, "params": VALUES}}) == set()


def test_a_definition_keeps_its_own_keys_where_it_is_used_for_something_else():
    pair = {"$ref": "#/$defs/pair"}
    schema = {"properties": {"m": pair, "n": pair}, "$defs": {"pair": SCHEMA["properties"]["m"]}}
    profile = {"params": {"m": {"x": "1"}, "n": {"y": "2"}}}
    assert required_of({"base": profile}, schema) == {"m", "m.x", "n", "n.y"}


def random_section(chance):
    params = {name: VALUES[name] for name in chance.sample("ab", chance.randrange(2))}
    params |= {"m": {chance.choice("xy"): "5"}} if chance.random() < 0.4 else {}
    return {"params": params, "unset": chance.sample(sorted(ALL), chance.random() < 0.4)}


def random_family(chance):
    def overlay(name):
        return {"overlays": {name: {"when": f"context.{name}", **random_section(chance)}}}

    return {
        "base": {"abstract": chance.random() < 0.5, "params": VALUES, **overlay("o1")},
        "child": {"extends": "base", **random_section(chance), **overlay("o2")},
        "heir": {"extends": "child", "environments": {"prod": random_section(chance)}},
        "_agent": overlay("o3"),
    }


def keys_of_each_run(project):
    for env, *switches in product(SETTINGS["environments"], *[(True, False)] * 3):
        context = dict(zip(("o1", "o2", "o3"), switches, strict=True))
        for profile in project.agent("bot").shipped(env):
            data = preview(project, "bot", env, profile.slug, context=context).data
            yield {*data, *(f"m.{key}" for key in data.get("m", ()))}


def test_the_required_keys_are_those_that_the_loader_gives_every_caller():
    projects = (project_with(random_family(random.Random(seed))) for seed in range(60))
    valid = [project for project in projects if not errors_of(project)]
    assert len(valid) > 25
    for project in valid:
        assert required(data_type(project.agent("bot"))) == set.intersection(*keys_of_each_run(project))
