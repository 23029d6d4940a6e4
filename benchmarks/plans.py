"""One agent whose companies are on three plans, with targeted overlays, experiments and policies."""

import json
from collections.abc import Iterator
from random import Random

from benchmarks.companies import AGENT, names
from benchmarks.fleet import PARAMETERS, SCHEMA, Values, as_yaml, base_values, own_values, shared_values

PLANS = ["starter", "pro", "enterprise"]
OVERLAY_COUNT, EXPERIMENT_COUNT = 50, 5
POLICIES = {
    "burst": {"rules": {"limits.burst": {"maximum": 100}}},
    "starter": {"for": {"labels": {"plan": "starter"}}, "rules": {"retries": {"maximum": 10}}},
    "topics": {"for": {"not": {"labels": {"plan": "enterprise"}}}, "rules": {"topics": {"minItems": 1}}},
}


def _target(number: int, companies: list[str], random: Random) -> Values:
    plan = {"labels": {"plan": PLANS[number % 3]}}
    listed = {"company": random.sample(companies, min(len(companies), 20))}
    channel = {"context": {"channel": f"channel{number % 4}"}}
    return [{"for": plan}, {"for": listed}, {"for": plan | channel}, {"for": plan, "share": 25}][number % 4]


def _section(name: str, random: Random) -> Values:
    """It sets two parameters, or adds to a list."""
    values = shared_values() | base_values(name)
    if random.random() < 0.2:
        return {"append": {"topics": [name]}}
    return {"params": {key: values[key] for key in random.sample(list(PARAMETERS), 2)}}


def layers(companies: list[str]) -> Values:
    random = Random("layers")
    overlays = {
        f"overlay{n}": _target(n, companies, random) | _section(f"overlay{n}", random)
        for n in range(OVERLAY_COUNT)
    }
    experiments = {
        f"experiment{n}": {arm: {"share": 25, **_section(f"{arm}{n}", random)} for arm in ("a", "b")}
        for n in range(EXPERIMENT_COUNT)
    }
    return {"overlays": overlays, "experiments": experiments}


def files(count: int, *, has_layers: bool, has_own_files: bool) -> Iterator[tuple[str, str]]:
    companies = names(count)
    listed = {name: {"labels": {"plan": PLANS[n % 3]}} for n, name in enumerate(companies)}
    policies = f"policies: {json.dumps(POLICIES)}\n" if has_layers else ""
    yield "profile-compiler.yaml", as_yaml({"companies": listed}) + policies
    yield f"schemas/{AGENT}.schema.json", json.dumps(SCHEMA)
    base = {"default": True, "params": shared_values() | base_values(AGENT)}
    yield f"profiles/{AGENT}/base.yaml", as_yaml(base | (layers(companies) if has_layers else {}))
    for name in companies if has_own_files else ():
        profile = {"default": True, "extends": "base", "params": own_values(AGENT, name)}
        yield f"profiles/{AGENT}/companies/{name}/default.yaml", as_yaml(profile)
