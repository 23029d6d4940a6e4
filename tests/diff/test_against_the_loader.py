"""The companies that a diff names are those to which the real loader serves something else."""

import json
from copy import deepcopy
from itertools import product
from random import Random

import pytest

from helpers.in_memory import errors_of, project_of
from profile_compiler.diff import compare
from profile_compiler.project import edits
from profile_compiler.project.preview import preview_loader

COMPANIES, PLANS, ENVS = [f"c{n}" for n in range(6)], ["free", "pro", "max"], ["dev", "prod"]
SCHEMA = {
    "properties": {"model": {"default": "a"}, "tools": {"default": ["t"]}, "box": {"default": {"x": 0}}}
}
PAST, FUTURE = "2020-01-01", "2090-01-01"
# With these users, each share by user has one inside and one outside, and so has each arm.
USERS = ["ann", *(f"u{n}" for n in range(11))]
RUNS = [
    {"user": user, "context": {"beta": beta}, "now": now}
    for user, beta, now in product(USERS, [False, True], [None, "2091-01-01T00:00:00Z"])
]


def values(random):
    return random.choice(
        [
            {"params": {"model": random.choice("abc")}},
            {"params": {"model": random.choice("abc")}},
            {"params": {"box": {random.choice("xy"): random.randint(0, 1)}}},
            {"params": {"tools": [random.choice("tu")]}},
            {"append": {"tools": [random.choice("tuv")]}},
        ]
    )


def audience(random):
    match = random.choice(
        [
            {"labels": {"plan": random.choice(PLANS)}},
            {"labels": {"plan": random.sample(PLANS, 2)}},
            {"not": {"labels": {"plan": random.choice(PLANS)}}},
            {"company": random.sample(COMPANIES, 2)},
            {"segment": "early"},
            {"env": "prod"},
            {"user": "ann", "labels": {"plan": random.choice(PLANS)}},
            {"context": {"beta": True}},
        ]
    )
    dates = random.choice([{"starts": PAST}, {"starts": FUTURE}, {"expires": PAST}, *[{}] * 9])
    return ({"for": match} if random.random() < 0.7 else {}) | dates


def share(random):
    by_company = {"share": random.choice([0, 30, 60, 100]), "unit": "company"}
    return random.choice([{}, {}, by_company, by_company, {"share": 50, "unit": "user"}])


def overlay(random):
    return audience(random) | share(random) | values(random)


def experiment(random):
    variants = {name: {"share": random.choice([30, 50]), **values(random)} for name in "vw"}
    return audience(random) | {"unit": "company", "variants": variants}


def own_default(random):
    return {"default": True, "extends": random.choice([["base"], ["base"], []]), **values(random)}


def team(random):
    return {
        "companies": {name: {"labels": {"plan": random.choice(PLANS)}} for name in COMPANIES},
        "segments": {"early": {"company": random.sample(COMPANIES, 2)}},
        "base": values(random),
        "overlays": {name: overlay(random) for name in random.sample("opq", 2)},
        "last": {"z": overlay(random)} if random.random() < 0.4 else {},
        "experiments": {"e": experiment(random)} if random.random() < 0.4 else {},
        "own": {name: own_default(random) for name in random.sample(COMPANIES, 2)},
    }


def edit(random, team):
    company, name = random.choice(COMPANIES), random.choice(list(team["overlays"]) or "o")
    layer = team["overlays"].get(name, {})
    terms = {key: layer[key] for key in layer.keys() - {"params", "append"}}
    section, key, value = random.choice(
        [
            ("companies", company, {"labels": {"plan": random.choice(PLANS)}}),
            ("companies", company, {}),
            ("segments", "early", {"company": random.sample(COMPANIES, 3)}),
            ("base", *values(random).popitem()),
            ("overlays", random.choice("opq"), overlay(random)),
            ("overlays", name, terms | values(random)),
            ("overlays", name, (layer or values(random)) | share(random)),
            ("overlays", name, None),
            ("last", "z", random.choice([overlay(random), None])),
            ("experiments", "e", random.choice([experiment(random), None])),
            ("own", company, own_default(random)),
            ("own", random.choice(list(team["own"]) or COMPANIES), None),
        ]
    )
    team[section] = {k: v for k, v in (team[section] | {key: value}).items() if v is not None}


def files(team):
    base = {"default": True, **team["base"], "overlays": team["overlays"], "experiments": team["experiments"]}
    return {
        "profile-compiler.yaml": {"environments": ENVS, **{k: team[k] for k in ("companies", "segments")}},
        "schemas/bot.schema.json": SCHEMA,
        "profiles/bot/base.yaml": base,
        "profiles/bot/_agent.yaml": {"overlays": team["last"]},
        **{f"profiles/bot/companies/{name}/default.yaml": own for name, own in team["own"].items()},
    }


def served(project, env):
    loader = preview_loader(project, "bot", env)
    return {
        company: json.dumps([loader.resolve(company=company, **run).data for run in RUNS], sort_keys=True)
        for company in (*COMPANIES, None)
    }


def two_versions(random):
    while True:
        new = deepcopy(old := team(random))
        for _ in range(random.choice([1, 1, 2, 3])):
            edit(random, new)
        if not any(errors_of(project_of(files(each))) for each in (old, new)):
            return project_of(files(old)), project_of(files(new))


@pytest.mark.parametrize("seed", range(100))
def test_it_names_just_the_companies_whose_runs_differ(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(edits, "SMALL", 0)  # As in a large agent, only what the edit reaches is compiled.
    before, after = two_versions(Random(seed))
    diff, differing = compare(before, after), set()
    for env in ENVS:
        old, new = served(before, env), served(after, env)
        found = [change for agent in diff.agents for change in agent.changes]
        named = {name for each in found if env in (each.environments or ENVS) for name in each.companies}
        assert named == {company for company in COMPANIES if old[company] != new[company]}
        differing |= {company for company in old if old[company] != new[company]}
    assert set(diff.companies) == differing - {None}
    assert diff.changes_values or not differing
