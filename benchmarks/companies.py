"""One agent that has a default profile for each of many companies."""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks.fleet import PARAMETERS, SCHEMA, as_yaml, base_values, own_values, shared_values

AGENT = "support"
ENVIRONMENTS = ["dev", "staging", "prod"]
_OVERLAYS = {
    "holiday": {"starts": "2100-12-01", "expires": "2100-12-26", "params": {"tone": "playful"}},
    "sms": {"when": 'context.channel == "sms"', "params": {"maxTokens": 160}},
    "trial": {"when": 'context.plan == "trial"', "params": {"model": "small", "limits": {"burst": 1}}},
}


def names(count: int) -> list[str]:
    return [f"company{number:05}" for number in range(count)]


def plain_files(count: int) -> Iterator[tuple[str, str]]:
    yield f"schemas/{AGENT}.schema.json", json.dumps(SCHEMA)
    base = {"abstract": True, "params": shared_values() | base_values(AGENT)}
    yield f"profiles/{AGENT}/base.yaml", as_yaml(base)
    for name in names(count):
        profile = {"default": True, "extends": "base", "params": own_values(AGENT, name)}
        yield f"profiles/{AGENT}/companies/{name}/default.yaml", as_yaml(profile)


def overlaid_files(count: int, overlay_count: int) -> Iterator[tuple[str, str]]:
    """Every overlay sets a value that each company overrides, so no two companies share their overlays."""
    yield from plain_files(count)
    values = {"tone": "playful", "retries": 1}
    overlays = {
        f"plan{n}": {"when": f"context.plan == {n}", "params": dict(values)} for n in range(overlay_count)
    }
    base = {"abstract": True, "params": shared_values() | base_values(AGENT), "overlays": overlays}
    yield f"profiles/{AGENT}/base.yaml", as_yaml(base)


def prompted_files(count: int, prompt: str) -> Iterator[tuple[str, str]]:
    """All inherit one template, from a file."""
    yield from plain_files(count)
    template = {"prompt": {"type": "string", "x-template": "jinja"}}
    yield f"schemas/{AGENT}.schema.json", json.dumps(SCHEMA | {"properties": PARAMETERS | template})
    base = {"abstract": True, "params": shared_values() | base_values(AGENT), "files": {"prompt": "a.md"}}
    yield f"profiles/{AGENT}/base.yaml", as_yaml(base)
    yield f"profiles/{AGENT}/a.md", prompt


def full_files(count: int, ciphertext: str) -> Iterator[tuple[str, str]]:
    """With three environments, three overlays and a secrets file each. A later file replaces an earlier."""
    yield from plain_files(count)
    yield "profile-compiler.yaml", as_yaml({"environments": ENVIRONMENTS})
    secret = {"apiKey": {"type": "string", "x-secret": True}}
    yield f"schemas/{AGENT}.schema.json", json.dumps(SCHEMA | {"properties": PARAMETERS | secret})
    base = {
        "abstract": True,
        "params": shared_values() | base_values(AGENT),
        "environments": {env: {"params": {"team": f"{env} team"}} for env in ENVIRONMENTS},
        "overlays": _OVERLAYS,
    }
    yield f"profiles/{AGENT}/base.yaml", as_yaml(base)
    for name in names(count):
        yield f"profiles/{AGENT}/companies/{name}/default.sops.yaml", ciphertext


def adjusted_files(count: int, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Three environments, a 4 KB prompt, 20 overlays, and an 80-key map in which each company sets a key."""
    listed: dict[str, Any] = {name: {} for name in names(count)}
    yield "profile-compiler.yaml", as_yaml({"environments": ENVIRONMENTS, **settings, "companies": listed})
    more = {
        "prompt": {"type": "string"},
        "phrases": {"type": "object", "additionalProperties": {"type": "string"}},
    }
    yield f"schemas/{AGENT}.schema.json", json.dumps(SCHEMA | {"properties": PARAMETERS | more})
    yield f"profiles/{AGENT}/base.yaml", as_yaml(_adjusted_base())
    for number, name in enumerate(listed):
        own = {"retries": 1, "phrases": {f"phrase{number % 80:02}": f"As {name} says it."}}
        profile = {"default": True, "extends": "base", "params": own}
        yield f"profiles/{AGENT}/companies/{name}/default.yaml", as_yaml(profile)


def _adjusted_base() -> dict[str, Any]:
    phrases = {f"phrase{n:02}": f"What the agent says in situation {n:02}, by default." for n in range(80)}
    texts = {"prompt": "Answer briefly, and in the customer's own language. " * 80, "phrases": phrases}
    return {
        "abstract": True,
        "params": shared_values() | base_values(AGENT) | texts,
        "environments": {env: {"params": {"team": f"{env} team"}} for env in ENVIRONMENTS},
        "overlays": {
            f"plan{n}": {"when": f"context.plan == {n}", "params": {"maxTokens": 100 + n}} for n in range(20)
        },
    }
