"""Companies that have one shared file for all agents, against a default profile in each agent."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import companies
from benchmarks.fleet import SCHEMA, as_yaml, base_values, own_values, shared_values, write
from benchmarks.processes import require
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio

AGENTS = ("support", "sales", "reports")


def _agents() -> Iterator[tuple[str, str]]:
    for agent in AGENTS:
        yield f"schemas/{agent}.schema.json", json.dumps(SCHEMA)
        base = {"default": True, "params": shared_values() | base_values(agent)}
        yield f"profiles/{agent}/base.yaml", as_yaml(base)


def _one_each(count: int) -> Iterator[tuple[str, str]]:
    for name in companies.names(count):
        sections = {agent: {"params": own_values(agent, name)} for agent in AGENTS}
        yield (
            f"profiles/_shared/companies/{name}/default.yaml",
            as_yaml({"default": True, "agents": sections}),
        )


def _one_per_agent(count: int) -> Iterator[tuple[str, str]]:
    for name in companies.names(count):
        for agent in AGENTS:
            profile = {"default": True, "extends": "base", "params": own_values(agent, name)}
            yield f"profiles/{agent}/companies/{name}/default.yaml", as_yaml(profile)


def _bundles(root: Path) -> list[bytes]:
    return [(root / "dist" / f"{agent}.json").read_bytes() for agent in AGENTS]


def rows(setting: Setting) -> Iterator[Row]:
    count = setting.size.companies // len(AGENTS)
    roots = [
        write(setting.scratch / name, [*_agents(), *files(count)])
        for name, files in (("one-each", _one_each), ("one-per-agent", _one_per_agent))
    ]
    builds = list(map(setting.build, roots))
    for build in builds:
        build.run()
    require(_bundles(roots[0]) == _bundles(roots[1]), "the two layouts gave different bundles")
    ours, theirs = setting.race(*builds, rounds=0.6)
    yield ratio(
        f"`build` of {count:,} companies in {len(AGENTS)} agents: one file each ÷ one for each agent",
        ours,
        theirs,
        must=1,
    )
