"""A small random team with customers on plans, random edits to it, and what the real loader serves it."""

import json
from copy import deepcopy
from itertools import product

from helpers.in_memory import errors_of, project_of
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
            [{"env": "dev"}, {"segment": "early"}],
            {"not": {"segment": "early"}, "context": {"beta": False}},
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


def shared_file(random):
    section = values(random) | {"overlays": {random.choice("ps"): overlay(random)}}
    return values(random) | {"overlays": {"s": overlay(random)}, "agents": {"bot": section}}


def shared_default(random):
    plan = {"for": {"labels": {"plan": random.choice(PLANS)}}, **values(random)}
    section = random.choice([{}, values(random), {"default": False}, {"overlays": {"o": plan}}])
    return {"default": True, **values(random), "agents": {"bot": section}}


def segment(random):
    by_label = {"labels": {"plan": random.choice(PLANS)}}
    listed = {"company": random.sample(COMPANIES, random.randint(1, 3))}
    return random.choice([listed, listed, by_label, [listed, by_label]])


def policy(random):
    return {"for": segment(random), "rules": {"model": {"enum": [*"abc", random.choice("de")]}}}


def team(random):
    return {
        "companies": {name: {"labels": {"plan": random.choice(PLANS)}} for name in COMPANIES},
        "segments": {"early": segment(random)},
        "policies": {"p": policy(random)} if random.random() < 0.4 else {},
        "shared": shared_file(random) if random.random() < 0.4 else {},
        "everywhere": {name: shared_default(random) for name in random.sample(COMPANIES, 2)},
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
            ("segments", "early", segment(random)),
            ("policies", "p", random.choice([policy(random), None])),
            ("shared", *random.choice(list(shared_file(random).items()))),
            ("everywhere", company, shared_default(random)),
            ("everywhere", random.choice(list(team["everywhere"]) or COMPANIES), None),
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
    settings = {key: team[key] for key in ("companies", "segments", "policies")}
    return {
        "profile-compiler.yaml": {"environments": ENVS, **settings},
        "profiles/_shared/plans.yaml": team["shared"],
        **{f"profiles/_shared/companies/{name}/default.yaml": it for name, it in team["everywhere"].items()},
        "schemas/bot.schema.json": SCHEMA,
        "profiles/bot/base.yaml": {"extends": "_shared/plans", **base},
        "profiles/bot/_agent.yaml": {"overlays": team["last"], "context": {"beta": {"type": "boolean"}}},
        **{f"profiles/bot/companies/{name}/default.yaml": own for name, own in team["own"].items()},
    }


def served(project, env):
    loader = preview_loader(project, "bot", env)
    return {
        company: json.dumps([loader.resolve(company=company, **run).data for run in RUNS], sort_keys=True)
        for company in (*COMPANIES, None)
    }


def is_valid(team):
    return not errors_of(project_of(files(team)))


def valid_team(random):
    return next(filter(is_valid, iter(lambda: team(random), None)))


def edited(random, team):
    """A valid team, after one edit or a few."""
    while True:
        new = deepcopy(team)
        for _ in range(random.choice([1, 1, 2, 3])):
            edit(random, new)
        if is_valid(new):
            return new
