from itertools import pairwise
from random import Random

import pytest

from helpers import random_teams
from helpers.in_memory import project_of
from helpers.plans import with_plans
from helpers.two_customers import edit

SETTINGS, GLOBEX = "profile-compiler.yaml", "companies/globex/default"


@pytest.fixture
def team(repo):
    with_plans(repo, {f"profiles/support/{GLOBEX}.yaml": "default: true\nextends: base\n"}).commit("Start")
    return repo


def story(repo, slug):
    commits = repo.json("log", "support", slug, "--env", "prod")["commits"]
    assert not any(commit["errors"] for commit in commits)
    return {commit["subject"]: [change["summary"] for change in commit["changes"]] for commit in commits}


def test_a_move_to_another_plan_is_in_the_history_of_that_company_alone(team):
    edit(team, SETTINGS, "{plan: starter}", "{plan: enterprise}")
    team.commit("Move")
    assert story(team, GLOBEX)["Move"] == [
        'company globex, labels.plan: "starter" → "enterprise"',
        'model: "small" → "large"',
        "tools: 1 item added",
    ]
    assert list(story(team, "base")) == ["Start"]


def test_a_segment_counts_and_the_version_is_the_bundles(team):
    edit(team, SETTINGS, "[acme, initech]", "[7001, 7002]")
    edit(team, "profiles/support/base.yaml", "{labels: {plan: enterprise}}", "{company: 7001}")
    team.commit("Widen")
    assert story(team, "base")["Widen"][1].endswith("[acme, initech] → company in [acme, globex]")
    newest = team.json("log", "support", "base", "--env", "prod")["commits"][0]
    assert newest["version"] == team.load("support", "prod").resolve().record["version"]


def test_the_agents_own_overlays_and_their_files_count(team):
    overlay = "overlays: {outage: {for: {company: initech}, files: {prompt: /prompts/sorry.md}}}"
    team.write({"profiles/support/_agent.yaml": overlay, "prompts/sorry.md": "Sorry"}).commit("Outage")
    team.write({"prompts/sorry.md": "So sorry"}).commit("Reword")
    told = story(team, GLOBEX)
    assert told["Outage"] == ["overlay outage is added"]
    assert told["Reword"] == ['overlay outage, params.prompt: "Sorry" → "So sorry"']


def test_a_policy_may_refer_to_a_schema_and_name_other_agents(team):
    policies = """policies:
  models: {rules: {model: {$ref: models.json}}}
  short: {agents: [digest], rules: {length: {maximum: 5}}}
"""
    team.write(
        {SETTINGS: team.read(SETTINGS) + policies, "schemas/models.json": {"enum": ["small", "large"]}}
    )
    team.write({"schemas/digest.schema.json": {"properties": {"length": {"default": 1}}}})
    team.write({"profiles/digest/base.yaml": "default: true\n"}).commit("Bind")
    assert not team.json("validate")["diagnostics"]
    team.write({f"profiles/support/{GLOBEX}.yaml": "extends: base\nparams: {model: huge}\n"}).commit("Escape")
    newest, *earlier = team.json("log", "support", GLOBEX, "--env", "prod")["commits"]
    assert [error["code"] for error in newest["errors"]] == ["rule-violation"]
    assert not any(commit["errors"] for commit in earlier)


def test_a_policy_is_in_the_history_of_the_profiles_that_it_binds(team):
    policy = "policies:\n  cheap: {for: {labels: {plan: PLAN}}, rules: {model: {enum: [small]}}}\n"
    settings = team.read(SETTINGS)
    team.write({SETTINGS: settings + policy.replace("PLAN", "pro")}).commit("Bind pro")
    team.write({SETTINGS: settings + policy.replace("PLAN", "[pro, starter]")}).commit("Bind starter")
    edit(team, SETTINGS, "[small]", "[small, tiny]")
    team.commit("Loosen")
    edit(team, SETTINGS, "{plan: starter}", "{plan: free}")
    team.commit("Move")
    told = story(team, GLOBEX)
    assert list(told) == ["Move", "Loosen", "Bind starter", "Start"]
    assert told["Move"][1] == "policy cheap no longer binds globex"
    assert list(story(team, "base")) == ["Loosen", "Bind starter", "Bind pro", "Start"]


def commit_versions(repo, random):
    """Random teams in which c0 always has its file for all agents, and none in the agent's folder."""
    versions = []
    while len(versions) < 8:
        team = random_teams.edited(random, versions[-1]) if versions else random_teams.valid_team(random)
        team["own"].pop("c0", None)
        team["everywhere"]["c0"] = {"default": True, "agents": {"bot": {"append": {"tools": ["own"]}}}}
        gone = dict.fromkeys(random_teams.files(versions[-1]) if versions else ())
        repo.write(gone | random_teams.files(team) | {"step.txt": str(len(versions))})
        repo.commit(str(len(versions)))
        versions.append(team)
    return [project_of(random_teams.files(team)) for team in versions]


@pytest.mark.parametrize("seed", range(4))
def test_every_commit_that_changes_a_companys_runs_is_in_its_history(repo, seed):
    projects = commit_versions(repo, Random(seed))
    commits = repo.json("log", "bot", "companies/c0/default", "--env", "prod")["commits"]
    assert not any(commit["errors"] for commit in commits)
    runs = pairwise(random_teams.served(project, "prod")["c0"] for project in projects)
    differing = {str(step) for step, (old, new) in enumerate(runs, 1) if old != new}
    named = {each["subject"] for each in commits if any(change["companies"] for change in each["changes"])}
    assert named - {"0"} == differing
    assert commits[0]["version"] == repo.load("bot", "prod").resolve(company="c0").record["version"]


def company_story(repo, *arguments):
    found = repo.json("log", "support", *arguments)
    changes = {
        each["subject"]: [change["summary"] for change in each["changes"]] for each in found["commits"]
    }
    return found["profile"], changes


def test_a_customer_without_a_file_has_a_history(team):
    edit(team, SETTINGS, "  acme:", "  hooli: {id: 7004, labels: {plan: pro}}\n  acme:")
    team.commit("Onboard")
    edit(team, SETTINGS, "{plan: starter}", "{plan: enterprise}")
    team.commit("Move another")
    edit(team, SETTINGS, "7004, labels: {plan: pro}", "7004, labels: {plan: enterprise}")
    team.commit("Move")
    profile, changes = company_story(team, "--company", "7004")
    assert (profile, list(changes)) == ("base", ["Move", "Onboard", "Start"])
    assert changes["Onboard"] == ["company hooli is added"]
    assert changes["Move"][:2] == [
        'company hooli, labels.plan: "pro" → "enterprise"',
        'model: "small" → "large"',
    ]
    assert company_story(team, "base", "--company", "hooli") == (profile, changes)


def test_without_a_profile_it_is_the_callers_default(team):
    assert company_story(team, "--company", "globex")[0] == GLOBEX
    assert company_story(team)[0] == "base"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--company", "glbex"], "did you mean `globex`?"),
        ([GLOBEX, "--company", "acme"], "not a profile that `acme` can get"),
    ],
)
def test_a_company_that_does_not_fit_is_refused(team, arguments, message):
    result = team.run("log", "support", *arguments)
    assert result.exit_code == 1 and message in result.output
