"""Aimed layers in the commands around the compiler."""

import pytest

from helpers.in_memory import project_of
from helpers.pages import WebClient
from helpers.plans import FILES, SETTINGS, base_with, with_overlay, with_plans
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.edits import SMALL, Edits

CASES = "profiles/support/plans.test.yaml"
TRIAL = {"tone": {"unit": "company", "variants": {"warm": {"share": 100, "params": {"tone": "warm"}}}}}
LAYERS = base_with(overlays={"o": {"for": {"segment": "early"}, "params": {"model": "m"}}}, experiments=TRIAL)


def case(company, **expect):
    return {CASES: [{"given": {"company": company} if company else {}, "expect": expect}]}


@pytest.mark.parametrize(
    ("company", "expect", "failure"),
    [
        ("acme", {"overlays": ["o"], "experiments": {"tone": "warm"}}, None),
        ("acme", {"overlays": "o"}, None),
        (None, {"overlays": {"o": False}, "experiments": {"tone": None}}, None),
        ("acme", {"overlays": []}, 'overlays: expected [], got ["o"]'),
        ("globex", {"overlays": {"o": True}}, "and the caller has `company = globex`"),
        ("acme", {"experiments": {"tone": "control"}}, "acme is in `warm`"),
        ("acme", {"experiments": {"tone": None}}, 'expected null, got "warm"'),
    ],
)
def test_a_case_says_which_layers_apply(repo, company, expect, failure):
    result = with_plans(repo, LAYERS | case(company, **expect)).run("test")
    assert result.exit_code == (1 if failure else 0)
    assert (failure or "Passed") in result.output


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"overlays": {"p": False}}, "has no overlay `p`"),
        ({"overlays": ["o", "p"]}, "has no overlay `p`"),
        ({"experiments": {"tune": None}}, "has no experiment `tune`"),
        ({"experiments": {"tone": "wram"}}, "did you mean `warm`"),
        ({"overlays": {"o": "yes"}}, "names to true or false"),
        ({"overlays": {}}, "expects nothing"),
    ],
)
def test_a_misspelt_layer_in_a_case_is_an_error(repo, expect, message):
    result = with_plans(repo, LAYERS | case("acme", **expect)).run("test")
    assert (result.exit_code, message in result.output, f"{CASES}:" in result.output) == (1, True, True)


@pytest.mark.parametrize(
    ("files", "key"),
    [
        (with_overlay(**{"for": {"user": "u"}}), "for"),
        (with_overlay(share=5), "share"),
        (base_with(experiments=TRIAL), "unit"),
        (base_with(experiments={"e": {"expires": "2099-01-01", "variants": {}}}), "expires"),
    ],
)
def test_an_old_loader_is_too_old_at_the_key(files, key):
    settings = {"profile-compiler.yaml": SETTINGS + "loaders: {format: 1}"}
    (found,) = compile_all(project_of(FILES | files | settings)).diagnostics
    assert (found.code, found.problem.place.path[-1]) == ("loader-too-old", key)


def test_explain_says_that_a_layer_is_for_another_environment(repo):
    verdicts = with_plans(repo).json("explain", "support", "base", "--env", "dev")["verdicts"]
    assert {each["name"]: each["why"] for each in verdicts}["new-prompt"] == "it is for nobody in dev"


def test_export_says_what_it_left_out(repo):
    output = with_plans(repo).run("export", "support").stderr
    assert [word for word in ("enterprise", "labels", "region", "early") if word not in output] == []


def test_an_edit_of_a_file_that_the_agents_overlay_names_reaches_every_profile():
    files = {f"profiles/support/p{number}.yaml": {} for number in range(SMALL)}
    files["profiles/support/_agent.yaml"] = {"overlays": {"last": {"files": {"prompt": "/prompts/p.json"}}}}
    before = project_of(FILES | files | {"prompts/p.json": '"text"'})
    found = Edits(before, before.after({"prompts/p.json": b"5"})).new_problems(["support"])
    assert {problem.code for problem in found} == {"invalid-value"}


def test_the_profiles_page_says_whom_a_layer_is_for(repo):
    last = {"profiles/support/_agent.yaml": {"overlays": {"last": {"share": 5, "params": {"model": "s"}}}}}
    text = WebClient(with_plans(repo, LAYERS | last)).get("profile", agent="support", slug="base").text
    assert [
        part for part in ("is acme or initech", "5% of users", "100% of customers") if part not in text
    ] == []
    assert "Always" not in text
