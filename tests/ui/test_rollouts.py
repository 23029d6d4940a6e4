"""The pages on overlays and experiments, through to what the loader serves."""

import pytest
import yaml

from helpers.pages import WebClient, files_of
from helpers.plans import SCHEMA, base_with, many_companies, with_plans

BASE = "profiles/support/base.yaml"
COMPANIES = many_companies(60)
SETTINGS = {"environments": ["dev", "prod"], "companies": COMPANIES}
PRO = [name for name, company in COMPANIES.items() if company["labels"]["plan"] == "pro"]
SHORT = """
default: true
experiments:
  tone:
    # Ann's idea.
    warm: {share: 10, params: {tone: warm}}  # so far
"""
WARM = {"params": {"tone": "warm"}}


@pytest.fixture
def team(repo):
    return with_plans(
        repo, {"profile-compiler.yaml": SETTINGS, BASE: "# Everyone's.\ndefault: true  # keep\n"}
    )


def visit(repo, page, name=None, kind="overlay", file=BASE, agent="support", **more):
    return WebClient(repo).get(page, agent=agent, file=file, kind=kind, name=name, **more)


def served(repo, agent="support", companies=COMPANIES):
    loaded = {env: repo.load(agent, env) for env in ("dev", "prod")}
    return {
        (env, name): each.resolve(company=name).data for env, each in loaded.items() for name in companies
    }


def warm_ones(repo, env="prod"):
    return {name for (where, name), data in served(repo).items() if where == env and data["tone"] == "warm"}


def members(page):
    return {each.text for holder in page.main.all(css_class="members") for each in holder.all("li")}


def written(repo, path=BASE):
    return yaml.safe_load(repo.read(path))


def end(repo, name, way, **where):
    return visit(repo, "rollout-end", name, **where).submit({"answer.detail-way": way})


def test_the_list_says_whom_what_share_which_dates_and_how_many(team):
    overlays = {
        "half": {"for": {"labels": {"plan": "pro"}, "env": "prod"}, "share": 50, "unit": "company", **WARM},
        "later": {"starts": "2099-01-01", "params": {"model": "large"}},
        "chat": {
            "for": {"context": {"channel": "chat"}, "not": {"company": "c0"}},
            "params": {"prompt": "v2"},
        },
    }
    team.write(
        base_with(overlays=overlays, experiments={"size": {"big": {"share": 20, "params": {"model": "big"}}}})
    )
    team.write(
        {"profiles/support/_agent.yaml": "overlays: {outage: {expires: 2020-01-01, params: {model: spare}}}"}
    )
    page, count = WebClient(team).get("rollouts", env="prod"), len(warm_ones(team))
    assert 0 < count < len(PRO)
    assert page.row("Half").endswith(
        f"environment is prod, and the plan is pro 50% of customers Any time {count}"
    )
    assert page.row("Later") == "Later Not started Support: Base Everyone All of them From 1 Jan 2099 0"
    assert page.row("Chat").endswith("the customer is not c0 All of them Any time 59 for some runs")
    assert page.row("Size").endswith("Everyone 20% of users get big Any time 60 for some runs")
    assert page.row("Outage").startswith("Outage Over Support: every profile")
    assert WebClient(team).get("rollouts", env="dev").row("Half").endswith("Any time 0")
    assert members(visit(team, "rollout", "half", env="prod")) == warm_ones(team)
    assert "Half" not in WebClient(team).get("rollouts", kind="experiment").text


def test_a_company_with_its_own_value_is_not_counted(team):
    team.write(base_with(overlays={"all": WARM}))
    team.write({"profiles/_shared/companies/c1/default.yaml": "{default: true, params: {tone: dry}}"})
    assert members(visit(team, "rollout", "all")) == warm_ones(team) == COMPANIES.keys() - {"c1"}


def test_a_rollout_is_started_widened_and_folded_in(team):
    typed = {
        "detail-name": "Warm tone",
        "detail-share": "25",
        "param-tone": "warm",
        "param-tools": '["search", "web"]',
    }
    review = visit(team, "rollout-add").submit(typed)
    page = review.submit(save=True)
    first = warm_ones(team)
    assert f"Values change for {len(first)} customers" in review.text and members(page) == first
    assert written(team)["overlays"] == {
        "warm-tone": {"share": 25, "unit": "company", **WARM, "append": {"tools": ["web"]}}
    }

    review = visit(team, "rollout-edit", "warm-tone").submit({"detail-share": "60"})
    review.submit(save=True)
    assert first < warm_ones(team) and f"Takes in {len(warm_ones(team) - first)} customers" in review.text

    visit(team, "rollout-edit", "warm-tone").save({"detail-share": "100"})
    before, review = served(team), end(team, "warm-tone", "fold")
    assert "Nobody's values change." in review.text
    assert "No rollouts yet" in review.submit(save=True).text
    assert served(team) == before
    assert team.read(BASE).startswith("# Everyone's.\ndefault: true  # keep\n")
    assert written(team) == {"default": True, **WARM, "append": {"tools": ["web"]}}


def test_an_audience_is_ticked_and_typed(team):
    typed = {"detail-name": "w", "detail-share": "100", "param-tone": "warm", "detail-expires": "2099-01-31"}
    whom = {
        "detail-for-labels-plan": ['"pro"'],
        "detail-for-not-company": "c1, c4",
        "detail-for-env": ['"prod"'],
    }
    visit(team, "rollout-add").save(typed | whom)
    assert (warm_ones(team), warm_ones(team, "dev")) == (set(PRO) - {"c1", "c4"}, set())
    visit(team, "rollout-edit", "w").save(dict.fromkeys(whom))
    assert warm_ones(team, "dev") == set(COMPANIES) and "for" not in written(team)["overlays"]["w"]


@pytest.mark.parametrize(
    "whom", [[{"company": "c1"}, {"user": "u"}], {"company": "c1", "not": {"user": "u"}}]
)
def test_what_the_boxes_cannot_show_stays(team, whom):
    team.write(base_with(overlays={"w": {"for": whom, "when": "env == 'prod'", "share": 5, **WARM}}))
    form = visit(team, "rollout-edit", "w")
    assert "stays as it is" in form.text
    form.save({"detail-share": "50"})
    assert written(team)["overlays"]["w"] == {"for": whom, "when": "env == 'prod'", "share": 50, **WARM}


@pytest.mark.parametrize(
    ("typed", "field", "said"),
    [
        ({"detail-name": ""}, "detail-name", "Give it a name"),
        ({"detail-name": "Taken"}, "detail-name", "has this name already"),
        ({"detail-share": "120"}, "detail-share", "from 0 to 100"),
        ({"detail-share": ""}, "detail-share", "from 0 to 100"),
        ({"detail-for-company": "c1, nobody"}, "detail-for-company", "nobody"),
        ({"detail-expires": "next week"}, "detail-expires", "date"),
        ({"detail-starts": "2031-01-02", "detail-expires": "2031-01-01"}, "detail-expires", "before"),
        ({"param-model": "much too large"}, "param-model", "characters"),
    ],
)
def test_a_mistake_is_said_beside_its_field(team, typed, field, said):
    schema = {"properties": SCHEMA["properties"] | {"model": {"type": "string", "maxLength": 9}}}
    team.write(base_with(overlays={"taken": WARM}) | {"schemas/support.schema.json": schema})
    before = files_of(team.root)
    page = visit(team, "rollout-add").submit({"detail-name": "w", "param-prompt": "v2"} | typed)
    assert (page.status, said in page.notes(field)) == (422, True), page.text
    assert files_of(team.root) == before


def test_a_rollout_must_change_something(team):
    assert "Change at least one value" in visit(team, "rollout-add").submit({"detail-name": "w"}).text


def test_an_experiment_is_started_given_a_variant_and_its_winner_kept_for_its_audience(team):
    typed = {
        "detail-name": "tone",
        "detail-variant": "Warm",
        "detail-for-labels-plan": ['"pro"'],
        "param-tone": "warm",
    }
    page = visit(team, "rollout-add", kind="experiment").save(typed)
    assert f"In the variant warm: {len(warm_ones(team))}" in page.text and members(page) == set(PRO)
    added = {"detail-variant": "dry", "detail-share": "20", "param-tone": "dry"}
    visit(team, "rollout-edit", "tone", "experiment", add="1").save(added)
    visit(team, "rollout-edit", "tone", "experiment", variant="dry").save({"param-model": "large"})
    assert {(each["tone"], each["model"]) for each in served(team).values()} == {
        ("plain", "small"),
        ("warm", "small"),
        ("dry", "large"),
    }
    too_much = visit(team, "rollout-edit", "tone", "experiment").submit({"detail-variants-warm-share": "90"})
    assert "110" in too_much.notes("detail-variants-warm-share")
    end(team, "tone", "keep warm", kind="experiment").submit(save=True)
    assert warm_ones(team) == set(PRO) and "experiments" not in written(team)


def test_a_short_experiment_stays_short_until_it_needs_more(team):
    team.write({BASE: SHORT})
    before = team.read(BASE)
    visit(team, "rollout-edit", "tone", "experiment").save({"detail-variants-warm-share": "30"})
    assert team.read(BASE) == before.replace("10", "30")
    visit(team, "rollout-edit", "tone", "experiment").save({"detail-unit": '"Whole customers"'})
    assert written(team)["experiments"]["tone"] == {
        "variants": {"warm": {"share": 30, **WARM}},
        "unit": "company",
    }
    assert "# Ann's idea." in team.read(BASE)


PARENT = {"abstract": True, "params": {"tools": ["a", "b"], "limits": {"day": 1, "hour": 1}, "note": "x"}}
OWN = [
    {},
    {"params": {"tools": ["b", "c"], "limits": {"day": 5}, "note": "y"}},
    {"append": {"tools": ["c"]}, "remove": {"tools": ["a"]}},
    {"files": {"note": "note.md", "limits": "limits.json"}},
    {"environments": {"prod": {"params": {"tools": ["b", "p"], "limits": {"day": 9}, "note": "z"}}}},
]
STEPS = [
    {"params": {"tools": [], "limits": {"day": 2, "gpt-4.1": 3}, "note": ""}},
    {"append": {"tools": ["d", "c"]}, "remove": {"tools": ["b"]}},
    {"unset": ["note", "limits.day"]},
    {"files": {"note": "base.new.md", "limits": "base.new.json"}},
    {"for": {"env": "prod"}, "params": {"note": "n"}, "append": {"tools": ["d"]}},
]


@pytest.mark.parametrize("own", OWN)
@pytest.mark.parametrize("steps", STEPS)
def test_a_fold_gives_every_run_what_the_overlay_gave(team, own, steps):
    properties = {"tools": {"type": "array"}, "limits": {"type": "object"}, "note": {"type": "string"}}
    texts = {
        "note.md": "Old.\n",
        "limits.json": {"day": 7},
        "base.new.md": "New.\n",
        "base.new.json": {"z": 1, "a": 2},
    }
    named = [*own.get("files", {}).values(), *steps.get("files", {}).values()]
    team.write({f"profiles/support/{name}": texts[name] for name in named})
    team.write(
        {"schemas/support.schema.json": {"properties": properties}, "profiles/support/parent.yaml": PARENT}
    )
    team.write(base_with(extends="parent", **own, overlays={"o": steps}))
    before, review = served(team, companies=["c0"]), end(team, "o", "fold")
    assert "Nobody's values change." in review.text
    review.submit(save=True)
    assert (served(team, companies=["c0"]), team.codes()) == (before, [])
    left = {each.name for each in team.root.glob("profiles/support/base.new.*")}
    assert left <= set(written(team).get("files", {}).values()) and "overlays" not in written(team)


def test_folding_in_a_share_says_who_else_gets_it(team):
    team.write(base_with(overlays={"w": {"share": 50, "unit": "company", **WARM}}))
    outside, review = len(COMPANIES) - len(warm_ones(team)), end(team, "w", "fold")
    assert f"Values change for {outside} customers" in review.text
    review.submit(save=True)
    assert warm_ones(team) == set(COMPANIES)


def test_a_drop_takes_the_opt_outs_with_it(team):
    own = "profiles/support/companies/c1/default.yaml"
    team.write(base_with(overlays={"w": WARM}) | {own: "default: true\nextends: base\noverlays: {w: null}\n"})
    review = end(team, "w", "drop")
    assert "Default (c1) opted out of it" in review.text and "Values change for 59 customers" in review.text
    review.submit(save=True)
    assert (warm_ones(team), team.read(own), team.codes()) == (set(), "default: true\nextends: base\n", [])


def test_a_drop_does_not_bring_back_the_overlay_that_it_replaced(team):
    own = "profiles/support/companies/c1/default.yaml"
    team.write(base_with(overlays={"w": WARM}))
    team.write({own: {"default": True, "extends": "base", "overlays": {"w": {"params": {"tone": "dry"}}}}})
    end(team, "w", "drop", file=own).submit(save=True)
    assert served(team)["prod", "c1"]["tone"] == "plain"


def test_the_agents_own_overlay_is_widened_and_folded_into_its_default(team):
    path = "profiles/support/_agent.yaml"
    team.write({path: {"description": "Helps.", "overlays": {"w": {"share": 1, "unit": "company", **WARM}}}})
    visit(team, "rollout-edit", "w", file=path).save({"detail-share": "100"})
    end(team, "w", "fold", file=path).submit(save=True)
    assert (written(team, path), warm_ones(team)) == ({"description": "Helps."}, set(COMPANIES))


def test_a_shared_overlay_is_one_row_and_is_folded_in_for_every_agent(team):
    path, steps = (
        "profiles/_shared/all.yaml",
        {"params": {"tone": "warm", "length": 5}, "append": {"tools": ["web"]}},
    )
    team.write({path: {"overlays": {"w": steps}}} | base_with(extends="_shared/all"))
    team.write({"schemas/digest.schema.json": {"properties": {"length": {"type": "integer"}}}})
    team.write({"profiles/digest/base.yaml": {"default": True, "extends": "_shared/all"}})
    before = served(team), served(team, "digest")
    assert "Digest, Support" in WebClient(team).get("rollouts").row("W")
    end(team, "w", "fold", file=path, agent="digest").submit(save=True)
    assert (served(team), served(team, "digest")) == before and written(team, path) == steps


def test_an_end_needs_a_choice(team):
    page = visit(team.write(base_with(overlays={"w": WARM})), "rollout-end", "w").submit()
    assert (page.status, "Choose how it ends." in page.text) == (422, True)


def test_a_new_plan_is_started_where_the_others_are_and_holds_in_every_agent(tenants):
    visitor = WebClient(tenants)
    visitor.get("customer-edit", company="stark").save({"detail-labels-plan": "team"})
    places = visitor.get("rollout-start", agent="support").main.all("option")
    [path] = [each.attributes["value"] for each in places if each.text.startswith("Plans, in every agent")]
    typed = {"detail-name": "Team", "detail-share": "100", "detail-for-labels-plan": ['"team"']}
    visit(tenants, "rollout-add", file=path).save(typed | {"param-model": '"medium"'})
    models = {key: data["model"] for key, data in served(tenants, "triage", ["stark", "wonka"]).items()}
    assert (models["prod", "stark"], models["prod", "wonka"]) == ("medium", "small")


def test_a_fold_says_which_plans_it_overrides(tenants):
    tenants.write(
        {BASE: tenants.read(BASE) + "overlays: {less: {for: {company: wonka}, params: {refundLimit: 5}}}"}
    )
    assert (
        "Pro no longer changes Refund limit Reaches 2 customers: globex, hooli"
        in end(tenants, "less", "fold").text
    )


@pytest.mark.parametrize("typed", ["25%", "25 %"])
def test_a_share_may_be_typed_with_its_sign(team, typed):
    team.write(base_with(overlays={"warm": {"share": 5, **WARM}}))
    visit(team, "rollout-edit", "warm").save({"detail-share": typed})
    assert written(team)["overlays"]["warm"]["share"] == 25


def test_a_fold_that_a_policy_forbids_is_refused_in_the_forms_words(team):
    policy = {"for": {"company": "c1"}, "rules": {"tone": {"not": {"const": "warm"}}}}
    team.write({"profile-compiler.yaml": SETTINGS | {"policies": {"calm": policy}}})
    team.write(base_with(overlays={"warm": {"for": {"company": "c0"}, **WARM}}))
    page = end(team, "warm", "fold")
    assert "Have another look at How it ends" in page.text
    assert "under the policy calm, as for the customer c1." in page.text and "rule-violation" not in page.text


@pytest.mark.parametrize(("share", "is_idle"), [("0", True), ("50", False)])
def test_the_review_says_when_a_new_rollout_takes_in_no_customer(team, share, is_idle):
    page = visit(team, "rollout-add").submit(
        {"detail-name": "w", "detail-share": share, "param-tone": "warm"}
    )
    assert "Check before saving" in page.text and ("none of the listed customers" in page.text) == is_idle
