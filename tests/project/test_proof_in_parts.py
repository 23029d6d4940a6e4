"""A part of a repository is proven as the whole is: a subset, a core's share, and what an edit reaches."""

import os
from random import Random

import pytest

from helpers.in_memory import project_of
from helpers.random_plans import COMPANIES, policy, repository, section
from profile_compiler.project import edits, shares, workers
from profile_compiler.project.compilation import compile_all

SEEDS = range(int(os.environ.get("PROOF_SEEDS", 20)))
SETTINGS = "profile-compiler.yaml"


def with_every_company(random):
    def own():
        aimed = {"for": {"labels": {random.choice(["plan", "plan", "tier"]): "big"}}, **section(random)}
        return {"extends": "base", **random.choice([section(random), {"overlays": {"own": aimed}}])}

    files = repository(random)
    files[SETTINGS]["companies"]["acme"]["labels"]["tier"] = "big"
    return files | {f"profiles/a/companies/{name}/{n}.yaml": own() for name in COMPANIES for n in "xy"}


def random_edit(random, files):
    settings, company = files[SETTINGS], random.choice(list(COMPANIES))
    entry = {"labels": {"plan": random.choice(["big", "small"])}, "active": random.random() < 0.8}
    path = random.choice([path for path in files if path.startswith("profiles/") and "_agent" not in path])
    choices = [
        {SETTINGS: settings | {"companies": settings["companies"] | {company: entry}}},
        {SETTINGS: settings | {"policies": {"new": policy(random)}}},
        {path: files[path] | section(random)},
        {"profiles/a/_agent.yaml": {"overlays": {"last": {"for": {"company": company}, **section(random)}}}},
    ]
    return random.choices(choices, [4, 1, 4, 1])[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_subset_has_the_problems_of_the_whole(seed):
    whole = project_of(with_every_company(Random(seed)))
    for slug, document in whole.index("a").documents.items():
        sides = whole, whole.subset("a", [document])
        told = [side.diagnose(p for p in side.agent("a").problems if p.profile == slug) for side in sides]
        assert told[1] == told[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_shares_have_the_diagnostics_of_the_whole(seed, monkeypatch):
    def on_cores(cores):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
        return compile_all(project_of(files)).diagnostics

    files = with_every_company(Random(seed))
    monkeypatch.setattr(workers, "_FILES_WORTH_A_POOL", 1)
    monkeypatch.setattr(shares, "_SMALLEST", 1)
    assert on_cores(3) == on_cores(1)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_an_edit_reaches_has_all_its_new_problems(seed, monkeypatch):
    def new_problems(small):
        monkeypatch.setattr(edits, "SMALL", small)
        found = edits.Edits(project_of(files), project_of(files | edit)).new_problems(["a"])
        return {each.identity for each in found}

    files = with_every_company(random := Random(seed))
    edit = random_edit(random, files)
    assert new_problems(1) == new_problems(1000)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_no_heir_is_judged_by_the_heirs_before_it(seed):
    def problems(heirs):
        found = project_of(files | heirs).agent("a").problems
        return {(each.profile, each.identity) for each in found}

    files = repository(random := Random(seed))
    paths = [f"profiles/a/companies/{random.choice(list(COMPANIES))}/h{n}.yaml" for n in range(12)]
    heirs = {path: {"extends": "base", **section(random), **section(random)} for path in paths}
    assert problems(heirs) == set().union(*(problems({path: heir}) for path, heir in heirs.items()))
