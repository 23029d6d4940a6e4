import pytest

from helpers.plans import BASE, SETTINGS, base_with, many_companies, with_overlay, with_plans
from helpers.two_customers import changes, edit, every_rendering, place
from profile_compiler.project import edits

SETTINGS_FILE, BASE_FILE = "profile-compiler.yaml", "profiles/support/base.yaml"
AGENT_FILE, GLOBEX = "profiles/support/_agent.yaml", "profiles/support/companies/globex/default.yaml"
NOBODY = "Nobody's values change."


@pytest.fixture
def team(repo):
    with_plans(repo).commit("Start")
    return repo


def reached(repo):
    return [(change["summary"], change["companies"]) for change in changes(repo)]


def test_a_plans_overlay_reaches_the_companies_on_that_plan(team):
    edit(team, BASE_FILE, "model: large", "model: huge")
    assert reached(team) == [('overlay enterprise, params.model: "large" → "huge"', ["acme"])]
    assert "changes values for 1 company: `acme`" in team.ok("diff", "HEAD", "--format", "markdown")


def test_a_base_value_misses_those_whose_plan_or_own_file_replaces_it(team):
    team.write({GLOBEX: "default: true\nextends: base\nparams: {model: own}\n"}).commit()
    team.write({BASE_FILE: BASE.replace("model: large", "model: huge") + "params: {model: medium}\n"})
    assert [companies for _, companies in reached(team)] == [["initech"], ["acme"]]


def test_a_move_to_another_plan_is_told_value_by_value(team):
    edit(team, SETTINGS_FILE, "{plan: starter}", "{plan: enterprise}")
    assert reached(team) == [
        ('company globex, labels.plan: "starter" → "enterprise"', ["globex"]),
        ('model: "small" → "large"', ["globex"]),
        ("tools: 1 item added", ["globex"]),
    ]
    assert {place(change) for change in changes(team)} == {f"{SETTINGS_FILE}:4"}


def test_a_move_names_the_experiment_that_the_company_enters(team):
    variants = {"warm": {"share": 50, "params": {"tone": "warm"}}}
    team.write(base_with(experiments={"voice": {"for": {"labels": {"plan": "pro"}}, "variants": variants}}))
    team.commit()
    edit(team, SETTINGS_FILE, "{plan: starter}", "{plan: pro}")
    assert reached(team)[1:] == [('tone, in experiment voice (warm): "plain" → "warm"', ["globex"])]


def test_a_label_that_nothing_aims_at_changes_nobodys_values(team):
    edit(team, SETTINGS_FILE, "region: us", "region: eu")
    assert reached(team) == [('company initech, labels.region: "us" → "eu"', [])]
    assert NOBODY in team.ok("diff", "HEAD")


def test_a_new_customer_is_told_what_its_plan_gives(team):
    edit(team, SETTINGS_FILE, "segments:", "  hooli: {labels: {plan: enterprise}}\nsegments:")
    assert reached(team)[:2] == [
        ("company hooli is added", ["hooli"]),
        ('model: "small" → "large"', ["hooli"]),
    ]


def test_a_wider_rollout_says_who_is_newly_in(repo):
    def large():
        profiles = repo.load("support")
        return {name for name in companies if profiles.resolve(company=name).data["model"] == "large"}

    companies = many_companies(40)
    with_plans(repo, {SETTINGS_FILE: {"companies": companies}, ".gitignore": "dist"})
    repo.write(with_overlay(share=25, unit="company")).commit()
    before = large()
    repo.write(with_overlay(share=50, unit="company"))
    (change,) = changes(repo)
    assert change["summary"] == "overlay o, share: 25 → 50"
    assert change["companies"] == change["joined"] == sorted(large() - before) != []
    assert f"newly in, {len(change['joined'])} companies: " in repo.ok("diff", "HEAD")


def test_a_changed_segment_says_who_comes_and_goes(team):
    edit(team, SETTINGS_FILE, "[acme, initech]", "[acme, 7002]")
    segment, overlay = changes(team)
    assert (segment["kind"], segment["companies"]) == ("segment", ["globex", "initech"])
    assert (overlay["joined"], overlay["left"], overlay["environments"]) == (
        ["globex"],
        ["initech"],
        ["prod"],
    )


@pytest.mark.parametrize("terms", [{}, {"share": 100, "unit": "company"}, {"starts": "2020-01-01"}])
def test_to_fold_a_finished_rollout_changes_nobodys_values(team, terms):
    team.write(with_overlay(**terms) | {GLOBEX: "default: true\nextends: base\n"}).commit()
    team.write(base_with(params={"model": "large"}))
    assert all(NOBODY in team.ok("diff", "HEAD", "--format", form) for form in ("text", "markdown"))
    (agent,) = team.json("diff", "HEAD")["agents"]
    assert (agent["changes_values"], agent["companies"]) == (False, [])


@pytest.mark.parametrize(
    "terms",
    [
        {"share": 99, "unit": "company"},
        {"for": {"company": ["acme", "globex", "initech"]}},
        {"for": {"not": {"user": "ann"}}},
        {"expires": "2090-01-01"},
        {"when": "true"},
    ],
)
def test_to_fold_an_unfinished_one_does(team, terms):
    team.write(with_overlay(**terms)).commit()
    team.write(base_with(params={"model": "large"}))
    assert NOBODY not in team.ok("diff", "HEAD")


def test_to_replace_a_customers_file_by_its_label_changes_nobodys_values(team):
    team.write({GLOBEX: "default: true\nextends: base\nparams: {model: large}\nappend: {tools: [sql]}\n"})
    team.commit()
    team.write({GLOBEX: None, SETTINGS_FILE: SETTINGS.replace("starter", "enterprise")})
    assert NOBODY in team.ok("diff", "HEAD")
    assert [change["details"] for change in changes(team, kind="default")] == [[]]


def test_an_agents_own_overlay_reaches_those_who_set_the_value_too(team):
    team.write({"profiles/support/root.yaml": "abstract: true\n"})
    team.write({GLOBEX: "default: true\nextends: root\nparams: {model: own}\n"}).commit()
    team.write({AGENT_FILE: "overlays:\n  outage: {params: {model: spare}}\n"})
    (change,) = changes(team)
    assert (change["summary"], place(change)) == ("overlay outage is added", f"{AGENT_FILE}:2")
    assert change["companies"] == ["acme", "globex", "initech"]


def test_a_profile_that_must_be_asked_for_names_only_those_that_a_layer_aims_at(team):
    other = "params: {tone: a}\noverlays: {o: {for: {company: acme}, params: {prompt: a}}}\n"
    team.write({"profiles/support/other.yaml": other}).commit()
    team.write({"profiles/support/other.yaml": other.replace(": a}", ": b}")})
    assert [companies for _, companies in reached(team)] == [[], ["acme"]]
    assert NOBODY not in team.ok("diff", "HEAD")


def test_a_company_whose_profile_is_not_compiled_is_not_taken_to_have_none(team, monkeypatch):
    monkeypatch.setattr(edits, "SMALL", 0)
    team.write({GLOBEX: "default: true\n"}).commit()
    team.write({BASE_FILE: BASE + "params: {tone: warm}\n"})
    assert reached(team) == [('tone: "plain" → "warm"', ["acme", "initech"])]


def test_what_a_move_brings_is_hidden_if_it_may_be_a_secret(team):
    edit(team, BASE_FILE, "tools: [sql]", "tools: [{password: CANARY}]")
    team.commit()
    edit(team, SETTINGS_FILE, "{plan: starter}", "{plan: enterprise}")
    text = every_rendering(team, "diff", "HEAD")
    assert "tools: 1 item added" in text and "CANARY" not in text


def test_a_finished_rollout_is_one_change_at_its_share(team):
    overlay = "default: true\noverlays:\n  o:\n    params: {model: large}\n    unit: company\n    share: 25\n"
    team.write({BASE_FILE: overlay}).commit()
    edit(team, BASE_FILE, "25", "100")
    (change,) = changes(team)
    assert change["summary"] == "overlay o, share: 25 → 100"
    assert change["cause"] == {"file": BASE_FILE, "line": 6, "removed": False}


@pytest.mark.parametrize(
    ("old", "new", "is_gone"),
    [
        ("for: {env: dev}", "for: {env: [dev, prod]}", False),
        ("for: {env: dev}", "", True),
        ("", "for: {env: dev}", False),
    ],
)
def test_an_overlay_enters_or_leaves_an_environment_at_its_for(team, old, new, is_gone):
    overlay = "default: true\noverlays:\n  o:\n    params: {model: large}\n    "
    team.write({BASE_FILE: overlay + old}).commit()
    (change,) = changes(team.write({BASE_FILE: overlay + new}))
    assert change["environments"] == ["prod"]
    assert change["cause"] == {"file": BASE_FILE, "line": 5, "removed": is_gone}


def test_a_new_overlays_prompt_is_shown_by_the_lines_that_differ(team):
    own = {"prompt": "Greet.\nAnswer.\nSign."}
    team.write(base_with(params=own)).commit()
    team.write(base_with(params=own, overlays={"o": {"params": {"prompt": "Greet.\nAsk.\nSign."}}}))
    assert changes(team)[0]["details"][1:] == ["- Answer.", "+ Ask."]
    team.commit()
    assert changes(team.write(base_with(params=own)))[0]["details"][1:] == ["- Ask.", "+ Answer."]
