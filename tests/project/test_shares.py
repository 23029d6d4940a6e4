"""However many cores share an agent, its bundles and diagnostics are the same."""

import os
from collections import Counter
from random import Random

import pytest

from helpers.in_memory import project_of
from profile_compiler.project import compilation, shares, workers
from profile_compiler.project.compilation import compile_all

COMPANIES = [f"c{number}" for number in range(8)]
LONG = ["one " * 60, "two " * 60, "three " * 60]
TEXT, MAP = {"type": "string"}, {"type": "object"}
SCHEMA = {
    "properties": {
        **dict.fromkeys(("tone", "url", "region", "greeting"), TEXT),
        **dict.fromkeys(("words", "account"), MAP),
        "size": {"type": "number"},
        "tools": {"type": "array"},
    }
}


def some(chance, parts):
    return {key: value for key, (odds, value) in parts.items() if chance.random() < odds}


def own_profile(chance, company, rare):
    params = {
        "tone": (0.4, chance.choice(LONG)),
        "size": (0.4, chance.choice([1, 2.0, 2.5])),
        "words": (0.4, {"z": chance.choice(LONG), "a": company}),
        "tools": (0.2, ["search"]),
    }
    parts = {
        "extends": (0.9, chance.choice(["base", "base", "main"])),
        "params": (1, some(chance, params) | some(chance, {"size": (rare, "big")})),
        "environments": (0.2, {"prod": {"params": {"greeting": company}}}),
        "overlays": (0.2, {"sms": {"when": "context.sms", "params": {"tone": chance.choice(LONG)}}}),
        "integrations": (0.3, {"account": {"integration": "crm", "field": "account"}}),
        "computed": (0.1, {"region": "params.size > 1.0 ? 'EU' : 'NA'"}),
        "active": (0.1, False),
    }
    seldom = {
        "overlays": (rare * 3, {"gold": {"for": {"labels": {"plan": "gold"}}, "append": {"tools": ["x"]}}}),
        "extends": (rare, chance.choice(["bsae", "companies/c7/main"])),
    }
    return some(chance, parts) | some(chance, seldom)


def sources(chance):
    rare = chance.choice([0, 0.03, 0.1])
    listed = {name: {"labels": {"plan": "gold"}, "active": name != "c3"} for name in COMPANIES}
    settings = {"loaders": (0.4, {"format": 2}), "key_order": (0.3, "written"), "companies": (0.7, listed)}
    base = {"size": 1, "words": {f"word{n}": LONG[0][:40] for n in range(9)}}
    files = {
        "profile-compiler.yaml": {"environments": ["dev", "prod"], **some(chance, settings)},
        "schemas/bot.schema.json": SCHEMA,
        "profiles/bot/base.yaml": {"abstract": True, "params": base},
        "profiles/bot/main.yaml": {
            "extends": "base",
            "integrations": {"url": {"integration": "crm", "field": "url"}},
        },
    }
    for company in COMPANIES:
        record = {"fields": {"url": company, "account": {"z": 1, "a": company}}}
        files[f"profiles/_integrations/companies/{company}/crm.yaml"] = record
        for name in ("main", "other"):
            files[f"profiles/bot/companies/{company}/{name}.yaml"] = own_profile(chance, company, rare)
    extras = {
        "profiles/bot/_agent.yaml": (0.3, {"overlays": {"off": {"remove": {"tools": ["search"]}}}}),
        "profiles/bot/far.yaml": (
            0.3,
            {"company": "c6", **some(chance, {"extends": (0.3, "companies/c6/main")})},
        ),
        "profiles/bot/companies/c5/main.test.yaml": (rare * 3, [{"name": "empty", "expect": {}}]),
    }
    return files | some(chance, extras)


@pytest.fixture
def on_cores(monkeypatch):
    def compiled(files, cores):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
        project = project_of(files)
        result = compile_all(project, bundle_envs=project.environments)
        return result.diagnostics, [(each.profile_count, each.bundles) for each in result.agents]

    monkeypatch.setattr(workers, "_FILES_WORTH_A_POOL", 1)
    monkeypatch.setattr(shares, "_SMALLEST", 1)
    return compiled


def test_shares_give_the_bytes_and_diagnostics_of_the_whole(on_cores, monkeypatch):
    outcomes, joined = Counter(), compilation.bundle_of

    def counting(*given):
        outcomes[f"format {given[-1][0].uses.format} from {min(len(given[-1]), 2)}"] += 1
        return joined(*given)

    for seed in range(40):
        files = sources(Random(seed))
        expected = on_cores(files, 1)
        with monkeypatch.context() as patch:
            patch.setattr(compilation, "bundle_of", counting)
            assert on_cores(files, 2 + seed % 2) == expected, seed
        outcomes.update(each.code for each in expected[0])
    wanted = {"format 1 from 2", "format 2 from 2", "format 2 from 1", "invalid-value", "unknown-parent"}
    assert wanted <= outcomes.keys()


@pytest.mark.parametrize("has_it", [(), ("c0",), ("c7",)])
def test_what_an_agents_overlay_removes_need_only_be_in_one_share(on_cores, has_it):
    files = {
        "schemas/bot.schema.json": SCHEMA,
        "profiles/bot/_agent.yaml": {"overlays": {"off": {"remove": {"tools": ["search"]}}}},
    }
    for name in COMPANIES:
        files[f"profiles/bot/companies/{name}/p.yaml"] = {"params": {"tools": ["search"] * (name in has_it)}}
    assert [each.code for each in on_cores(files, 2)[0]] == ([] if has_it else ["nothing-to-unset"])


@pytest.mark.parametrize("seed", range(6))
def test_each_companys_default_file_is_in_one_share(on_cores, seed):
    chance = Random(seed)
    files = {
        "schemas/bot.schema.json": SCHEMA,
        "profiles/bot/main.yaml": {"default": True, "params": {"size": 1}},
    }
    for name in COMPANIES:
        section = {"params": {"tone": chance.choice(LONG), "size": "big" if seed == 0 else 2}}
        files[f"profiles/_shared/companies/{name}/main.yaml"] = {"default": True, "agents": {"bot": section}}
        own = chance.choice([None, None, {}, {"default": True}])
        files |= {} if own is None else {f"profiles/bot/companies/{name}/main.yaml": own}
    files["profiles/bot/far.yaml"] = {
        "company": "c6",
        "default": "profiles/bot/companies/c6/main.yaml" not in files,
    }
    diagnostics, [(count, bundles)] = expected = on_cores(files, 1)
    assert count >= 9 and bool(bundles) == bool(seed)
    assert on_cores(files, 3) == expected
