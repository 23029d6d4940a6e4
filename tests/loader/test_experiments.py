import asyncio
import json
from collections import Counter
from math import sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.bundles import ACME_ID, load_agent, load_default
from profile_loader._optional.shares import assign

NAMES = st.text(min_size=1, max_size=8).filter(lambda name: name != "control")
SHARES = st.dictionaries(NAMES, st.integers(0, 25) | st.floats(0.1, 25), min_size=1, max_size=4)
UNITS = [f"u-{number}" for number in range(2000)]
TRIAL = {"experiments": {"trial": {"playful": {"share": 50, "params": {"tone": "playful"}}}}}


def is_near(count, chance):
    """Within five standard deviations, and a little more for rare arms."""
    return abs(count - len(UNITS) * chance) <= 5 * sqrt(len(UNITS) * chance * (1 - chance)) + 2


@settings(max_examples=15)
@given(NAMES, SHARES)
def test_each_variant_gets_its_share(name, shares):
    counts = Counter(assign(name, shares, unit) for unit in UNITS)
    for arm, share in (shares | {"control": max(0, 100 - sum(shares.values()))}).items():
        assert is_near(counts[arm], share / 100) if share else counts[arm] == 0


@settings(max_examples=25)
@given(st.lists(NAMES, min_size=2, max_size=2, unique=True))
def test_experiments_are_independent(names):
    pairs = Counter(tuple(assign(name, {"on": 50}, unit) for name in names) for unit in UNITS)
    assert len(pairs) == 4 and all(is_near(count, 0.25) for count in pairs.values())


@given(NAMES, SHARES, st.randoms(use_true_random=False), st.text())
def test_the_order_of_variants_does_not_matter(name, shares, random, unit):
    shuffled = dict(random.sample(list(shares.items()), len(shares)))
    assert assign(name, shuffled, unit) == assign(name, shares, unit)


@settings(max_examples=40)
@given(NAMES, SHARES, st.floats(0, 1))
def test_nobody_leaves_a_variant_that_alone_grows(name, shares, part):
    variant = next(iter(shares))
    grown = shares | {variant: shares[variant] + part * (100 - sum(shares.values()))}
    members = [unit for unit in UNITS[:400] if assign(name, shares, unit) == variant]
    assert all(assign(name, grown, unit) == variant for unit in members)


def test_a_run_gets_its_variants_params(repo):
    profiles = load_default(repo, {"params": {"tone": "calm"}, **TRIAL})
    runs = [profiles.resolve(user=unit) for unit in UNITS[:50]]
    seen = {(run.record["experiments"]["trial"], run.data["tone"]) for run in runs}
    assert seen == {("playful", "playful"), ("control", "calm")}
    assert profiles.resolve().record["experiments"] == {}


def test_the_unit_is_the_one_given_else_the_user_else_the_company(repo):
    profiles = load_default(repo, TRIAL, settings={"companies": {"acme": {"id": ACME_ID}}})

    def variant(**caller):
        return profiles.resolve(**caller).record["experiments"]["trial"]

    for unit in UNITS[:20]:
        expected = assign("trial", {"playful": 50}, unit)
        assert variant(unit=unit, user="u", company="acme") == variant(user=unit, company="acme") == expected
        assert variant(company=unit) == variant(parent=profiles.resolve(unit=unit, user="u")) == expected
    assert variant(company=ACME_ID) == variant(unit="acme")


TWO_THINGS = {"a": {"share": 30, "params": {"tone": "a"}}, "b": {"share": 30, "params": {"rules": {"x": 1}}}}


def arms(profiles, profile=None, **arguments):
    runs = (profiles.resolve(profile, user=unit, **arguments) for unit in UNITS[:40])
    return {run.record["experiments"].get("trial") for run in runs}


def test_a_run_takes_no_part_when_its_data_replaces_all_that_is_varied(repo):
    profiles = load_default(repo, {"experiments": {"trial": TWO_THINGS}})
    both, every_arm = {"tone": "own", "rules": {}}, {"a", "b", "control"}
    assert arms(profiles, data=both) == {None}
    assert arms(profiles, parent=profiles.resolve(data=both)) == {None}
    assert asyncio.run(profiles.aresolve(user="u-1", data=both)).record["experiments"] == {}
    assert arms(profiles, data={"tone": "own"}) == every_arm
    assert arms(profiles, data=both, prefer="profile") == every_arm
    said = repo.ok("resolve", "bot", "--user", "u-1", "--data", json.dumps(both))
    assert "all that it varies is replaced" in said


@pytest.mark.parametrize(
    ("overlay", "data", "takes_part"),
    [
        ({"params": {"tone": "own", "rules": {"x": 2}}}, None, False),
        ({"params": {"tone": "own"}, "unset": ["rules"]}, None, False),
        ({"params": {"rules": {"x": 2}}}, {"tone": "own"}, False),
        ({"params": {"tone": "own", "rules": {"y": 2}}}, None, True),
        ({"params": {"tone": "own", "rules": {"x": 2}}, "starts": "2098-01-01"}, None, True),
    ],
)
def test_a_later_overlay_replaces_too(repo, overlay, data, takes_part):
    base = {"params": {"rules": {"x": 0}}, "experiments": {"trial": TWO_THINGS}}
    profiles = load_agent(repo, {"base": base, "child": {"extends": "base", "overlays": {"o": overlay}}})
    assert arms(profiles, "child", data=data) == ({"a", "b", "control"} if takes_part else {None})


def test_a_parent_in_the_same_arm_replaces_nothing(repo):
    profiles = load_default(repo, {"params": {"tone": "calm"}, **TRIAL})
    for parent in (profiles.resolve(user=unit) for unit in UNITS[:10]):
        assert profiles.resolve(parent=parent).record["experiments"] == parent.record["experiments"] != {}
        assert profiles.resolve(parent=parent, data={"tone": "own"}).record["experiments"] == {}
