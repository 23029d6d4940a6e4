"""A check in batches finds what a check of everything does, and after an edit takes few steps again."""

import random
import time

import pytest

from helpers.pages import small_repository
from profile_compiler.compile.proof.prover import Prover
from profile_compiler.project import checking
from profile_compiler.project.census import Census, rollouts_of
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.layer_use import LayerUse
from profile_compiler.project.project import Project
from profile_compiler.sources.tree import WorkingTree
from profile_compiler.sources.yaml.edit import dump_yaml
from profile_compiler.ui.snapshot import Snapshot

PROPERTIES = {"size": {"type": "integer"}, "tone": {"type": "string"}}
NAMES = [f"c{number}" for number in range(12)]
POLICIES = {"small": {"for": {"labels": {"plan": "starter"}}, "rules": {"size": {"maximum": 10}}}}
OVERLAYS = {
    "large": {"for": {"labels": {"plan": "large"}}, "params": {"size": 50}},
    "warm": {"share": 50, "unit": "company", "params": {"tone": "warm"}},
}
OWN = [
    {},
    {"params": {"size": 5}},
    {"params": {"size": 20}},
    {"params": {"tone": "dry"}},
    {"overlays": {"mine": {"when": "company == 'c1'", "params": {"size": 2}}}},
    {"overlays": {"mine": {"for": {"labels": {"plan": "medium"}}, "params": {"size": 20}}}},
    {"name": "twin"},
    {"id": "base"},
]
ENTRIES = [{"labels": {"plan": plan}} for plan in ("starter", "large", "medium", "Large")] + [
    {"active": False},
    {"id": "17"},
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(checking, "_BATCH", 2)


def _entries():
    return {name: ENTRIES[number % 2] for number, name in enumerate(NAMES)}


def _settings(entries):
    return {"profile-compiler.yaml": dump_yaml({"companies": entries, "policies": POLICIES})}


def _own(name, more):
    profile = {"default": True, "extends": "base", **more}
    return {f"profiles/bot/companies/{name}/default.yaml": dump_yaml(profile)}


def _start(repo, overlays=OVERLAYS, agent=None):
    profiles = {"base": {"default": True, "extends": "_shared/all", "params": {"size": 1}}}
    small_repository(repo, PROPERTIES, profiles | ({"_agent": {"overlays": agent}} if agent else {}))
    files = _settings(_entries()) | {"profiles/_shared/all.yaml": dump_yaml({"overlays": overlays})}
    for name in NAMES:
        files |= _own(name, {})
    repo.write({path: content.decode() for path, content in files.items()})
    return Snapshot(Project(WorkingTree(repo.root)))


def _members(census, rollouts):
    return {each.layer.place: census.members(each) for each in rollouts}


def _assert_is_true(sources):
    """Gives the codes of its problems."""
    fresh, now = Project(sources.tree), time.time()
    census, uses = sources.census(None, now), {"bot": LayerUse.of(fresh.agent("bot"))}
    whole = Census(uses, Snapshot(fresh).census(None, now).reach, now)
    assert _members(census, sources.rollouts) == _members(whole, rollouts_of(uses))
    assert sources.diagnostics == compile_all(fresh).diagnostics
    return {each.code for each in sources.diagnostics}


@pytest.mark.parametrize("seed", range(3))
def test_problems_and_members_are_those_of_the_whole_after_any_edits(repo, seed):
    by_id = {"named": {"for": {"company": "17"}, "params": {"tone": "plain"}}}
    sources = _start(repo, OVERLAYS | (by_id if seed == 1 else {}), by_id if seed == 2 else None)
    chance, entries, codes = random.Random(seed), _entries() | {"other": {"id": "17"}}, set()
    sources = sources.after(_settings(entries))
    for _ in range(40):
        name = chance.choice(NAMES[:5])
        if chance.random() < 0.6:
            entries = {key: each for key, each in entries.items() if key != "other" or chance.random() < 0.9}
            entries[name] = chance.choice(ENTRIES)
            sources = sources.after(_settings(entries))
        else:
            sources = sources.after(_own(name, chance.choice(OWN)))
        codes |= _assert_is_true(sources)
    assert len(codes) >= 2


def test_a_change_of_one_entry_checks_that_company_and_what_everyone_shares(repo):
    sources = _start(repo).after(_own("c1", {"params": {"size": 20}}))
    assert (sum(sources.check()), sources.diagnostics) == (14, [])
    later = sources.after(_settings(_entries() | {"c1": ENTRIES[0]}))
    assert 3 <= sum(later.check()) <= 6
    assert [each.file for each in later.diagnostics] == ["profiles/bot/companies/c1/default.yaml"]


def test_a_profile_is_proven_in_one_batch_only(repo, monkeypatch):
    proven, prove = [], Prover.prove
    monkeypatch.setattr(Prover, "prove", lambda self, each: proven.append(each.slug) or prove(self, each))
    sources = _start(repo)
    assert {each.layer.name for each in sources.rollouts} == set(OVERLAYS)
    assert proven == []
    assert sources.diagnostics == []
    assert proven.count("base") == proven.count("companies/c0/default") > 0


def test_what_an_ancestor_lacks_too_is_reported_there(repo):
    schema = dump_yaml({"type": "object", "properties": PROPERTIES, "required": ["tone"]})
    sources = _start(repo).after({"schemas/bot.schema.json": None, "schemas/bot.schema.yaml": schema})
    assert _assert_is_true(sources) == {"missing-param"}
    assert {each.file for each in sources.diagnostics} == {"profiles/bot/base.yaml"}
