"""The companies that a diff names are those to which the real loader serves something else."""

from random import Random

import pytest

from helpers.in_memory import project_of
from helpers.random_teams import COMPANIES, ENVS, edited, files, served, valid_team, values
from profile_compiler.diff import compare
from profile_compiler.project import edits


def named_and_differing(old_team, new_team):
    """For each environment."""
    before, after = project_of(files(old_team)), project_of(files(new_team))
    diff, outcomes = compare(before, after), []
    found = [change for agent in diff.agents for change in agent.changes]
    for env in ENVS:
        old, new = served(before, env), served(after, env)
        named = {name for each in found if env in (each.environments or ENVS) for name in each.companies}
        differing = {company for company in COMPANIES if old[company] != new[company]}
        assert diff.changes_values or old == new
        outcomes.append((named, differing))
    assert set(diff.companies) == set().union(*(named for named, _ in outcomes))
    return outcomes


@pytest.mark.parametrize("seed", range(100))
def test_it_names_just_the_companies_whose_runs_differ(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(edits, "SMALL", 0)  # As in a large agent, only what the edit reaches is compiled.
    old = valid_team(random := Random(seed))
    for named, differing in named_and_differing(old, edited(random, old)):
        assert named == differing


@pytest.mark.parametrize("seed", range(20))
def test_under_a_when_it_names_at_least_those(seed):
    old = valid_team(random := Random(seed))
    when = random.choice(["context.beta", "company == 'c1'", "user == 'ann' && company != 'c2'"])
    old["overlays"]["w"] = {"when": when, **values(random)}
    for named, differing in named_and_differing(old, edited(random, old)):
        assert named >= differing
