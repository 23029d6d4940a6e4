"""The pages on customers, through to what the loader serves."""

from urllib.parse import parse_qsl

import pytest
import yaml

from helpers.pages import WebClient, files_of
from helpers.plans import BASE, SCHEMA, many_companies, with_plans
from profile_loader import ProfileUnavailable

SETTINGS = "profile-compiler.yaml"
OWN = "profiles/_shared/companies/globex/default.yaml"
DIGEST = {
    "schemas/digest.schema.json": {"properties": {"tone": {"type": "string"}, "length": {"type": "integer"}}},
    "profiles/digest/base.yaml": "{default: true, params: {length: 200}}",
}


@pytest.fixture
def team(repo):
    return with_plans(repo)


def data(repo, company, agent="support", env="prod"):
    return repo.load(agent, env).resolve(company=company).data


def names(page):
    return [each.text for each in page.main.all("th", scope="row")]


def own_values(repo, company="globex", agent="support", **more):
    return WebClient(repo).get("customer-values", company=company, agent=agent, **more)


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ({}, ["acme", "globex", "initech"]),
        ({"q": "GLO"}, ["globex"]),
        ({"q": "7001"}, ["acme"]),
        ({"q": "pro us"}, ["initech"]),
        ({"label": "plan: starter"}, ["globex"]),
        ({"state": "off"}, []),
    ],
)
def test_the_list_is_searched_by_name_id_and_label(team, asked, found):
    assert names(WebClient(team).get("customers", **asked)) == found


def test_a_label_that_looks_like_a_secret_is_not_shown(team):
    token = "ghp_" + "a1B2c3" * 6
    settings = yaml.safe_load(team.read(SETTINGS))
    settings["companies"]["acme"]["labels"]["note"] = token
    visitor = WebClient(team.write({SETTINGS: settings}))
    assert "note: <hidden>" in visitor.get("customers").text
    for name in ("customers", "customer", "customer-edit"):
        assert token not in visitor.get(name, company="acme").html
    team.ok("ui", "--export", team.root / "site")
    pages = [path.read_text() for path in team.root.glob("site/*.html")]
    assert any("note: " in page for page in pages) and not any(token in page for page in pages)


def test_a_long_list_has_pages(repo):
    visitor = WebClient(with_plans(repo, {SETTINGS: {"companies": many_companies(120)}}))
    assert [len(names(visitor.get("customers", page=number))) for number in (1, 3)] == [50, 20]


def test_a_customer_shows_what_the_loader_serves_and_why(team):
    experiment = "experiments: {tone: {unit: company, variants: {warm: {share: 100, params: {tone: warm}}}}}"
    own = "{default: true, append: {tools: [crm]}}"
    team.write({"profiles/support/base.yaml": BASE + experiment, OWN.replace("globex", "acme"): own})
    page = WebClient(team).get("customer", company="7001", env="prod")
    assert data(team, "acme") == {
        "model": "large",
        "prompt": "v2",
        "tone": "warm",
        "tools": ["search", "sql", "crm"],
    }
    assert page.row("Model") == "Model large Its plan: Enterprise"
    assert page.row("Prompt") == "Prompt v2 The rollout New prompt"
    assert page.row("Tone") == "Tone warm The variant warm of the experiment Tone"
    assert page.row("Tools") == (
        "Tools search sql crm Built-in default Added to by its plan: Enterprise Added to by its own value"
    )
    assert (
        WebClient(team).get("customer", company="acme", env="dev").row("Prompt")
        == "Prompt v1 Built-in default"
    )


def test_what_is_drawn_for_each_user_is_not_shown_as_settled(team):
    overlay = "  slow: {share: 30, unit: user, params: {tone: slow}}"
    page = WebClient(team.write({"profiles/support/base.yaml": BASE + overlay})).get(
        "customer", company="globex"
    )
    assert "Differs from run to run, by Slow" in page.row("Tone")
    assert "In some of its runs: 30% of users" in page.text


def test_an_unknown_customer_gets_a_guess(team):
    page = WebClient(team).get("customer", company="Acme")
    assert (page.status, "Did you mean acme?" in page.text) == (404, True)


def test_a_customer_is_added_and_gets_its_plan(team):
    before = "# Ours.\n" + team.read(SETTINGS).replace("starter}}", "starter}}  # since May")
    team.write({SETTINGS: before})
    typed = {"detail-name": " hooli ", "detail-id": "0042", "detail-labels-plan": "enterprise"}
    review = WebClient(team).get("customer-add").submit(typed)
    assert "Values change for 1 customer: hooli." in review.text
    assert review.submit(save=True).row("Model") == "Model large Its plan: Enterprise"
    added = [line for line in team.read(SETTINGS).splitlines() if line not in before.splitlines()]
    assert team.read(SETTINGS).replace("\n".join(added) + "\n", "") == before
    assert data(team, "0042")["model"] == "large"


@pytest.mark.parametrize(
    ("typed", "field", "said"),
    [
        ({}, "name", "Give it a name."),
        ({"detail-name": "Acme"}, "name", "already a customer by this name or id: acme"),
        ({"detail-name": "7002"}, "name", "already a customer by this name or id: globex"),
        ({"detail-name": "../x"}, "name", "use only letters"),
        ({"detail-name": "x", "detail-id": "7001"}, "id", "already the name or the id of acme"),
        ({"detail-name": "x", "detail-labels-plan": "Startr"}, "labels-plan", "Did you mean starter?"),
        ({"detail-name": "x", "detail-label": "Plan", "detail-value": "pro"}, "label", "Fill in Plan above"),
        ({"detail-name": "x", "detail-label": "tier"}, "value", "both a name and a value"),
    ],
)
def test_a_mistake_is_said_beside_its_field(team, typed, field, said):
    before = files_of(team.root)
    page = WebClient(team).get("customer-add").submit(typed)
    assert (page.status, said in page.notes(f"detail-{field}")) == (422, True), page.text
    assert files_of(team.root) == before


def test_a_likely_label_is_taken_when_it_is_chosen(team):
    asked = (
        WebClient(team).get("customer-edit", company="globex").submit({"detail-labels-plan": "Enterprise"})
    )
    asked.save({"answer.detail-labels-plan": "=enterprise"})
    assert data(team, "globex")["model"] == "large"


def test_labels_are_changed_added_and_taken_away(team):
    typed = {
        "detail-labels-plan": "enterprise",
        "detail-labels-region": "",
        "detail-label": "seats",
        "detail-value": "10",
    }
    review = WebClient(team).get("customer-edit", company="initech").submit(typed)
    assert "Model small → becomes large" in review.text
    review.submit(save=True)
    assert yaml.safe_load(team.read(SETTINGS))["companies"]["initech"] == {
        "labels": {"plan": "enterprise", "seats": "10"}
    }
    assert data(team, "initech")["tools"] == ["search", "sql"]


def test_a_customer_is_switched_off_and_on_again(team):
    before, visitor = team.read(SETTINGS), WebClient(team)
    page = visitor.get("customer-edit", company="acme", switch="off").submit(save=True)
    assert "Every agent refuses its runs" in page.text
    with pytest.raises(ProfileUnavailable):
        data(team, "acme")
    visitor.get("customer-edit", company="acme", switch="on").submit(save=True)
    assert team.read(SETTINGS) == before


@pytest.mark.parametrize("settings", [None, "# Nothing yet.\n"])
def test_the_first_customer_starts_a_list_that_has_the_known_companies(repo, settings):
    base = "{default: true, overlays: {o: {for: {company: initech}, params: {tone: warm}}}}"
    own = "{default: true, extends: base, params: {model: large}}"
    with_plans(
        repo, {"profiles/support/base.yaml": base, "profiles/support/companies/acme/default.yaml": own}
    )
    WebClient(repo.write({SETTINGS: settings})).get("customer-add").save({"detail-name": "hooli"})
    assert list(yaml.safe_load(repo.read(SETTINGS))["companies"]) == ["acme", "initech", "hooli"]
    assert repo.codes() == []


def test_a_new_profile_can_be_for_a_company_that_is_not_listed_yet(team):
    visitor = WebClient(team)
    [link] = [
        each for each in visitor.get("new", agent="support").main.all("a") if each.text == "Add a customer"
    ]
    page = visitor.get(link.attributes["href"]).submit({"detail-name": "hooli"}).submit(save=True)
    assert (page.main.all("h1")[0].text, page.typed("company")) == ("New profile", "hooli")


def test_own_values_for_every_agent_go_to_one_file(team):
    team.write(DIGEST)
    assert "Nothing has changed" in own_values(team).submit().text
    own_values(team).save({"param-model": "large", "param-tools": '["search", "crm"]'})
    own_values(team, agent="digest", env="prod").save({"param-length": "50"})
    page = own_values(team, agents="all").save({"param-tone": "dry"})
    assert yaml.safe_load(team.read(OWN)) == {
        "default": True,
        "params": {"tone": "dry"},
        "agents": {
            "support": {"params": {"model": "large"}, "append": {"tools": ["crm"]}},
            "digest": {"environments": {"prod": {"params": {"length": 50}}}},
        },
    }
    assert page.row("Model") == "Model large Its own value"
    assert data(team, "globex", "digest") == {"tone": "dry", "length": 50}
    assert (data(team, "initech")["model"], team.codes()) == ("small", [])


def test_the_form_says_what_a_plan_gives(team):
    assert "With Enterprise, it now gets: large." in own_values(team, "acme").notes("param-model")


def test_a_default_of_its_own_is_edited_where_it_is(team):
    path = "profiles/support/companies/globex/default.yaml"
    team.write({path: "default: true  # theirs\nextends: base\n"})
    own_values(team).save({"param-tone": "dry"})
    assert team.read(path) == "default: true  # theirs\nextends: base\nparams:\n  tone: dry\n"


def test_the_shared_file_keeps_out_of_the_agents_that_it_does_not_suit(example):
    WebClient(example).get("customer-add").save({"detail-name": "hooli"})
    own_values(example, "hooli").save({"param-brandName": "Hooli"})
    assert data(example, "hooli")["brandName"] == "Hooli"
    assert example.load("marketing", "prod").resolve(company="hooli").reason == "agent-default"
    assert example.codes() == []


def test_a_key_is_set_and_removed(team, age_key):
    schema = {"properties": SCHEMA["properties"] | {"apiKey": {"type": "string", "x-secret": True}}}
    team.allow(age_key.public).write({"schemas/support.schema.json": schema})
    page = own_values(team).save({"param-apiKey": "sk-globex"})
    assert page.row("API key") == "API key Secret, stored encrypted Its own value"
    assert team.load("support", "prod").resolve(company="globex").secret("apiKey") == "sk-globex"
    assert not any(b"sk-globex" in each for each in files_of(team.root).values())
    assert "Remove it, in every environment for API key" in own_values(team).text
    assert "API key" not in own_values(team).save({"reset.param-apiKey": "on"}).text


def test_a_new_customer_is_connected_and_its_key_removed(example):
    visitor = WebClient(example)
    page = visitor.get("customer-add").save({"detail-name": "hooli"})
    assert "Salesforce not connected" in page.text
    form = visitor.get("customer-connection", company="hooli", name="Salesforce")
    review = form.submit({"param-AccessURL": "https://hooli.example.com", "param-APIKey": "sf-hooli-key"})
    page = review.submit(save=True)
    assert "sf-hooli-key" not in review.html + page.html
    run = example.load("sales", "prod").resolve(company="hooli")
    assert (run.data["sfInstanceUrl"], run.secret("sfApiKey")) == (
        "https://hooli.example.com",
        "sf-hooli-key",
    )
    page = visitor.get("customer-connection", company="hooli", name="Salesforce").save(
        {"reset.param-APIKey": "on"}
    )
    assert page.row("API key").startswith("API key Not set")
    assert not list(example.root.glob("profiles/_integrations/companies/hooli/*.sops.yaml"))


def test_a_broken_agent_hides_no_other(team):
    page = WebClient(team.write(DIGEST | {"profiles/digest/base.yaml": "default: ["})).get(
        "customer", company="acme"
    )
    assert "Its files have problems" in page.text
    assert page.row("Model") == "Model large Its plan: Enterprise"


def test_a_customer_is_given_less_than_its_plan(team):
    form = own_values(team, "acme")
    assert "tick “Keep it”" in form.notes("param-tools")
    form.save({"pin.param-tools": "on", "pin.param-model": "on"})
    assert (data(team, "acme")["tools"], data(team, "acme")["model"]) == (["search"], "small")


def test_values_that_cannot_be_released_are_not_shown_as_served(team):
    page = WebClient(team.write({OWN: "{default: true, params: {model: 5}}"})).get(
        "customer", company="globex"
    )
    assert "Its files have problems" in page.text


def test_the_review_of_a_new_customer_has_its_id_and_labels(team):
    typed = {"detail-name": "hooli", "detail-id": "0042", "detail-labels-plan": "starter"}
    assert "is added ID: 0042 Plan: starter" in WebClient(team).get("customer-add").submit(typed).text


def test_the_review_of_a_first_own_value_reads_like_any_other(team):
    review = own_values(team).submit({"param-tone": "warm"}).main.all(css_class="review")[0].text
    assert f"Tone {data(team, 'globex')['tone']} → becomes warm" in review


@pytest.mark.parametrize("name", ["_hooli", "x" * 61])
def test_a_name_of_allowed_characters_is_told_what_else_is_wrong(team, name):
    page = WebClient(team).get("customer-add").submit({"detail-name": name})
    assert "Start it with a letter or a digit, and use at most 60" in page.notes("detail-name")


def test_a_label_that_may_be_a_secret_is_on_no_page_and_outlives_an_edit(team):
    labels = {"plan": "pro", "apiKey": "hunter2abc"}
    team.write({SETTINGS: {"environments": ["prod"], "companies": {"acme": {"labels": labels}}}})
    overlay = "  keyed: {for: {labels: {apiKey: hunter2abc}}, params: {tone: warm}}"
    team.write({"profiles/support/base.yaml": f"default: true\noverlays:\n{overlay}"})
    visitor = WebClient(team)
    pages = visitor.crawl()
    assert any(each.startswith("rollout-edit") for each in pages)
    assert [address for address, page in pages.items() if "hunter2" in page.html] == []
    assert any("What the boxes do not show" in page.text for page in pages.values())
    visitor.get("customer-edit", company="acme").save({"detail-labels-plan": "enterprise"})
    assert yaml.safe_load(team.read(SETTINGS))["companies"]["acme"]["labels"] == labels | {
        "plan": "enterprise"
    }


@pytest.mark.parametrize(("only", "again"), [(None, None), ("dev", "dev"), ("prod", "prod")])
def test_the_next_edit_of_own_values_is_for_the_environment_just_saved(team, only, again):
    saved = own_values(team, env=only).save({"param-tone": "warm"})
    link = next(each for each in saved.main.all("a") if each.text.startswith("Own values"))
    assert dict(parse_qsl(link.attributes["href"])).get("env") == again
